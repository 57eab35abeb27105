"""A litsea-format model: bare, as litsea runs it, or over the dictionary's lattice."""

from codecs import utf_32_le_decode, utf_32_le_encode

import numpy as np
from numba import njit, typeof

from duanci.dictionary.trie import Trie
from duanci.litsea.files import BoundaryModel
from duanci.litsea.languages import Language
from duanci.litsea.scoring import score_gaps
from duanci.litsea.tables import Tables, Whole, build_tables
from duanci.segmentation.base import Segmenter
from duanci.segmentation.lattice import Lattice, Positions, Scores, build_lattice
from duanci.text.cells import LINE_FEED, Cells, Flags, Indices
from duanci.text.folding import to_codes
from duanci.text.tokens import MARK_CODE, WORD_MARK

# In the units of zh-fast.model, and chosen on the dev sets.
WORD_COST, NAME_COST = 100, 220


class BareSegmenter(Segmenter):
    """Exactly litsea's tokens: no folding, no runs and no dictionary."""

    def __init__(self, model: BoundaryModel, language: Language) -> None:
        self.language, self._table = language.code, build_tables(model, language).table
        # Scoring a sentence takes less time than Numba takes to work out the arguments' types.
        self._mark = _mark_words.compile(tuple(map(typeof, (self._table, b"", bytearray()))))

    def segment(self, text: str) -> list[str]:
        if not isinstance(text, str) or not text or WORD_MARK in text:
            return super().segment(text)
        marked = bytearray(12 * len(text))
        del marked[self._mark(self._table, utf_32_le_encode(text, "surrogatepass")[0], marked) :]
        return utf_32_le_decode(marked, "surrogatepass")[0].split(WORD_MARK)

    def _find_cuts(self, text: str, stops: Indices) -> Flags:
        signs = np.empty(len(text) + 1, np.int8)
        score_gaps(to_codes(text), stops, signs, self._table)
        return np.greater_equal(signs, 0, out=signs.view(np.bool_))

    def _split(self, text: str, start: int, end: int) -> list[str]:
        return [text[start:end]]


@njit(cache=True)
def _mark_words(table: Whole, text: bytes, out: bytearray) -> int:
    """Copy UTF-32 `text` to `out`, with a mark between words. Returns the bytes written."""
    codes, marked, count = np.frombuffer(text, np.uint32), np.frombuffer(out, np.uint32), 0
    scores = np.frombuffer(out, np.int8)[-len(codes) - 1 :]  # past the longest copy
    score_gaps(codes, (len(codes),), scores, table)
    for i in range(len(codes)):
        marked[count] = MARK_CODE
        count += scores[i] >= 0
        marked[count] = codes[i]
        count += 1
    return 4 * count


class PerceptronScorer:
    """A word takes the score of the cut before it, so a path scores the sum of its cuts."""

    def __init__(self, tables: Tables) -> None:
        self._table, self._unit = tables

    def weigh(self, cells: Cells, headwords: Trie, names: bool = True) -> tuple[Lattice, Scores]:
        stops = np.append(np.flatnonzero(cells.codes == LINE_FEED), len(cells))
        gaps = np.empty(len(cells) + 1, np.int32)
        score_gaps(cells.codes, stops, gaps, self._table)
        lattice = build_lattice(cells, headwords, names and gaps[:-1] < 0)
        return lattice, _score_edges(gaps, self._unit, lattice.starts, lattice.is_name)


@njit(cache=True, nogil=True)
def _score_edges(gaps: Positions, unit: float, starts: Positions, is_name: Flags) -> Scores:
    scores = np.empty(len(starts), np.float32)
    for edge, start in enumerate(starts):
        scores[edge] = gaps[start] * unit - WORD_COST - NAME_COST * is_name[edge]
    return scores
