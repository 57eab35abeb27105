"""Pull sentences out of plain text, subtitles, wiki extracts and JSON."""

import html
import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from duanci.errors import blaming
from duanci.text.reading import read_lines
from duanci.text.windows import split_sentences

# HTML or wiki tags and subtitle styles, then the fields before the text of an ASS subtitle.
_MARKUP = re.compile(r"</?[a-zA-Z][^<>]*>|\{\\[^{}]*\}|^Dialogue:(?:[^,]*,){9}")
_BREAK = re.compile(r"[\t\r\n]|\\N")


def read_sentences(path: Path, lines: Iterable[str] | None = None) -> Iterator[str]:
    """`lines` are the file's, if they have been read already."""
    for passage in _passages(path, read_lines(path) if lines is None else lines):
        for line in _BREAK.split(html.unescape(_MARKUP.sub("", passage))):
            yield from split_sentences(line)


def _passages(path: Path, lines: Iterable[str]) -> Iterator[str]:
    suffixes = {suffix.lower() for suffix in path.suffixes}
    if ".json" in suffixes:
        with blaming(path, "correct it, or name it .jsonl if each line is a record"):
            yield from _strings(json.loads("\n".join(lines)))
        return
    for number, line in enumerate(lines, 1):
        if line.startswith('{"') or (".jsonl" in suffixes and line.strip()):
            with blaming(f"{path}:{number}", "correct this JSON record"):
                yield from _strings(json.loads(line))
        else:
            yield line


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
