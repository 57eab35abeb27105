"""A sentence with its gold words."""

import hashlib
from typing import NamedTuple


class Sentence(NamedTuple):
    words: list[str]
    names: frozenset[int] = frozenset()  # the places of proper names among the words
    genre: str = ""
    unknown: frozenset[int] = frozenset()  # the places of stretches that nobody has cut

    @property
    def text(self) -> str:
        return "".join(self.words)


def sentence_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
