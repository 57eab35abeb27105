"""Labelled sense clusters as text, one a line. docs/senses.md gives the format."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from duanci.errors import blaming
from duanci.text.reading import read_lines


class StoredCluster(NamedTuple):
    """Keyed by text, never by position, so that it outlives a version of the dictionary."""

    traditional: str
    simplified: str
    pinyin: str
    frequency: int  # of 1,000 uses of the word
    label: str  # in Chinese
    definition: str  # its senses, with `/` between them

    def line(self) -> str:
        return "\t".join(map(str, self))

    @classmethod
    def parse(cls, line: str) -> "StoredCluster":
        traditional, simplified, pinyin, frequency, label, definition = line.strip().split("\t")
        return cls(traditional, simplified, pinyin, int(frequency), label, definition)


def read_clusters(path: Path) -> Iterator[StoredCluster]:
    for number, line in enumerate(read_lines(path), 1):
        if line.strip():
            with blaming(f"{path}:{number}", f"give {', '.join(StoredCluster._fields)}, with tabs"):
                cluster = StoredCluster.parse(line)
            yield cluster
