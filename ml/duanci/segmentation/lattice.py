"""The candidate words of a text."""

from typing import NamedTuple

import numpy as np
from numba import njit, uintp
from numpy.typing import NDArray

from duanci.dictionary.trie import LONGEST_WORD, ROOT, WORD, Trie, child
from duanci.text.cells import CUT, FREE, JOINED, Cells, Flags, is_han
from duanci.text.folding import Codes
from duanci.text.hash_table import MISSING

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


def build_lattice(cells: Cells, trie: Trie, names: bool | Flags) -> Lattice:
    """Each single cell or run, each headword, and each possible name.

    `names` says whether a name may hold each cell together with the one before it.
    """
    han = is_han(cells.codes)
    goes_on = han & names & (cells.gaps[:-1] == FREE)
    return Lattice(*_find_edges(cells.codes, cells.gaps, han, goes_on, *trie))


@njit(cache=True, nogil=True)
def _find_edges(
    codes: Codes,
    gaps: NDArray[np.int8],
    han: Flags,
    goes_on: Flags,
    columns: Codes,
    nodes: NDArray[np.int32],
) -> tuple[Positions, Positions, Flags]:
    room = len(codes) * LONGEST_WORD  # Only the pages that are written take memory.
    starts, ends = np.empty(room, np.int32), np.empty(room, np.int32)
    is_name, count = np.empty(room, np.bool_), 0
    for start in range(len(codes)):
        if gaps[start] == JOINED:
            continue
        node, name, shortest = ROOT, han[start], True
        for end in range(start + 1, len(codes) + 1):
            if node != MISSING:
                node = child(columns, nodes, node, codes[uintp(end - 1)])
            if gaps[uintp(end)] != JOINED:
                word = shortest or (node != MISSING and nodes[uintp(node), WORD] != MISSING)
                if word or name:
                    at = uintp(count)
                    starts[at], ends[at], is_name[at] = start, end, not word
                    count += 1
                shortest = False
            name = name and end < min(len(codes), start + LONGEST_NAME) and goes_on[uintp(end)]
            if gaps[uintp(end)] == CUT or not (shortest or name or node != MISSING):
                break
    return starts[:count], ends[:count], is_name[:count]
