"""Text in, words out, with any scorer."""

from collections.abc import Iterable
from itertools import accumulate
from typing import Protocol

import numpy as np

from duanci.dictionary.trie import Trie
from duanci.segmentation.decoder import best_path
from duanci.segmentation.lattice import Lattice, Scores, build_lattice
from duanci.segmentation.user_words import UserWords
from duanci.text.cells import FREE, JOINED, Cells, Indices, to_cells
from duanci.text.tokens import Token, cut, to_tokens
from duanci.text.windows import WINDOW, split_blocks


class Scorer(Protocol):
    finds_names: bool

    def score(self, cells: Cells, lattice: Lattice) -> Scores:
        """A score for each edge; the path with the highest sum is the answer."""


class Segmenter:
    """Make one with `duanci.load`. It is safe to share between threads."""

    def __init__(
        self, scorer: Scorer, headwords: Trie, user_words: UserWords | None = None
    ) -> None:
        self._scorer, self._headwords, self._user_words = scorer, headwords, user_words

    def segment(self, text: str) -> list[str]:
        """Words that join back to `text`."""
        return cut(text, self.boundaries(text).tolist())

    def segment_batch(self, texts: Iterable[str]) -> list[list[str]]:
        """The same as `segment` on each text, but faster."""
        if isinstance(texts, str):
            raise TypeError("segment_batch takes a list of texts; use segment for one text")
        texts = list(texts)
        ends = self.boundaries("\n".join(texts))
        results = []
        for text, start in zip(
            texts, accumulate((len(t) + 1 for t in texts), initial=0), strict=False
        ):
            first, last = ends.searchsorted((start + 1, start + len(text)))
            results.append(
                cut(text, [*(ends[first:last] - start).tolist(), len(text)]) if text else []
            )
        return results

    def tokens(self, text: str) -> list[Token]:
        return to_tokens(self.segment(text))

    def boundaries(self, text: str) -> Indices:
        """The end offset of each word, in code points."""
        ends = []
        for cells in split_blocks(self._cells(text)):
            lattice = build_lattice(cells, self._headwords, self._scorer.finds_names)
            ends.append(cells.offsets[best_path(lattice, self._scorer.score(cells, lattice))])
        return np.concatenate(ends)

    def split(self, text: str, start: int, end: int) -> list[str]:
        """The next-best dictionary parts of the word `text[start:end]`, in its context.

        A single character, a number or a Latin word has no parts, and comes back whole.
        """
        if not 0 <= start < end <= len(text):
            raise IndexError(f"{start}:{end} is not a range of a text of {len(text)} characters")
        margin = min(start, WINDOW)
        cells = to_cells(text[start - margin : end + WINDOW])
        offsets = cells.offsets - margin
        first = int(offsets.searchsorted(0, "right")) - 1
        last = int(offsets.searchsorted(end - start))
        if (cells.gaps[first + 1 : last] == JOINED).all():
            return [text[start:end]]
        cells.gaps[[first, last]] = FREE
        lattice = build_lattice(cells, self._headwords, names=False)
        scores = self._scorer.score(cells, lattice)
        inside = (lattice.starts >= first) & (lattice.ends <= last)
        parts = inside & (lattice.ends - lattice.starts < last - first)
        ends = offsets[best_path(lattice.only(parts), scores[parts])]
        return cut(text[start:end], ends.tolist())

    def _cells(self, text: str) -> Cells:
        if not isinstance(text, str):
            raise TypeError(f"text must be a str, not {type(text).__name__}")
        cells = to_cells(text)
        if self._user_words:
            self._user_words.impose(cells)
        return cells
