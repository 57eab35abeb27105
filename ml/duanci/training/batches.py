"""Lay sentences out for the network, with the runtime's own cells, windows and lattice."""

import random
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from duanci.dictionary.trie import Trie
from duanci.segmentation.lattice import Lattice, build_lattice
from duanci.segmentation.vocabulary import Vocabulary
from duanci.text.cells import Cells, Indices, to_cells
from duanci.text.windows import find_windows


class Batch(NamedTuple):
    """The sentences as one text, each followed by a line feed, so one lattice covers them all."""

    cells: Cells
    lattice: Lattice
    ids: Indices  # [windows, tokens]
    tokens: Indices  # [cells] each cell's place in the flattened ids, or -1 if it is not read
    first: Indices  # [edges] the place of each edge's first token, or -1
    last: Indices  # [edges]


def make_batch(texts: Sequence[str], vocabulary: Vocabulary, headwords: Trie, names: bool) -> Batch:
    cells = to_cells("".join(text + "\n" for text in texts))
    lattice = build_lattice(cells, headwords, names)
    windows = find_windows(cells)
    ids = vocabulary.encode(cells.codes, windows)
    places = np.arange(len(cells))
    rows = windows[:, 2].searchsorted(places, "right") - 1
    start, stop, owned, until = windows[rows].T
    read = (owned <= places) & (places < until)
    tokens = np.where(read, rows * ids.shape[1] + places - start + 1, -1)
    first = tokens[lattice.starts]
    last = first + np.minimum(lattice.ends, stop[lattice.starts]) - lattice.starts - 1
    return Batch(cells, lattice, ids, tokens, first, last)


def group_by_length(lengths: Sequence[int], tokens: int, rng: random.Random) -> list[list[int]]:
    """The indices of `lengths` in groups of like length and at most `tokens` padded tokens."""
    groups: list[list[int]] = []
    for index in sorted(range(len(lengths)), key=lambda i: (lengths[i], rng.random())):
        if not groups or (len(groups[-1]) + 1) * (lengths[index] + 2) > tokens:
            groups.append([])
        groups[-1].append(index)
    return groups
