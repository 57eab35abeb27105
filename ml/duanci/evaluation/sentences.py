"""A sentence with its gold words."""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple


class Sentence(NamedTuple):
    words: list[str]
    names: frozenset[int] = frozenset()  # the places of proper names among the words
    genre: str = ""
    unknown: frozenset[int] = frozenset()  # the places of stretches that nobody has cut
    tags: Sequence[str] = ()  # a part of speech for each word, or none

    @property
    def text(self) -> str:
        return "".join(self.words)


def sentence_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
