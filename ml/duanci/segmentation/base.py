"""What every segmenter offers."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable

import numpy as np

from duanci.errors import DuanciError
from duanci.text.cells import Flags, Indices
from duanci.text.tokens import Token, cut, cut_lines, to_tokens

TAGGERS = ("zh-pos", "ja-pos", "ko-pos", "en-pos")


def join_lines(texts: Iterable[str]) -> tuple[str, Indices]:
    """One text, and where each of `texts` ends in it."""
    if isinstance(texts, str):
        raise TypeError("a batch is a list of texts; use segment or tokens for one text")
    texts = list(texts)
    return "\n".join(texts), (np.fromiter(map(len, texts), np.int64, len(texts)) + 1).cumsum() - 1


class Segmenter(ABC):
    """Make one with `duanci.load`. It is safe to share between threads.

    A pickle holds the arguments of `load`, not the weights.
    """

    language, has_tags = "zh", False
    reload: Callable[[], "Segmenter"]

    def __reduce__(self) -> tuple[object, ...]:
        return self.reload, ()

    def segment(self, text: str) -> list[str]:
        """Words that join back to `text`."""
        return cut(text, self.boundaries(text).tolist())

    def segment_batch(self, texts: Iterable[str]) -> list[list[str]]:
        """The same as `segment` on each text, but faster."""
        text, stops = join_lines(texts)
        return cut_lines(text, self._find_cuts(text, stops), stops)

    def tag_batch(self, texts: Iterable[str]) -> list[list[tuple[str, str]]]:
        """The words of each text, each with its part of speech."""
        raise DuanciError(f"this model has no tagger; use one of {', '.join(TAGGERS)}")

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
