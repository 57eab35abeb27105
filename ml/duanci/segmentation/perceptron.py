"""A litsea-format model: bare, as litsea runs it, or over the dictionary's lattice."""

import numpy as np
from numba import njit

from duanci.dictionary.trie import Trie
from duanci.litsea.scoring import score_gaps
from duanci.litsea.tables import Tables
from duanci.segmentation.base import Segmenter
from duanci.segmentation.lattice import Lattice, Scores, build_lattice
from duanci.text.cells import LINE_FEED, Cells, Flags, Indices
from duanci.text.folding import Codes, to_codes, to_text
from duanci.text.hash_table import Keys
from duanci.text.tokens import WORD_MARK, mark_words

# In the units of zh-fast.model, and chosen on the dev sets.
WORD_COST, NAME_COST = 100, 220


class BareSegmenter(Segmenter):
    """Exactly litsea's tokens: no folding, no runs and no dictionary."""

    def __init__(self, tables: Tables) -> None:
        self._arrays = tables.arrays

    def segment(self, text: str) -> list[str]:
        """One compiled call: a sentence takes less time to score than a call does to make."""
        if not isinstance(text, str) or not text or WORD_MARK in text:
            return super().segment(text)
        return to_text(_score_and_mark(to_codes(text), *self._arrays)).split(WORD_MARK)

    def _find_cuts(self, text: str, stops: Indices) -> Flags:
        return score_gaps(to_codes(text), stops, *self._arrays) >= 0

    def _split(self, text: str, start: int, end: int) -> list[str]:
        return [text[start:end]]


@njit(cache=True)
def _score_and_mark(codes: Codes, *arrays: Keys) -> Codes:
    stops = np.array([len(codes)])
    return mark_words(codes, score_gaps(codes, stops, *arrays) >= 0, stops)


class PerceptronScorer:
    """A word takes the score of the cut before it, so a path scores the sum of its cuts."""

    def __init__(self, tables: Tables) -> None:
        self._arrays, self._unit = tables

    def weigh(self, cells: Cells, headwords: Trie, names: bool = True) -> tuple[Lattice, Scores]:
        stops = np.append(np.flatnonzero(cells.codes == LINE_FEED), len(cells))
        gaps = score_gaps(cells.codes, stops, *self._arrays).astype(np.float32)
        gaps = gaps * np.float32(self._unit) - np.float32(WORD_COST)
        lattice = build_lattice(cells, headwords, names and gaps[:-1] < -WORD_COST)
        return lattice, gaps.take(lattice.starts) - np.float32(NAME_COST) * lattice.is_name
