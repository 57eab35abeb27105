"""duanci download"""

import re
from argparse import Namespace
from pathlib import Path

from duanci.cli.arguments import Commands, add_command
from duanci.dictionary.cedict import Dictionary
from duanci.errors import DuanciError
from duanci.litsea.two_stage import read_any_model
from duanci.loading import SHIPPED
from duanci.segmentation import model_folder

KINDS = "published or one of them, OWNER/ENCODER, litsea:MODEL@TAG, a URL, cedict or corpora"


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "download", run)
    parser.add_argument("names", nargs="*", metavar="NAME", help=KINDS)
    parser.add_argument("--url", help="a mirror: of the file for cedict, else of GitHub")


def run(options: Namespace) -> None:
    """Check the shipped models and the dictionary, or fetch something by name."""
    if not options.names:
        for path in SHIPPED.values():
            (read_any_model if path.suffix == ".model" else model_folder.verify)(path)
        Dictionary().headwords()
        print(*(f"ready: {path}" for path in (*SHIPPED.values(), Dictionary().path)), sep="\n")
    for name in options.names:
        for path in _fetch(name, options.url):
            print(f"ready: {path}")


def _fetch(name: str, url: str | None) -> list[Path]:
    from duanci.downloads import hub, public_data

    if name == "cedict":
        return [public_data.download_cedict(url or public_data.CEDICT_URL)]
    if name == "corpora":
        return [public_data.download_corpora(url or public_data.GITHUB)]
    if release := re.fullmatch(r"litsea:([\w-]+)@([\w.-]+)", name):
        name = (
            f"{url or public_data.GITHUB}/mosuka/litsea/raw/{release[2]}/models/{release[1]}.model"
        )
    if re.match("https?://", name):
        return [public_data.download_litsea(name)]
    if name == "published":
        return [hub.download_published(checkpoint) for checkpoint in hub.PUBLISHED]
    if (checkpoint := name.replace("_", "-")) in hub.PUBLISHED:
        return [hub.download_published(checkpoint)]
    if name.count("/") == 1:
        return [hub.download_encoder(name)]
    raise DuanciError(f"{name}: nothing has that name; give {KINDS}")
