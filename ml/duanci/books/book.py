"""A book's chapters, made from its lines: find the headings, and undo hard line wraps."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from duanci.text.cells import Indices

NARROWEST_WRAP, WRAP_SLACK = 20, 6  # in columns; a Chinese character takes two
WRAPPED_SHARE = 0.25  # of a wrapped text's lines, at least, are full and stop in mid-sentence
LONGEST_HEADING = 50
_NUMBER = r"[0-9０-９一二三四五六七八九十百千两兩零〇○]+"
_HEADING = re.compile(
    rf"(?:第{_NUMBER}[回章卷]|第{_NUMBER}[节節篇部](?!\S))[^。]*|[楔引]子|尾[声聲]|序[章言]"
)
_STOPS = tuple("。！？!?”」』…：")


class Line(NamedTuple):
    text: str
    # What ends it: "wrap" if it surely runs on, "end" if it surely does not, else "break".
    end: str = "break"
    title: str = ""  # of the chapter that the book's markup starts here


@dataclass(frozen=True)
class Chapter:
    title: str
    source: str  # as written, with a line feed after each line
    text: str  # without the hard wraps, so that a line is a paragraph
    offsets: Indices = field(repr=False, compare=False)  # where each of `text` is in `source`

    def in_source(self, start: int, end: int) -> tuple[int, int]:
        """The range of `source` that `text[start:end]` comes from."""
        return int(self.offsets[start]), int(self.offsets[end - 1]) + 1


class Book(NamedTuple):
    title: str
    chapters: list[Chapter]


def make_book(title: str, lines: Sequence[Line]) -> Book:
    width, titles = _wrap_width(lines), _titles(lines)
    chapters = []
    for start, stop in pairwise(sorted({0, *titles, len(lines)})):
        own = lines[start:stop]
        runs_on = [_runs_on(line, after, width) for line, after in pairwise(own)]
        chapters.append(_chapter(titles.get(start, title), own, [*runs_on, False]))
    return Book(title, chapters)


def _titles(lines: Sequence[Line]) -> dict[int, str]:
    """By the line that starts the chapter. Headings in a row are a table of contents."""
    filled = [(i, " ".join(line.text.split())) for i, line in enumerate(lines) if line.text.strip()]
    numbered = [
        len(text) <= LONGEST_HEADING and bool(_HEADING.fullmatch(text)) for _, text in filled
    ]
    titles = {}
    for place, (i, text) in enumerate(filled):
        listed = all(numbered[place : place + 2])
        if title := text if numbered[place] and not listed else lines[i].title:
            titles[i if place else 0] = title
    return titles


def _columns(text: str) -> int:
    return 2 * len(text) - len(text.encode("ascii", "ignore"))


def _wrap_width(lines: Sequence[Line]) -> int:
    """The width at which the lines were wrapped, or 0."""
    texts = [line.text.rstrip() for line in lines if not line.text.isascii()]
    widths = Counter(_columns(text) for text in texts if not text.endswith(_STOPS))
    width = max(widths, key=lambda w: (widths[w], w), default=0)
    full = sum(count for w, count in widths.items() if abs(w - width) <= WRAP_SLACK)
    longer = sum(_columns(text) > width + WRAP_SLACK for text in texts)
    return (
        width if width >= NARROWEST_WRAP and full >= max(WRAPPED_SHARE * len(texts), longer) else 0
    )


def _runs_on(line: Line, after: Line, width: int) -> bool:
    if line.end != "break":
        return line.end == "wrap"
    full = width and _columns(line.text.rstrip()) >= width - WRAP_SLACK
    return bool(full and after.text[:1].strip() and not _HEADING.fullmatch(line.text.strip()))


def _chapter(title: str, lines: Sequence[Line], runs_on: list[bool]) -> Chapter:
    pieces, offsets, place, joined = [], [], 0, False
    for line, after, wraps in zip(lines, [*lines[1:], Line("")], runs_on, strict=True):
        first = len(line.text) - len(line.text.lstrip(" \t")) if joined else 0
        body = line.text[first:].rstrip(" \t") if wraps else line.text[first:]
        between_words = (body[-1:] + after.text.lstrip(" \t")[:1]).isascii()
        pieces.append(body + ("\n" if not wraps else " " if body and between_words else ""))
        offsets.append(place + first + np.arange(len(pieces[-1])))
        place, joined = place + len(line.text) + 1, wraps
    source = "".join(line.text + "\n" for line in lines)
    return Chapter(title, source, "".join(pieces), np.concatenate(offsets))
