"""Open a book of any kind, and find its words."""

import re
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from duanci.books.book import Book, Line, make_book
from duanci.books.epub import MOST_TEXT_BYTES, read_epub, too_large
from duanci.books.markup import Document
from duanci.errors import DuanciError, blaming
from duanci.senses.reader import Reader
from duanci.senses.words import Word
from duanci.text.reading import read_lines

HTML_SUFFIXES = frozenset((".html", ".htm", ".xhtml"))
OTHER_BOOKS = frozenset((".azw", ".azw3", ".doc", ".docx", ".mobi", ".pdf"))
_PASSAGE = re.compile(r"(?s:.{1,30000})[^\n]*\n?")  # whole paragraphs


class Passage(NamedTuple):
    chapter: int
    start: int  # in the chapter's text
    text: str
    words: list[Word]  # with offsets into `text`


def read_book(path: str | Path) -> Book:
    """An EPUB, an HTML file, or a text file in UTF-8, UTF-16, GB18030 or Big5."""
    title, lines = read_book_lines(Path(path))
    if not any(line.text.strip() for line in lines):
        raise DuanciError(f"{path}: has no text; a book of pictures cannot be read")
    return make_book(title or Path(path).stem, lines)


def read_book_lines(path: Path) -> tuple[str, list[Line]]:
    """The title, if it has one, and the lines."""
    suffixes = {suffix.lower() for suffix in path.suffixes}
    if path.suffix.lower() in OTHER_BOOKS:
        raise DuanciError(f"{path}: {path.suffix} is not read; convert it to EPUB, HTML or text")
    if path.suffix.lower() == ".epub":
        return read_epub(path)
    if suffixes & HTML_SUFFIXES:
        with blaming(path, "correct its markup"):
            document = Document("\n".join(_bounded_lines(path)))
        return document.title, document.lines
    return "", [Line(text) for text in _bounded_lines(path)]


def _bounded_lines(path: Path) -> Iterator[str]:
    if path.is_file() and path.stat().st_size > MOST_TEXT_BYTES:
        raise too_large(path)
    room = MOST_TEXT_BYTES  # A compressed file's size shows only as it is read.
    for line in read_lines(path):
        if (room := room - len(line) - 1) < 0:
            raise too_large(path)
        yield line


def read_passages(book: Book, reader: Reader) -> Iterator[Passage]:
    """The book's words, a few paragraphs at a time, so that memory stays level."""

    def annotate(chapter: int, part: re.Match[str]) -> Passage:
        return Passage(chapter, part.start(), part[0], reader.annotate(part[0]))

    # With two under way, one's Python runs beside the other's encoder.
    with ThreadPoolExecutor(min(reader.threads, 2)) as pool:
        waiting: deque[Future[Passage]] = deque()
        for number, chapter in enumerate(book.chapters):
            for part in _PASSAGE.finditer(chapter.text):
                waiting.append(pool.submit(annotate, number, part))
                if len(waiting) > 2:
                    yield waiting.popleft().result()
        yield from (future.result() for future in waiting)
