"""Cut text at sentence ends, then into overlapping windows that an encoder can read."""

import re
from collections.abc import Iterator

import numpy as np

from duanci.text.cells import JOINED, Cells, Indices

# Labels point to public sentences by hash, so this pattern is part of the label format.
_SENTENCE = re.compile(r"(?=\S)(?:[^。！？!?；\n]*[。！？!?；]+[”’」』）)]*|[^。！？!?；\n]+)")

WINDOW = 126  # 128 positions, with [CLS] and [SEP]
MARGIN = 24  # More than the longest word, so a word lies within the window that owns its start.
BLOCK = 1 << 15  # Cells that are scored together; this bounds the memory for a long text.


def split_sentences(text: str) -> list[str]:
    return [sentence.rstrip() for sentence in _SENTENCE.findall(text)]


def find_windows(cells: Cells) -> Indices:
    """[windows, 4]: the start and stop of what is read, then of the cells that it owns."""
    rows = []
    for match in _SENTENCE.finditer(cells.folded):
        first = owned = match.start()
        last = first + len(match[0].rstrip())
        while owned < last:
            start = max(first, owned - MARGIN)
            stop = min(last, start + WINDOW)
            until = last if stop == last else stop - MARGIN
            rows.append((start, stop, owned, until))
            owned = until
    return np.array(rows, np.int64).reshape(-1, 4)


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
