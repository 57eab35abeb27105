"""The newest CC-CEDICT, litsea's models, and the corpora that the recipes name."""

import logging
import lzma
import tempfile
import tomllib
import zipfile
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from urllib.parse import quote, urlsplit

import pooch

from duanci.dictionary.cedict import Dictionary
from duanci.errors import DuanciError, blaming
from duanci.evaluation.corpora import read_corpus
from duanci.litsea.two_stage import read_any_model
from duanci.places import corpora_folder, models_folder
from duanci.text.prose import read_sentences
from duanci.text.reading import read_lines
from duanci.text.writing import fingerprint, replacing

CEDICT_URL = "https://www.mdbg.net/chinese/export/cedict/cedict_1_0_ts_utf-8_mdbg.txt.gz"
GITHUB = "https://github.com"
CORPORA = Path(__file__).with_name("corpora.toml")

log = logging.getLogger(__name__)


def download_cedict(url: str) -> Path:
    target = models_folder() / "cedict" / f"cedict{Path(urlsplit(url).path).suffix}"
    return _get_checked(url, target, lambda path: Dictionary(path).headwords())


def download_litsea(url: str) -> Path:
    name = Path(urlsplit(url).path).stem
    target = models_folder() / "litsea" / f"{name}-{fingerprint(url)[:6]}.model"
    return _get_checked(url, target, read_any_model)


def _get_checked(url: str, target: Path, check: Callable[[Path], object]) -> Path:
    """The new file must read to its end before it replaces the last."""
    with replacing(target) as new:
        try:
            check(_get(url, new))
        except DuanciError as error:
            raise DuanciError(str(error).replace(str(new), url)) from error
    return target


def download_corpora(github: str, table: Path = CORPORA) -> Path:
    """Files that are there already are kept, so a second run goes on from where the first ended."""
    with tempfile.TemporaryDirectory() as scratch:
        for name, sources in tomllib.loads(table.read_text("utf-8")).items():
            if (target := corpora_folder() / name).exists():
                continue
            log.info("fetching %s", name)
            files = [file for source in sources for file in _files(github, source, Path(scratch))]
            with replacing(target) as new:
                with lzma.open(new, "wt", encoding="utf-8") as output:
                    output.writelines(line + "\n" for line in _lines(name, files))
                read_corpus([new])
    return corpora_folder()


def _lines(name: str, files: list[Path]) -> Iterator[str]:
    """The sources of a table are its columns; those of any other file follow one another."""
    if ".tsv" in name:
        return map("\t".join, zip(*map(read_lines, files), strict=False))
    read = read_lines if ".conllu" in name else read_sentences
    return (line for file in files for line in read(file))


def _files(github: str, source: str, scratch: Path) -> Iterator[Path]:
    """`source` is `OWNER/REPOSITORY COMMIT PATH`. A wildcard needs the whole archive."""
    repository, commit, path = source.split(maxsplit=2)
    if "*" not in path:
        yield _get(
            f"{github}/{repository}/raw/{commit}/{quote(path)}", scratch / commit / Path(path).name
        )
        return
    url, saved = f"{github}/{repository}/archive/{commit}.zip", scratch / f"{commit}.zip"
    with (
        blaming(url, "try again"),
        zipfile.ZipFile(saved if saved.exists() else _get(url, saved)) as archive,
    ):
        members = [m for m in archive.namelist() if fnmatchcase(m, f"*/{path}") and m[-1] != "/"]
        if not members:
            raise DuanciError(f"{url}: has no {path}; correct {CORPORA}")
        yield from (Path(archive.extract(member, scratch)) for member in members)


def _get(url: str, path: Path) -> Path:
    path.parent.mkdir(exist_ok=True)
    with blaming(url, "check the network, or name a mirror with --url"):
        pooch.HTTPDownloader(timeout=60, chunk_size=1 << 16)(url, path, None)
    return path
