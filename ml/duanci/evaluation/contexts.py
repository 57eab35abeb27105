"""Words in sentences, labelled with their senses. docs/labels.md gives the format."""

import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from duanci.dictionary.entries import Sense
from duanci.errors import DuanciError
from duanci.evaluation.labels import find_public
from duanci.evaluation.sentences import sentence_hash
from duanci.text.reading import read_lines

SUFFIX = ".senses"
_POINTER = re.compile(r"@([0-9a-f]{16}) ([0-9]+) ([0-9]+)")
_STARRED = re.compile(r"([^★\t\r\n]*)★([^★\t\r\n]+)★([^★\t\r\n]*)")


class Context(NamedTuple):
    """The sense is named by text, so that the label outlives a version of the dictionary."""

    traditional: str
    pinyin: str
    sense: str
    before: str
    word: str
    after: str

    @property
    def text(self) -> str:
        return self.before + self.word + self.after

    def is_shown_by(self, pinyin: str, glosses: Iterable[str]) -> bool:
        return pinyin == self.pinyin and set(Sense(self.sense).glosses) <= set(glosses)

    def line(self, pointer: bool) -> str:
        start = len(self.before)
        starred = f"{self.before}★{self.word}★{self.after}"
        pointed = f"@{sentence_hash(self.text)} {start} {start + len(self.word)}"
        return "\t".join([*self[:3], pointed if pointer else starred])


def split_starred(sentence: str) -> tuple[str, ...]:
    """What stands before, between and after the two stars; nothing if there are not two."""
    return match.groups() if (match := _STARRED.fullmatch(sentence)) else ()


def read_contexts(
    path: Path, public: Mapping[str, str], lost: list[str] | None = None
) -> Iterator[Context]:
    """A label whose text is not in `public` is an error, unless `lost` collects its place."""
    for number, line in enumerate(read_lines(path), 1):
        if not line.strip():
            continue
        *key, sentence = line.strip().split("\t")
        parts = split_starred(sentence)
        if pointer := _POINTER.fullmatch(sentence):
            if lost is not None and pointer[1] not in public:
                lost.append(f"{path}:{number}")
                continue
            text, start, end = (
                find_public(public, pointer[1], f"{path}:{number}"),
                int(pointer[2]),
                int(pointer[3]),
            )
            parts = text[:start], text[start:end], text[end:]
        if len(key) != 3 or not parts or not parts[1]:
            raise DuanciError(
                f"{path}:{number}: not a sense label; give the traditional form, the pinyin, "
                "the sense and a sentence with its ★word★, with tabs between"
            )
        yield Context(*key, *parts)
