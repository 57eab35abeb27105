"""duanci segment"""

import io
import json
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator
from queue import Queue
from threading import Thread
from typing import Any

from duanci.cli.arguments import (
    Commands,
    add_command,
    add_language,
    add_lattice,
    add_model,
    positive,
)
from duanci.loading import load
from duanci.text.reading import read_lines, stream_lines
from duanci.text.tokens import to_tokens
from duanci.text.word_lists import read_word_list

WAITING_LINES = 1024
BATCH_CHARACTERS = 1 << 15


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "segment", run)
    parser.add_argument("files", nargs="*", metavar="FILE", help="default, or -: standard input")
    add_model(parser)
    add_language(parser)
    add_lattice(parser)
    parser.add_argument("--pos", action="store_true", help="add parts of speech, as word/TAG")
    parser.add_argument("--format", choices=("text", "jsonl"), default="text")
    parser.add_argument("--user-words", metavar="FILE", help="one a line; 才|能 forces a split")
    parser.add_argument("--encoding", help="of the input (default: detected)")
    parser.add_argument("--threads", type=positive)


def run(options: Namespace) -> None:
    """Write a line of words for each line of text."""
    segmenter = load(
        options.model,
        language=options.language,
        lattice=options.lattice,
        user_words=read_word_list(options.user_words) if options.user_words else (),
        dictionary=options.dictionary,
        threads=options.threads,
    )
    cut: Callable[[list[str]], list[list[Any]]] = (
        segmenter.tag_batch if options.pos else segmenter.segment_batch
    )
    cut([])  # A model with no tagger says so before any input is read.
    if options.format == "jsonl":
        show: Callable[[list[Any]], str] = _tags_as_json if options.pos else _as_json
    else:
        show = _tags_as_text if options.pos else _as_text
    for lines in _as_they_come(_read(options.files or ["-"], options.encoding)):
        sys.stdout.buffer.write("".join(show(words) + "\n" for words in cut(lines)).encode())
        sys.stdout.buffer.flush()


def _as_text(words: list[str]) -> str:
    return " ".join(word for word in words if not word.isspace())


def _tags_as_text(pairs: list[tuple[str, str]]) -> str:
    return " ".join(f"{word}/{tag}" for word, tag in pairs if not word.isspace())


def _as_json(words: list[str], **more: list[str]) -> str:
    offsets = [[token.start, token.end] for token in to_tokens(words)]
    record = {"text": "".join(words), "words": words, "offsets": offsets, **more}
    return json.dumps(record, ensure_ascii=False)


def _tags_as_json(pairs: list[tuple[str, str]]) -> str:
    return _as_json([word for word, _ in pairs], pos=[tag for _, tag in pairs])


def _read(files: list[str], encoding: str | None) -> Iterator[str]:
    for file in files:
        if file == "-":
            yield from stream_lines(io.FileIO(0, closefd=False), "standard input", encoding)
        else:
            yield from read_lines(file, encoding)


def _as_they_come(lines: Iterator[str]) -> Iterator[list[str]]:
    """Batches of the lines that have arrived: large for a file, and prompt for a slow pipe."""
    waiting: Queue[str | Exception] = Queue(WAITING_LINES)

    def read() -> None:
        try:
            for line in lines:
                waiting.put(line)
            waiting.put(EOFError())
        except Exception as error:
            waiting.put(error)

    Thread(target=read, daemon=True).start()
    batch, size = [], 0
    while isinstance(item := waiting.get(), str):
        batch.append(item)
        size += len(item) + 1
        if waiting.empty() or size > BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    yield batch
    if not isinstance(item, EOFError):
        raise item
