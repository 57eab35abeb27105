"""The words and senses that a book uses, and its recurring names."""

import csv
from collections import Counter
from collections.abc import Iterable, Iterator, Set
from dataclasses import dataclass
from typing import TextIO

import regex

from duanci.books.book import Book
from duanci.books.reading import Passage
from duanci.senses.inventory import Cluster
from duanci.text.windows import sentence_spans

COLUMNS = ("word", "pinyin", "meaning", "count", "first chapter", "example sentence")
FEWEST_NAME_USES = 3
EXAMPLE_LENGTHS = range(8, 41)
REACH = 40  # A longer sentence is cut to this many characters on each side of the word.
_HAN = regex.compile(r"\p{Han}")


@dataclass
class Row:
    word: str
    cluster: Cluster
    chapter: str
    count: int = 0
    example: str = ""
    merit: float = -1  # of the example

    @property
    def meaning(self) -> str:
        return "; ".join(self.cluster.glosses)


class Vocabulary:
    """`known` words, in either script, get no row."""

    def __init__(
        self, book: Book, passages: Iterable[Passage], known: Set[str] = frozenset()
    ) -> None:
        rows: dict[tuple[str, int], Row] = {}
        self._unlisted: Counter[str] = Counter()
        for passage in passages:
            self._count(passage, book.chapters[passage.chapter].title, rows)
        new = (r for r in rows.values() if known.isdisjoint((r.word, *r.cluster.entry.spellings)))
        self.rows = sorted(new, key=lambda row: -row.count)
        self.uses = sum(row.count for row in rows.values()) + self._unlisted.total()
        self._unlisted = Counter({w: n for w, n in self._unlisted.items() if w not in known})
        self.known_uses = self.uses - sum(r.count for r in self.rows) - self._unlisted.total()

    @property
    def names(self) -> list[str]:
        """Words that the dictionary lacks and that recur, the commonest first."""
        found = self._unlisted.most_common()
        return [word for word, uses in found if len(word) > 1 and uses >= FEWEST_NAME_USES]

    def _count(self, passage: Passage, chapter: str, rows: dict[tuple[str, int], Row]) -> None:
        sentences, start, end = sentence_spans(passage.text), 0, 0
        for word in (word for word in passage.words if _HAN.search(word.text)):
            if not word.clusters:
                self._unlisted[word.text] += 1
                continue
            while end <= word.start:
                start, end = next(sentences)
            best, score = word.ranking()[0]
            if not (row := rows.get((word.text, best))):
                row = rows[word.text, best] = Row(word.text, word.clusters[best], chapter)
            row.count += 1
            if (merit := score + (end - start in EXAMPLE_LENGTHS)) > row.merit:
                shown = slice(max(start, word.start - REACH), min(end, word.end + REACH))
                row.merit, row.example = merit, passage.text[shown].strip().lstrip("”’」』")


def write_csv(rows: Iterable[Row], file: TextIO) -> None:
    """The byte-order mark tells Excel that it is UTF-8."""
    file.write("\ufeff")
    cells = (
        (r.word, r.cluster.entry.marked_pinyin, r.meaning, str(r.count), r.chapter, r.example)
        for r in rows
    )
    csv.writer(file).writerows([COLUMNS, *(map(_as_text, row) for row in cells)])


def write_anki(rows: Iterable[Row], file: TextIO) -> None:
    """Anki tells notes apart by their fronts, so the sentence there keeps a word's senses apart."""
    file.write("#separator:tab\n#html:false\n#columns:Front\tBack\n")
    csv.writer(file, "excel-tab", lineterminator="\n", quoting=csv.QUOTE_ALL).writerows(
        _notes(rows)
    )


def _notes(rows: Iterable[Row]) -> Iterator[tuple[str, str]]:
    """Rows that would share a front share a note."""
    backs: dict[str, list[str]] = {}
    for row in rows:
        back = f"{row.cluster.entry.marked_pinyin}: {row.meaning}"
        backs.setdefault(f"【{row.word}】{row.example}", []).append(back)
    return ((front, " / ".join(back)) for front, back in backs.items())


def _as_text(cell: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return "'" + cell if cell.lstrip().startswith((*"=+-@＝＋－＠",)) else cell
