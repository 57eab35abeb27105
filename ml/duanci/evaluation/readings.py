"""CPP: sentences with the reading of one character (Park and Lee, 2020)."""

from pathlib import Path
from typing import NamedTuple

from duanci.errors import DuanciError, blaming
from duanci.evaluation.sentences import sentence_hash
from duanci.text.reading import read_lines


class Reading(NamedTuple):
    text: str
    place: int
    syllable: str

    @property
    def is_held_out(self) -> bool:
        """A fifth of the sentences are kept for testing."""
        return int(sentence_hash(self.text), 16) % 5 == 0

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
