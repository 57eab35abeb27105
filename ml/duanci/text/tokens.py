"""Words with their offsets."""

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple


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


def to_tokens(words: Iterable[str]) -> list[Token]:
    tokens, start, utf16_start = [], 0, 0
    for word in words:
        end = start + len(word)
        utf16_end = utf16_start + len(word.encode("utf-16-le", "surrogatepass")) // 2
        tokens.append(Token(word, start, end, utf16_start, utf16_end))
        start, utf16_start = end, utf16_end
    return tokens
