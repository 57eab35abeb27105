"""Segment Thai with a convolutional network that scores each character as the start of a word."""

from collections.abc import Callable

import numpy as np

from duanci.segmentation.base import Segmenter
from duanci.segmentation.head import Floats
from duanci.text.cells import LINE_FEED, Flags, Indices
from duanci.text.thai import PADDING, spell

DILATIONS = (1, 2, 4, 8)  # of layers that are 3 wide
REACH = sum(DILATIONS)
BLOCK = 1024  # characters; more would fall out of the processor's cache
PART = 1 << 18  # characters that are spelled together; this bounds the memory


def lay_out(ids: Indices) -> tuple[Indices, Indices]:
    """Padding around each line, so that none sees another; and each character's new place."""
    is_end = ids[0] == LINE_FEED
    places = np.arange(len(is_end)) + REACH * (is_end.cumsum() + 1)
    padded = np.full((len(ids), places[-1] + 1 + REACH), PADDING)
    padded[:, places] = np.where(is_end, PADDING, ids)
    return padded, places


class CnnSegmenter(Segmenter):
    """`score` maps ids [3, characters] to a logit for each character."""

    language = "th"

    def __init__(self, score: Callable[[Indices], Floats]) -> None:
        self._score = score

    def _find_cuts(self, text: str, stops: Indices) -> Flags:
        """Lines are read apart, so the texts need no other keeping apart."""
        is_cut, start = np.ones(len(text) + 1, np.bool_), 0
        while start < len(text):
            stop = text.find("\n", start + PART) + 1 or len(text)
            is_cut[start + 1 : stop], start = self._starts(text[start:stop])[1:], stop
        is_cut[0] = False
        return is_cut

    def _starts(self, text: str) -> Flags:
        ids, may_cut, must_cut = spell(text)
        padded, places = lay_out(ids)
        firsts = range(REACH, padded.shape[1] - REACH, BLOCK)
        blocks = (padded[:, first - REACH : first + BLOCK + REACH] for first in firsts)
        scores = np.concatenate([self._score(block)[REACH:-REACH] for block in blocks])
        return np.asarray((scores[places - REACH] > 0) & may_cut | must_cut)

    def _split(self, text: str, start: int, end: int) -> list[str]:
        return [text[start:end]]
