"""duanci download"""

from argparse import Namespace
from pathlib import Path

from duanci.cli.arguments import Commands, add_command
from duanci.dictionary.cedict import Dictionary
from duanci.errors import DuanciError
from duanci.loading import SHIPPED_NAMES, find_model
from duanci.segmentation import model_folder

KINDS = "published (or one checkpoint's name), OWNER/ENCODER, cedict, or corpora"


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "download", run)
    parser.add_argument("names", nargs="*", metavar="NAME", help=KINDS)
    parser.add_argument("--url", help="a mirror: of the file for cedict, of GitHub for corpora")


def run(options: Namespace) -> None:
    """Check the shipped models and the dictionary, or fetch something by name."""
    for name in options.names or [*SHIPPED_NAMES, None]:
        for path in _check(name) if name in (*SHIPPED_NAMES, None) else _fetch(name, options.url):
            print(f"ready: {path}")


def _check(name: str | None) -> list[Path]:
    if name:
        model_folder.verify(find_model(name))
        return [find_model(name)]
    Dictionary().headwords()
    return [Dictionary().path]


def _fetch(name: str, url: str | None) -> list[Path]:
    from duanci.downloads import hub, public_data

    if name == "cedict":
        return [public_data.download_cedict(url or public_data.CEDICT_URL)]
    if name == "corpora":
        return [public_data.download_corpora(url or public_data.GITHUB)]
    if name == "published":
        return [hub.download_published(checkpoint) for checkpoint in hub.PUBLISHED]
    if (checkpoint := name.replace("_", "-")) in hub.PUBLISHED:
        return [hub.download_published(checkpoint)]
    if name.count("/") == 1:
        return [hub.download_encoder(name)]
    raise DuanciError(f"{name}: nothing has that name; give {KINDS}")
