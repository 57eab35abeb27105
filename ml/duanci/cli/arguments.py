"""Arguments that several commands share."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace, _SubParsersAction
from collections.abc import Callable
from pathlib import Path
from typing import TypeAlias

from duanci.loading import DEFAULT_MODEL, SENSE_MODEL
from duanci.senses.reader import BY_FREQUENCY

Commands: TypeAlias = "_SubParsersAction[ArgumentParser]"


def add_command(commands: Commands, name: str, run: Callable[[Namespace], None]) -> ArgumentParser:
    """The docstring of `run` is the help."""
    parser = commands.add_parser(name, help=run.__doc__, description=run.__doc__)
    parser.set_defaults(run=run)
    return parser


def add_model(parser: ArgumentParser, default: str | None = DEFAULT_MODEL) -> None:
    about = f"a shipped name or a folder (default: {DEFAULT_MODEL})"
    parser.add_argument("--model", "--model-dir", default=default, help=about)
    add_dictionary(parser)


def add_senses(parser: ArgumentParser, default: str | None = None) -> None:
    about = f"a sense model, or {BY_FREQUENCY} for none (default: {SENSE_MODEL})"
    parser.add_argument("--senses", default=default, help=about)


def add_language(parser: ArgumentParser) -> None:
    parser.add_argument("--language", "-l", help="of a litsea file: zh, ja, ko or en")


def add_lattice(parser: ArgumentParser) -> None:
    parser.add_argument("--lattice", action="store_true", help="run a litsea file as zh-fast runs")


def add_dictionary(parser: ArgumentParser) -> None:
    parser.add_argument("--dictionary", type=Path, help="a CC-CEDICT file: plain, .gz or .zip")


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError("give a whole number of 1 or more")
    return int(text)
