"""Parse the command line, and turn a fault into one line and a non-zero exit."""

import argparse
import io
import logging
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.metadata import version

from duanci.errors import DuanciError

# Each command's module, which is imported only for that command, and its line of help.
COMMANDS = {
    "segment": ("segment", "Cut text into words."),
    "lookup": ("lookup", "Show a word's meanings in its sentence."),
    "annotate": ("books", "Make a reading page of a book."),
    "vocab": ("books", "List a book's vocabulary."),
    "evaluate": ("evaluate", "Score a model on gold data."),
    "label": ("label", "Write labelling tasks, and import their answers."),
    "train": ("train", "Train a model from a recipe."),
    "litsea": ("litsea", "Work with litsea's feature and model files."),
    "download": ("download", "Check the shipped models, or fetch something."),
    "export": ("export", "Make Core ML packages, or an int8 folder."),
    "bundle": ("export", "Write all that the iOS app loads."),
}


def _parse(arguments: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser("duanci", description="Find words, and what they mean.")
    parser.add_argument("--version", action="version", version=version("duanci"))
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    if arguments and arguments[0] in COMMANDS:
        import_module(f"duanci.cli.{COMMANDS[arguments[0]][0]}").add_commands(commands)
    else:
        for name, (_, about) in COMMANDS.items():
            commands.add_parser(name, help=about)
    return parser.parse_args(arguments)


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parse(sys.argv[1:] if arguments is None else arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")
    log = logging.getLogger("duanci")
    log.handlers, log.propagate = [logging.StreamHandler()], False
    log.setLevel(logging.INFO)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that a kill cleans up too.
    try:
        options.run(options)
        sys.stdout.flush()
    except BrokenPipeError:  # The reader, such as `head`, has had enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + signal.SIGPIPE
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except DuanciError as error:
        log.error("duanci: %s", error)
        return 1
    except OSError as error:
        log.error("duanci: %s; check the path, its permissions and the free space", error)
        return 1
    return 0
