"""What every segmenter offers."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable

import numpy as np

from duanci.text.cells import Flags, Indices
from duanci.text.tokens import Token, cut, cut_lines, to_tokens


class Segmenter(ABC):
    """Make one with `duanci.load`. It is safe to share between threads.

    A pickle holds the arguments of `load`, not the weights.
    """

    reload: Callable[[], "Segmenter"]

    def __reduce__(self) -> tuple[object, ...]:
        return self.reload, ()

    def segment(self, text: str) -> list[str]:
        """Words that join back to `text`."""
        return cut(text, self.boundaries(text).tolist())

    def segment_batch(self, texts: Iterable[str]) -> list[list[str]]:
        """The same as `segment` on each text, but faster."""
        if isinstance(texts, str):
            raise TypeError("segment_batch takes a list of texts; use segment for one text")
        if not (texts := list(texts)):
            return []
        text = "\n".join(texts)
        stops = (np.fromiter(map(len, texts), np.int64, len(texts)) + 1).cumsum() - 1
        return cut_lines(text, self._find_cuts(text, stops), stops)

    def tokens(self, text: str) -> list[Token]:
        return to_tokens(self.segment(text))

    def boundaries(self, text: str) -> Indices:
        """The end offset of each word, in code points."""
        if not isinstance(text, str):
            raise TypeError(f"text must be a str, not {type(text).__name__}")
        return self._find_cuts(text, np.array([len(text)])).nonzero()[0]

    def split(self, text: str, start: int, end: int) -> list[str]:
        """The next-best dictionary parts of the word `text[start:end]`, in its context.

        A single character, a number or a Latin word has no parts, and comes back whole.
        """
        if not 0 <= start < end <= len(text):
            raise IndexError(f"{start}:{end} is not a range of a text of {len(text)} characters")
        return self._split(text, start, end)

    @abstractmethod
    def _find_cuts(self, text: str, stops: Indices) -> Flags:
        """Whether a word ends at each offset. `text` is texts that end at `stops`, one a line."""

    @abstractmethod
    def _split(self, text: str, start: int, end: int) -> list[str]: ...
