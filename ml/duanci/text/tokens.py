"""Words with their offsets."""

from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise, repeat
from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from duanci.text.cells import Indices
from duanci.text.folding import Codes, to_codes, to_text
from duanci.text.hash_table import MIXER

WORD_MARK = "\x1f"
MARK_CODE = ord(WORD_MARK)
_KEY_FACTOR = (1 << 21) + 17  # above every code point
_RECENT_BITS = 16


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


def cut_lines(
    text: str, is_cut: NDArray[Any], stops: Indices, tags: Sequence[str] = ()
) -> list[list[Any]]:
    """The words of several texts, each ending at one of `stops`, with one character between them.

    With `tags`, which `is_cut` numbers from 1, each word is paired with its tag.
    Making a string costs more than finding the word, so a repeated word is made once.
    """
    codes = to_codes(text)
    numbers, ends, places = _number_words(codes, is_cut, stops)
    distinct: Iterable[Any]
    if WORD_MARK in text:
        distinct = [text[a:b] for a, b in places.tolist()]
    else:  # Splitting is several times as fast as slicing.
        distinct = to_text(_join(codes, places)).split(WORD_MARK)
    if tags:
        distinct = zip(distinct, [tags[n - 1] for n in is_cut[places[:, 1]].tolist()], strict=False)
    words = np.fromiter(distinct, object, len(places)).take(numbers)
    return [words[a:b].tolist() for a, b in pairwise(ends.tolist())]


@njit(cache=True, nogil=True)
def _number_words(
    codes: Codes, is_cut: NDArray[Any], stops: Indices
) -> tuple[Indices, Indices, Indices]:
    """Each word's number; where each text's numbers end; and each number's start and end."""
    numbers, places = np.empty(len(codes), np.int64), np.empty((len(codes), 2), np.int64)
    ends, cuts = np.zeros(len(stops) + 1, np.int64), np.empty(len(codes) + 1, np.int64)
    # The last word that had each hash: its key, and its number.
    recent = np.full((1 << min(int(np.log2(len(codes) + 1)), _RECENT_BITS), 2), -1, np.int64)
    count = distinct = start = 0
    for line, stop in enumerate(stops):
        found = 0
        for gap in range(start + 1, stop + 1):
            cuts[found] = gap
            found += (is_cut[gap] != 0) | (gap == stop)
        for word in range(found):
            end = cuts[word]
            key = np.int64(is_cut[end])
            for i in range(start, end):
                key = key * _KEY_FACTOR + codes[i]
            slot = (key * MIXER >> 36) & (len(recent) - 1)
            number = recent[slot, 1]
            same = (
                number >= 0
                and recent[slot, 0] == key
                and places[number, 1] - places[number, 0] == end - start
            )
            if same and end - start > 2:  # A shorter word is all in its key.
                for i in range(end - start):
                    same &= codes[places[number, 0] + i] == codes[start + i]
            if not same:
                number, distinct = distinct, distinct + 1
                recent[slot, 0], recent[slot, 1] = key, number
                places[number, 0], places[number, 1] = start, end
            numbers[count], count, start = number, count + 1, end
        ends[line + 1], start = count, stop + 1
    return numbers[:count], ends, places[:distinct]


@njit(cache=True, nogil=True)
def _join(codes: Codes, places: Indices) -> Codes:
    joined, count = np.empty(len(codes) + len(places), np.uint32), 0
    for word in range(len(places)):
        for i in range(places[word, 0], places[word, 1]):
            joined[count], count = codes[i], count + 1
        joined[count], count = MARK_CODE, count + 1
    return joined[:count]


def to_tokens(words: Sequence[str], tags: Sequence[str] = ()) -> list[Token]:
    offsets = units = [*accumulate(map(len, words), initial=0)]
    if _utf16_length("".join(words)) > offsets[-1]:
        units = [*accumulate(map(_utf16_length, words), initial=0)]
    fields = zip(words, offsets, offsets[1:], units, units[1:], tags or repeat(None), strict=False)
    return [*map(tuple.__new__, repeat(Token), fields)]  # Token's own constructor is Python code.


def _utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2
