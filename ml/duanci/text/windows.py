"""Cut text at sentence ends, then into overlapping windows that an encoder can read."""

import re
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from duanci.text.cells import JOINED, Cells, Indices

# Labels point to public sentences by hash, so this pattern is part of the label format.
_SENTENCE = re.compile(r"(?=\S)(?:[^。！？!?；\n]*[。！？!?；]+[”’」』）)]*|[^。！？!?；\n]+)")

WINDOW = 126  # 128 positions, with [CLS] and [SEP]
MARGIN = 24  # More than the longest word, so a word lies within the window that owns its start.
BATCH_TOKENS = 512  # Larger batches fall out of the processor's cache.
BLOCK = 1 << 15  # Cells that are scored together; this bounds the memory for a long text.


def split_sentences(text: str) -> list[str]:
    return [sentence.rstrip() for sentence in _SENTENCE.findall(text)]


def sentence_spans(text: str) -> Iterator[tuple[int, int]]:
    return (match.span() for match in _SENTENCE.finditer(text))


def find_windows(cells: Cells, size: int = WINDOW, margin: int = MARGIN) -> Indices:
    """[windows, 4]: the start and stop of what is read, then of the cells that it owns."""
    rows = []
    for match in _SENTENCE.finditer(cells.folded):
        first = owned = match.start()
        last = first + len(match[0].rstrip())
        while owned < last:
            start = max(first, owned - margin)
            stop = min(last, start + size)
            until = last if stop == last else stop - margin
            rows.append((start, stop, owned, until))
            owned = until
    return np.array(rows, np.int64).reshape(-1, 4)


def for_each_batch(work: Callable[[Indices], None], lengths: Indices, threads: int) -> None:
    """Call `work` with the indices of windows of one length.

    They need no padding, so a text scores alike in any company.
    """
    batches = []
    for length in set(lengths.tolist()):
        group, size = np.flatnonzero(lengths == length), BATCH_TOKENS // (length + 2)
        batches += [group[start : start + size] for start in range(0, len(group), size)]
    if threads > 1 and len(batches) > 1:
        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(work, batches))
    else:
        for batch in batches:
            work(batch)


def split_blocks(cells: Cells) -> Iterator[Cells]:
    """Consecutive parts of whole lines, or of whole sentences where a line is very long."""
    start = 0
    while len(cells) - start > BLOCK:
        if (stop := cells.folded.rfind("\n", start, start + BLOCK) + 1) == 0:
            sentence = _SENTENCE.search(cells.folded, start + BLOCK)
            stop = sentence.end() if sentence else len(cells)
        while cells.gaps[stop] == JOINED:
            stop += 1
        yield cells.part(start, stop)
        start = stop
    if start < len(cells):
        yield cells.part(start, len(cells))
