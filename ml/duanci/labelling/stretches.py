"""The stretches of a text that can be cut in more than one way, and a model's doubt about each."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from duanci.dictionary.trie import Trie
from duanci.segmentation.decoder import best_path, marginals
from duanci.segmentation.segmenter import Scorer
from duanci.text.cells import to_cells
from duanci.text.tokens import cut

TEMPERATURE = np.float32(1.5)  # A tuned model is too sure of itself.
POSSIBLE_NAME = 0.05
CHUNK = 2048  # sentences


class Stretch(NamedTuple):
    """No headword and no likely name crosses its ends."""

    sentence: str
    start: int
    end: int
    words: list[str]  # the model's choice
    doubt: float  # 0 if the model is sure of every gap, 1 if one is a toss-up

    @property
    def text(self) -> str:
        return self.sentence[self.start : self.end]


def find_stretches(texts: Sequence[str], scorer: Scorer, headwords: Trie) -> Iterator[Stretch]:
    """Each text is one line."""
    for first in range(0, len(texts), CHUNK):
        chunk = texts[first : first + CHUNK]
        text = "".join(sentence + "\n" for sentence in chunk)
        cells = to_cells(text)
        lattice, scores = scorer.weigh(cells, headwords)
        path, shares = best_path(lattice, scores), marginals(lattice, scores / TEMPERATURE)[1]
        cut_chance = np.bincount(lattice.ends, shares)  # [gaps]
        doubts = (1 - abs(2 * cut_chance - 1)).tolist()

        likely = lattice.only(~lattice.is_name | (shares > POSSIBLE_NAME))
        opened = np.bincount(likely.starts + 1, minlength=len(cut_chance)).cumsum()
        borders = np.intersect1d(np.flatnonzero(opened == np.bincount(likely.ends).cumsum()), path)
        borders = np.concatenate([[0], borders])
        edge_counts = np.diff(likely.starts.searchsorted(borders)).tolist()
        line_starts = np.cumsum([0, *(len(sentence) + 1 for sentence in chunk)])
        lines = line_starts.searchsorted(cells.offsets[borders], "right") - 1
        pieces = zip(pairwise(borders), edge_counts, lines, strict=False)
        for (left, right), edges, line in pieces:
            if edges > 1:
                start, end = (cells.offsets[[left, right]] - line_starts[line]).tolist()
                ends = path[path.searchsorted(left, "right") : path.searchsorted(right, "right")]
                words = cut(chunk[line][start:end], cells.offsets[ends] - cells.offsets[left])
                yield Stretch(chunk[line], start, end, words, max(doubts[left + 1 : right]))
