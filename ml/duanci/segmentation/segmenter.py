"""Segment over the dictionary's lattice, with any scorer."""

from typing import Protocol

import numpy as np

from duanci.dictionary.trie import Trie
from duanci.segmentation.base import Segmenter
from duanci.segmentation.decoder import best_path
from duanci.segmentation.lattice import Lattice, Scores
from duanci.segmentation.user_words import UserWords
from duanci.text.cells import FREE, JOINED, Cells, Flags, Indices, to_cells
from duanci.text.tokens import cut
from duanci.text.windows import WINDOW, split_blocks


class Scorer(Protocol):
    def weigh(self, cells: Cells, headwords: Trie, names: bool = True) -> tuple[Lattice, Scores]:
        """The candidate words, with scores; the path with the highest sum is the answer."""


class LatticeSegmenter(Segmenter):
    def __init__(
        self, scorer: Scorer, headwords: Trie, user_words: UserWords | None = None
    ) -> None:
        self._scorer, self._headwords, self._user_words = scorer, headwords, user_words

    def _find_cuts(self, text: str, stops: Indices) -> Flags:
        """A line feed always ends a word, so the texts need no other keeping apart."""
        cells, is_cut = to_cells(text), np.zeros(len(text) + 1, np.bool_)
        if self._user_words:
            self._user_words.impose(cells)
        for block in split_blocks(cells):
            is_cut[block.offsets.take(best_path(*self._scorer.weigh(block, self._headwords)))] = (
                True
            )
        return is_cut

    def _split(self, text: str, start: int, end: int) -> list[str]:
        margin = min(start, WINDOW)
        cells = to_cells(text[start - margin : end + WINDOW])
        offsets = cells.offsets - margin
        first = int(offsets.searchsorted(0, "right")) - 1
        last = int(offsets.searchsorted(end - start))
        if (cells.gaps[first + 1 : last] == JOINED).all():
            return [text[start:end]]
        if last - first == 2:  # There is nothing to choose.
            return cut(text[start:end], offsets[first + 1 : last + 1].tolist())
        cells.gaps[[first, last]] = FREE
        lattice, scores = self._scorer.weigh(cells, self._headwords, names=False)
        inside = (lattice.starts >= first) & (lattice.ends <= last)
        parts = inside & (lattice.ends - lattice.starts < last - first)
        ends = offsets[best_path(lattice.only(parts), scores[parts])]
        return cut(text[start:end], ends.tolist())
