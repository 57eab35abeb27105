"""A reading page in one file. The text is plain HTML; a script adds the words as they scroll in."""

import base64
import hashlib
import json
import re
from collections.abc import Iterable, Iterator
from html import escape
from importlib.resources import files
from itertools import groupby
from string import Template
from typing import Any, TextIO

from duanci.books.book import Book
from duanci.books.reading import Passage
from duanci.dictionary.pinyin import with_tone_marks
from duanci.senses.reader import Reader
from duanci.senses.words import Word

RANKED = 3  # The senses after these follow by frequency.
WORTH_SHOWING = 0.2  # A runner-up with this score is shown at once.
_HAN = re.compile(r"[\u3007\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff]")


class _Glossary:
    """A use is a word with an order of its senses. Most uses recur, so each is stored once."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self.words: dict[str, Any] = {}  # its senses, and the words that it splits into
        self.uses: dict[tuple[object, ...], int] = {}  # the word, the number to show, the order

    def number(self, word: Word) -> int:
        self._add(word.text)
        ranking = word.ranking()[:RANKED]
        shown = 1 + sum(score >= WORTH_SHOWING for _, score in ranking[1:])
        return self.uses.setdefault((word.text, shown, *(i for i, _ in ranking)), len(self.uses))

    def _add(self, word: str) -> None:
        if word not in self.words:
            clusters, parts = self._reader.clusters(word), self._reader.parts(word)
            senses = [[with_tone_marks(c.entry.pinyin), "; ".join(c.glosses)] for c in clusters]
            self.words[word] = [senses, parts]
            for part in parts:
                self._add(part)


def write_page(book: Book, passages: Iterable[Passage], reader: Reader, file: TextIO) -> None:
    style, script, page = (
        files("duanci.books").joinpath(f"page.{kind}").read_text("utf-8")
        for kind in ("css", "js", "html")
    )
    glossary = _Glossary(reader)
    values = {
        "title": escape(book.title),
        "language": _language(book, reader),
        "contents": "\n".join(
            f'<li><a href="#c{n}">{escape(chapter.title)}</a>'
            for n, chapter in enumerate(book.chapters)
        ),
        "style": style,
        "style_hash": _hash(style),
        "script": script,
        "script_hash": _hash(script),
    }
    head, tail = page.split("$chapters")
    file.write(Template(head).substitute(values))
    for number, own in groupby(passages, lambda passage: passage.chapter):
        file.write(f'<section id="c{number}">\n')
        for passage in own:
            file.writelines(_paragraphs(passage, glossary))
        file.write("</section>\n")
    data = {"words": [*glossary.words.items()], "uses": [*glossary.uses]}
    text = json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
    file.write(Template(tail).substitute(values, data=text))


def _paragraphs(passage: Passage, glossary: _Glossary) -> Iterator[str]:
    """`data-w` lists the use of each Chinese word. The script finds them in turn in the text."""
    words, start = (word for word in passage.words if _HAN.search(word.text)), 0
    word = next(words, None)
    for line in passage.text.split("\n"):
        start, uses = start + len(line) + 1, []
        while word and word.start < start:
            uses.append(str(glossary.number(word)))
            word = next(words, None)
        if line.strip():
            yield f'<p data-w="{" ".join(uses)}">{escape(line, quote=False)}</p>\n'


def _language(book: Book, reader: Reader) -> str:
    """It chooses the font's regional forms."""
    sample = "".join(chapter.text[:2000] for chapter in book.chapters[:20])
    forms = reader.inventory.dictionary.simplifications
    traditional = sum(character in forms for character in sample)
    return "zh-Hant" if 20 * traditional > len(_HAN.findall(sample)) else "zh-Hans"


def _hash(source: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()
