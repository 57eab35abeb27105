"""CPP: sentences with the reading of one character (Park and Lee, 2020)."""

from pathlib import Path
from typing import NamedTuple

from duanci.errors import DuanciError, blaming
from duanci.evaluation.sentences import sentence_hash
from duanci.senses.reader import Reader
from duanci.senses.words import Word
from duanci.text.reading import read_lines


class Reading(NamedTuple):
    text: str
    place: int
    syllable: str

    @property
    def is_held_out(self) -> bool:
        """A fifth of the sentences are kept for testing."""
        return int(sentence_hash(self.text), 16) % 5 == 0

    def word(self, reader: Reader) -> Word:
        """The tapped word or, if the dictionary lacks that, its part."""
        word = reader.lookup(self.text, self.place)
        start = word.start
        for part in [] if word.senses else word.parts:
            if start <= self.place < start + len(part):
                word = reader.lookup(self.text, start, start + len(part))
            start += len(part)
        return word

    def is_given_by(self, pinyin: str, word_start: int) -> bool:
        place = self.place - word_start
        return pinyin.lower().split()[place : place + 1] == [self.syllable]


def read_readings(path: Path) -> list[Reading]:
    """Lines of a sentence with `▁` on each side of the character, a tab, and its syllable."""
    readings = []
    for number, line in enumerate(read_lines(path), 1):
        if "▁" in line:  # Not a header or an empty row.
            with blaming(f"{path}:{number}", "give a sentence with its ▁字▁, a tab and a syllable"):
                sentence, syllable = line.strip().split("\t")
                before, character, after = sentence.split("▁")
            readings.append(Reading(before + character + after, len(before), syllable.lower()))
    if not readings:
        raise DuanciError(f"{path}: no sentence has a ▁字▁; name a file of CPP")
    return readings
