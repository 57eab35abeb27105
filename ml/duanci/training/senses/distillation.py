"""Run a sense model over many texts, and keep a teacher's terms for its students."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np
import torch
from accelerate import Accelerator
from tqdm import tqdm

from duanci.evaluation.sentences import sentence_hash
from duanci.places import cache_folder
from duanci.segmentation import model_folder
from duanci.segmentation.head import Floats
from duanci.segmentation.vocabulary import Vocabulary
from duanci.text.cells import Indices
from duanci.text.folding import fold
from duanci.text.windows import for_each_batch
from duanci.text.writing import checksums, fingerprint, replacing
from duanci.training.loop import reading_tokens
from duanci.training.senses.checkpoints import load_sense_network
from duanci.training.senses.network import SenseNetwork

SHARD_TEXTS = 1024  # on average; an interruption loses one shard at most


def read(network: SenseNetwork, accelerator: Accelerator, texts: Sequence[str]) -> Iterator[Floats]:
    """The terms [characters, WIDTH] of each text."""
    network.to(accelerator.device).eval()
    batches = np.cumsum([len(text) + 2 for text in texts]) // reading_tokens(accelerator)
    for start, stop in pairwise([*np.unique(batches, return_index=True)[1], len(texts)]):
        with torch.no_grad(), accelerator.autocast():
            terms = network(texts[start:stop])
        yield from _by_text(terms.cpu().numpy(), texts[start:stop])


class Teacher:
    """On a processor, an int8 folder reads twice as fast as its checkpoint."""

    def __init__(self, folder: Path, accelerator: Accelerator) -> None:
        self._accelerator = accelerator
        self._cache = cache_folder() / "taught" / fingerprint(checksums(folder))
        self._read: Callable[[Sequence[str]], Iterable[Floats]]
        network = load_sense_network(folder)
        if model_folder.is_quantized(folder) and accelerator.device.type == "cpu":
            self._read = partial(_read_int8, model_folder.open_graph(folder), network.vocabulary)
        else:
            self._read = partial(read, network, accelerator)

    def teach(self, texts: list[str]) -> list[Floats]:
        """The terms of each text, in float16, mapped from files in the cache."""
        # The texts decide where shards end, so adding text anywhere leaves the other shards valid.
        cuts = [
            i for i, text in enumerate(texts) if int(sentence_hash(text), 16) % SHARD_TEXTS == 0
        ]
        parts = (texts[start:stop] for start, stop in pairwise(sorted({0, *cuts, len(texts)})))
        shards = [(self._cache / f"{fingerprint(part)}.npy", part) for part in parts]
        mine = shards[self._accelerator.process_index :: self._accelerator.num_processes]
        missing = [(path, part) for path, part in mine if not path.exists()]
        for path, part in tqdm(missing, "labelling", disable=not self._accelerator.is_main_process):
            with replacing(path) as new:
                np.save(new, np.concatenate([*self._read(part)], dtype=np.float16))
        self._accelerator.wait_for_everyone()
        return [terms for path, part in shards for terms in _by_text(np.load(path, "r"), part)]


def _read_int8(
    encode: Callable[[Indices], Floats], vocabulary: Vocabulary, texts: Sequence[str]
) -> list[Floats]:
    lengths, codes = np.array([len(text) for text in texts]), fold("".join(texts))
    windows = np.stack([lengths.cumsum() - lengths, lengths.cumsum()], 1)
    terms: dict[int, Floats] = {}

    def read_batch(batch: Indices) -> None:
        rows = encode(vocabulary.encode(codes, windows[batch]))[:, 1:-1]
        terms.update(zip(batch.tolist(), rows, strict=True))

    for_each_batch(read_batch, lengths, torch.get_num_threads())
    return [terms[row] for row in range(len(texts))]


def _by_text(terms: Floats, texts: Sequence[str]) -> list[Floats]:
    return np.split(np.asarray(terms), np.cumsum([len(text) for text in texts])[:-1])
