"""Words and splits that the user forces, in either script."""

from collections.abc import Iterable

import numpy as np
from numba import njit
from numpy.typing import NDArray

from duanci.dictionary.cedict import Dictionary
from duanci.dictionary.trie import ROOT, WORD, build_trie, child
from duanci.errors import DuanciError
from duanci.text.cells import CUT, JOINED, Cells, to_cells
from duanci.text.folding import Codes, to_codes
from duanci.text.hash_table import MISSING

SPLIT_MARK = "|"


class UserWords:
    """`哈利·波特` stays whole; `才|能` is cut at the bar. The leftmost, longest match wins."""

    def __init__(self, words: Iterable[str], dictionary: Dictionary) -> None:
        self._to_simplified = str.maketrans(dictionary.simplifications)
        self._cuts: list[list[int]] = []
        keys = []
        for word in filter(None, map(str.strip, words)):
            parts = [to_cells(part.strip()).folded for part in word.split(SPLIT_MARK)]
            if not all(parts) or "\n" in "".join(parts):
                raise DuanciError(f"user word {word!r}: write it on one line, as 才能 or 才|能")
            keys.append("".join(parts) + "\n")
            self._cuts.append(np.cumsum([len(part) for part in parts[:-1]]).tolist())
        self._trie = build_trie(self._simplify("".join(keys)))

    def impose(self, cells: Cells) -> None:
        """Change the gaps of `cells`, so that no path can disagree with the user."""
        codes = self._simplify(cells.folded)
        for start, end, number in _matches(codes, cells.gaps, *self._trie):
            if cuts := self._cuts[number]:
                cells.gaps[[start + cut for cut in cuts]] = CUT
            else:
                cells.gaps[start:end] = JOINED
                cells.gaps[[start, end]] = CUT

    def _simplify(self, folded: str) -> Codes:
        return to_codes(folded.translate(self._to_simplified))


@njit(cache=True)
def _matches(
    codes: Codes, gaps: NDArray[np.int8], columns: Codes, nodes: NDArray[np.int32]
) -> list[tuple[int, int, int]]:
    """(start, end, word number). A match never begins or ends within a number or a Latin word."""
    found, start = [], 0
    while start < len(codes):
        node, longest, number = ROOT, start + 1, MISSING
        for end in range(start + 1, len(codes) + 1):
            node = child(columns, nodes, node, codes[end - 1])
            if node == MISSING or gaps[start] == JOINED:
                break
            if nodes[node, WORD] != MISSING and gaps[end] != JOINED:
                longest, number = end, nodes[node, WORD]
        if number != MISSING:
            found.append((start, longest, number))
        start = longest
    return found
