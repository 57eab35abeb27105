"""The candidate words of a text."""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from duanci.dictionary.trie import MISSING, ROOT, Trie, child
from duanci.text.cells import CUT, FREE, JOINED, Cells, Flags, is_han
from duanci.text.folding import Codes

LONGEST_NAME = 8
Positions = NDArray[np.int32]
Scores = NDArray[np.float32]


class Lattice(NamedTuple):
    """Edges between gaps, ordered by start, then by end. Some path always covers the text."""

    starts: Positions  # [edges]
    ends: Positions  # [edges]
    is_name: Flags  # [edges] a short Han span that is no headword; the app's lattice has none

    def only(self, keep: Flags) -> "Lattice":
        return Lattice(self.starts[keep], self.ends[keep], self.is_name[keep])


def build_lattice(cells: Cells, trie: Trie, names: bool) -> Lattice:
    """Each single cell or run, each headword, and each possible name if `names` is set."""
    nameable = is_han(cells.codes) if names else np.zeros(len(cells), np.bool_)
    return Lattice(*_find_edges(cells.codes, cells.gaps, nameable, trie.keys, trie.words))


@njit(cache=True, nogil=True)
def _find_edges(
    codes: Codes, gaps: NDArray[np.int8], nameable: Flags, keys: NDArray[np.int64], words: Positions
) -> tuple[Positions, Positions, Flags]:
    starts = ends = np.empty(0, np.int32)
    is_name = np.empty(0, np.bool_)
    for filling in (False, True):  # The first pass only counts.
        count = 0
        for start in range(len(codes)):
            if gaps[start] == JOINED:
                continue
            node, name, shortest = ROOT, True, True
            for end in range(start + 1, len(codes) + 1):
                if node != MISSING:
                    node = child(keys, node, codes[end - 1])
                name = name and nameable[end - 1] and end - start <= LONGEST_NAME
                if gaps[end] != JOINED:
                    word = shortest or (node != MISSING and words[node] != MISSING)
                    if word or name:
                        if filling:
                            starts[count], ends[count], is_name[count] = start, end, not word
                        count += 1
                    shortest = False
                name = name and gaps[end] == FREE
                if gaps[end] == CUT or not (shortest or name or node != MISSING):
                    break
        if not filling:
            starts, ends = np.empty(count, np.int32), np.empty(count, np.int32)
            is_name = np.empty(count, np.bool_)
    return starts, ends, is_name
