"""Words with their offsets."""

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numba import njit

from duanci.text.cells import Flags, Indices
from duanci.text.folding import Codes, to_codes, to_text

WORD_MARK, TEXT_MARK = "\x1f", "\x1e"
_WORD_CODE, _TEXT_CODE = ord(WORD_MARK), ord(TEXT_MARK)


class Token(NamedTuple):
    """`start` and `end` count code points; Swift, Java and JavaScript count UTF-16 units."""

    text: str
    start: int
    end: int
    utf16_start: int
    utf16_end: int
    pos: str | None = None


def cut(text: str, ends: Iterable[int]) -> list[str]:
    return [text[start:end] for start, end in pairwise([0, *ends])]


def cut_lines(text: str, is_cut: Flags, stops: Indices) -> list[list[str]]:
    """The words of several texts, each ending at one of `stops`, with one character between them.

    `str.split` makes strings several times as fast as slicing does.
    """
    if WORD_MARK in text or TEXT_MARK in text:
        ranges = zip([0, *(stops[:-1] + 1)], stops, strict=True)
        return [
            cut(text[a:b], [*np.flatnonzero(is_cut[a + 1 : b]) + 1, b - a]) if a < b else []
            for a, b in ranges
        ]
    marked = to_text(mark_words(to_codes(text), is_cut, stops))
    return [line.split(WORD_MARK) if line else [] for line in marked.split(TEXT_MARK)]


@njit(cache=True, nogil=True)
def mark_words(codes: Codes, is_cut: Flags, stops: Indices) -> Codes:
    marked, count, start = np.empty(2 * len(codes) + 1, np.uint32), 0, 0
    for stop in stops:
        for i in range(start, stop):
            marked[count] = _WORD_CODE
            count += is_cut[i] & (i > start)
            marked[count] = codes[i]
            count += 1
        marked[count] = _TEXT_CODE
        count, start = count + 1, stop + 1
    return marked[: count - 1]


def to_tokens(words: Iterable[str]) -> list[Token]:
    tokens, start, utf16_start = [], 0, 0
    for word in words:
        end = start + len(word)
        utf16_end = utf16_start + len(word.encode("utf-16-le", "surrogatepass")) // 2
        tokens.append(Token(word, start, end, utf16_start, utf16_end))
        start, utf16_start = end, utf16_end
    return tokens
