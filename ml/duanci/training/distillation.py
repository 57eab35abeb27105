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
from duanci.text.writing import fingerprint, replacing
from duanci.training.batches import Batch, group_by_length, make_batch
from duanci.training.network import SpanNetwork
from duanci.training.starting import principal_axes

STATE_SIZE = 256
SHARD_SENTENCES = 4096  # An interruption loses one shard at most.
BATCH_TOKENS = 1024
AXES, AXIS_SENTENCES = "axes.pt", 256

Teach = Callable[[Sequence[str]], tuple[Batch, Tensor, Tensor]]

datasets.disable_progress_bars()


def label_raw_text(
    teacher: SpanNetwork, texts: list[str], headwords: Trie, folder: Path, accelerator: Accelerator
) -> datasets.Dataset:
    """A row for each text: `scores` [edges] and `states` [cells, 256], as float16 bytes."""
    teach = _teaching(teacher, headwords, accelerator)
    if accelerator.is_main_process and not (folder / AXES).exists():
        sample = texts[:: max(len(texts) // AXIS_SENTENCES, 1)]
        groups = group_by_length([len(text) for text in sample], BATCH_TOKENS, random.Random(0))
        states = torch.cat([teach([sample[i] for i in group])[2] for group in groups])
        with replacing(folder / AXES) as new:
            torch.save(principal_axes(states, STATE_SIZE), new)
    accelerator.wait_for_everyone()
    axes = torch.load(folder / AXES, weights_only=True)
    # A shard is named for its text, so adding text at the end labels only what is new.
    parts = (
        texts[start : start + SHARD_SENTENCES] for start in range(0, len(texts), SHARD_SENTENCES)
    )
    shards = [(folder / fingerprint(part), part) for part in parts]
    mine = shards[accelerator.process_index :: accelerator.num_processes]
    missing = [(path, shard) for path, shard in mine if not path.exists()]
    for path, shard in tqdm(missing, "labelling", disable=not accelerator.is_main_process):
        with replacing(path) as new:
            _label_shard(teach, shard, *axes).save_to_disk(new)
    accelerator.wait_for_everyone()
    return datasets.concatenate_datasets([datasets.load_from_disk(path) for path, _ in shards])


def _teaching(teacher: SpanNetwork, headwords: Trie, accelerator: Accelerator) -> Teach:
    teacher.to(accelerator.device).eval()
    if accelerator.mixed_precision == "bf16":
        teacher.encoder.bfloat16()  # Once, and not in every batch.

    @torch.no_grad()
    def teach(texts: Sequence[str]) -> tuple[Batch, Tensor, Tensor]:
        batch = make_batch(texts, teacher.vocabulary, headwords, teacher.finds_names)
        with accelerator.autocast():
            scores, states = teacher(batch)
        return batch, scores.cpu(), states.float().cpu()

    return teach


def _label_shard(teach: Teach, texts: list[str], mean: Tensor, axes: Tensor) -> datasets.Dataset:
    rows = {}
    for group in group_by_length([len(text) for text in texts], BATCH_TOKENS, random.Random(0)):
        batch, scores, states = teach([texts[i] for i in group])
        ends = batch.cells.offsets.searchsorted(np.cumsum([len(texts[i]) + 1 for i in group]))[:-1]
        edge_rows = np.split(scores.half().numpy(), batch.lattice.starts.searchsorted(ends))
        projected = ((states - mean) @ axes).half().numpy()
        state_rows = np.split(projected, np.flatnonzero(batch.tokens >= 0).searchsorted(ends))
        for i, edges, cells in zip(group, edge_rows, state_rows, strict=True):
            rows[i] = {"scores": edges.tobytes(), "states": cells.tobytes()}
    return datasets.Dataset.from_list([rows[i] for i in range(len(texts))])


def unpack(column: list[bytes]) -> np.ndarray:
    return np.frombuffer(b"".join(column), np.float16).astype(np.float32)
