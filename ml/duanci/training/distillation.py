"""Have a teacher label raw text with its edge scores and hidden states."""

import random
from collections.abc import Callable, Sequence
from pathlib import Path

import datasets
import numpy as np
import torch
from accelerate import Accelerator
from torch import Tensor
from tqdm import tqdm

from duanci.dictionary.trie import Trie
from duanci.text.cells import Indices
from duanci.text.writing import fingerprint, replacing
from duanci.training.batches import Batch, group_by_length, make_batch
from duanci.training.loop import reading_tokens
from duanci.training.network import SpanNetwork
from duanci.training.starting import principal_axes

STATE_SIZE = 256
SHARD_SENTENCES = 16_384  # An interruption loses one shard at most.
AXES, AXIS_SENTENCES = "axes.pt", 256

Teach = Callable[[Sequence[str]], tuple[Batch, Tensor, Tensor]]

datasets.disable_progress_bars()


def label_raw_text(
    teacher: SpanNetwork,
    texts: list[str],
    variants: list[str],
    headwords: Trie,
    folder: Path,
    accelerator: Accelerator,
) -> datasets.Dataset:
    """A row for each text, then each variant: `scores` [edges] and `states` [cells, 256].

    Both are float16 bytes. States take forty times the room, so variants have none.
    """
    teach, tokens = _teaching(teacher, headwords, accelerator), reading_tokens(accelerator)
    if accelerator.is_main_process and not (folder / AXES).exists():
        sample = texts[:: max(len(texts) // AXIS_SENTENCES, 1)]
        groups = group_by_length([len(text) for text in sample], tokens, random.Random(0))
        states = torch.cat([teach([sample[i] for i in group])[2] for group in groups])
        with replacing(folder / AXES) as new:
            torch.save(principal_axes(states.float().cpu(), STATE_SIZE), new)
    accelerator.wait_for_everyone()
    axes = torch.load(folder / AXES, accelerator.device, weights_only=True)
    # A shard is named for its text, so adding text at the end labels only what is new.
    shards = [
        (folder / fingerprint(part := source[start : start + SHARD_SENTENCES]), part, own_axes)
        for source, own_axes in ((texts, axes), (variants, None))
        for start in range(0, len(source), SHARD_SENTENCES)
    ]
    mine = shards[accelerator.process_index :: accelerator.num_processes]
    missing = [shard for shard in mine if not shard[0].exists()]
    for path, part, own_axes in tqdm(missing, "labelling", disable=not accelerator.is_main_process):
        with replacing(path) as new:
            _label_shard(teach, part, own_axes, tokens).save_to_disk(new)
    accelerator.wait_for_everyone()
    return datasets.concatenate_datasets([datasets.load_from_disk(path) for path, *_ in shards])


def _teaching(teacher: SpanNetwork, headwords: Trie, accelerator: Accelerator) -> Teach:
    teacher.to(accelerator.device).eval()
    if accelerator.mixed_precision == "bf16":
        teacher.encoder.bfloat16()  # Once, and not in every batch.

    @torch.no_grad()
    def teach(texts: Sequence[str]) -> tuple[Batch, Tensor, Tensor]:
        batch = make_batch(texts, teacher.vocabulary, headwords, teacher.finds_names)
        with accelerator.autocast():
            scores, states = teacher(batch)
        return batch, scores, states

    return teach


def _label_shard(
    teach: Teach, texts: list[str], axes: tuple[Tensor, Tensor] | None, tokens: int
) -> datasets.Dataset:
    scores, states = [b""] * len(texts), [b""] * len(texts)

    def store(column: list[bytes], values: Tensor, cuts: Indices) -> None:
        for i, part in zip(group, np.split(values.half().cpu().numpy(), cuts), strict=True):
            column[i] = part.tobytes()

    for group in group_by_length([len(text) for text in texts], tokens, random.Random(0)):
        batch, edges, cells = teach([texts[i] for i in group])
        ends = batch.cells.offsets.searchsorted(np.cumsum([len(texts[i]) + 1 for i in group]))[:-1]
        store(scores, edges, batch.lattice.starts.searchsorted(ends))
        if axes:
            read = np.flatnonzero(batch.tokens >= 0)
            store(states, (cells.float() - axes[0]) @ axes[1], read.searchsorted(ends))
    return datasets.Dataset.from_dict({"scores": scores, "states": states})


def unpack(column: list[bytes]) -> np.ndarray:
    return np.frombuffer(bytearray().join(column), np.float16)
