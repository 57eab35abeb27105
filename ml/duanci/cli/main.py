"""Parse the command line, and turn a fault into one line and a non-zero exit."""

import argparse
import io
import logging
import os
import signal
import sys
from collections.abc import Sequence
from importlib.metadata import version

from duanci.cli import books, download, evaluate, export, label, litsea, lookup, segment, train
from duanci.errors import DuanciError


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser("duanci", description="Find the words of Chinese text.")
    parser.add_argument("--version", action="version", version=version("duanci"))
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in (segment, lookup, books, evaluate, label, train, litsea, download, export):
        module.add_commands(commands)
    options = parser.parse_args(arguments)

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
