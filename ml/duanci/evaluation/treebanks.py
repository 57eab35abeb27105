"""Parse CoNLL-U, and lines of words."""

import re
from collections.abc import Iterator
from pathlib import Path

from duanci.errors import DuanciError
from duanci.evaluation.sentences import Sentence
from duanci.litsea.two_stage import TAGS

CONLLU_ROW = re.compile(r"(?:\d+(?:[-.]\d+)?)(?:\t[^\t]*){9}")
_TAG = re.compile(rf"""/(?:{"|".join(TAGS)})(?=$|[,;" ])""", re.IGNORECASE)


def read_conllu(path: Path, lines: list[str], spaced: bool) -> Iterator[Sentence]:
    tagged: list[tuple[str, str]] = []
    gap, joined_until, gap_after_range = False, 0, False
    for number, line in enumerate([*map(str.strip, lines), ""], 1):
        if line.startswith("#"):
            continue
        if line and not CONLLU_ROW.fullmatch(line):
            raise DuanciError(f"{path}:{number}: not CoNLL-U; give 10 columns separated by tabs")
        fields = line.split("\t")
        first, _, last = fields[0].partition("-")
        # Ids start again in each sentence, so stray or missing blank lines change nothing.
        if tagged and (first == "1" or number > len(lines)):
            yield _sentence(tagged)
            tagged, gap, joined_until = [], False, 0
        has_gap = "spaceafter=no" not in fields[-1].lower()
        if last:  # A multiword token, such as don't, has no spaces inside.
            joined_until, gap_after_range = int(last), has_gap
        elif first.isdigit():  # Not an empty node.
            for word in fields[1].split():
                tagged += [(" ", "X")] * (gap and spaced) + [(word, fields[3].upper())]
                gap = True
            place = int(first)
            gap = has_gap if place > joined_until else gap_after_range and place == joined_until


def read_words(path: Path, lines: list[str], tabs: bool, bars: bool) -> list[Sentence]:
    """Words between spaces; or, with each real space a word too, between tabs or bars.

    They are litsea's `word/TAG` if most of them end that way.
    """
    separator = "\t" if tabs else "|" if bars and any("|" in line for line in lines) else None
    lines = lines if tabs else [line.strip() for line in lines]
    rows = [[*filter(None, line.split(separator))] for line in lines if line.strip()]
    sample = [word for row in rows[:50] for word in row if word.strip()]
    if 2 * sum(bool(_TAG.search(word)) for word in sample) <= len(sample):
        return [Sentence(row) for row in rows]
    for number, line in enumerate(lines, 1):
        ends = [
            tag.end() == len(word) for word in line.split(separator) for tag in _TAG.finditer(word)
        ]
        if line.strip() and not (ends and all(ends)):
            raise DuanciError(
                f"{path}:{number}: not tagged words; give word/TAG, with only "
                f"{'tabs' if tabs else 'spaces'} between, no quotes and no title"
            )
    parts = ([word.rpartition("/") for word in row] for row in rows)
    return [
        _sentence([(w, t.upper()) if w else (slash + t, "X") for w, slash, t in row])
        for row in parts
    ]


def _sentence(tagged: list[tuple[str, str]]) -> Sentence:
    tags = [tag if tag in TAGS else "X" for _, tag in tagged]
    names = frozenset(i for i, tag in enumerate(tags) if tag == "PROPN")
    return Sentence([word for word, _ in tagged], names, tags=tags)
