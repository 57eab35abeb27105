"""duanci lookup"""

import json
from argparse import Namespace

from duanci.cli.arguments import Commands, add_command, add_model, add_senses
from duanci.dictionary.pinyin import with_tone_marks
from duanci.errors import DuanciError
from duanci.senses.reader import Reader
from duanci.senses.words import Word


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "lookup", run)
    parser.add_argument("text")
    parser.add_argument(
        "start", nargs="?", type=int, help="the offset of a tap (default: every word)"
    )
    parser.add_argument("end", nargs="?", type=int, help="the end of a selection")
    add_model(parser)
    add_senses(parser)
    parser.add_argument("--format", choices=("text", "jsonl"), default="text")


def run(options: Namespace) -> None:
    """Show the word at a place in a text, and its meanings, the best first."""
    reader = Reader(options.model, options.dictionary, senses=options.senses)
    if options.start is None:
        words = [word for word in reader.annotate(options.text) if word.senses or word.parts]
    else:
        try:
            words = [reader.lookup(options.text, options.start, options.end)]
        except IndexError as error:
            raise DuanciError(f"{error}; count characters from 0") from error
    for word in words:
        print((_as_json if options.format == "jsonl" else _as_text)(word))


def _as_json(word: Word) -> str:
    record = {key: getattr(word, key) for key in ("text", "start", "end", "parts")}
    return json.dumps(record | {"senses": [s._asdict() for s in word.senses]}, ensure_ascii=False)


def _as_text(word: Word) -> str:
    lines = [
        f"  {s.score:4.0%}  {with_tone_marks(s.pinyin)}  {'; '.join(s.glosses)}"
        for s in word.senses
    ]
    return "\n".join(
        [word.text, *(lines or [f"  not in the dictionary: {' '.join(word.parts or [word.text])}"])]
    )
