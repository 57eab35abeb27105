"""Read segmented text: CoNLL-U, ICWB2, plain words, and our labels."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

from duanci.books.book import make_book
from duanci.books.epub import MOST_TEXT_BYTES
from duanci.books.reading import HTML_SUFFIXES, read_book_lines
from duanci.errors import DuanciError
from duanci.evaluation import contexts
from duanci.evaluation.labels import LostSentenceError, parse_label
from duanci.evaluation.sentences import Sentence, sentence_hash
from duanci.evaluation.treebanks import CONLLU_ROW, read_conllu, read_words
from duanci.text.prose import read_sentences
from duanci.text.reading import read_lines

SPACED = ("ko", "en", "th")


def list_files(paths: Iterable[Path]) -> list[Path]:
    """Each file, and each file that is not hidden under each folder."""
    files = []
    for path in paths:
        found = [path] if path.is_file() else sorted(path.rglob("*"))
        found = [
            f for f in found if f.is_file() and (f == path or not _hidden(f.relative_to(path)))
        ]
        if not found:
            raise DuanciError(f"{path}: no such file, or an empty folder; check the path")
        files += found
    return files


def _hidden(path: Path) -> bool:
    return any(part.startswith(".") for part in path.parts)


def index_sentences(paths: Iterable[Path]) -> dict[str, str]:
    """The sentences of raw text files, by the hash that labels point to.

    A label may point to a line of a hard-wrapped book, as well as to a whole sentence of it.
    """
    files = list_files(paths)
    lines = (read_sentences(f) for f in files if f.suffix.lower() in {".txt", *HTML_SUFFIXES})
    return {sentence_hash(text): text for text in chain(*map(read_texts, files), *lines)}


def list_texts(paths: Iterable[Path]) -> list[str]:
    """Each distinct sentence of some files and folders."""
    return [*dict.fromkeys(text for file in list_files(paths) for text in read_texts(file))]


def read_texts(path: Path) -> Iterable[str]:
    """The sentences of a book, a raw text file or a treebank, or those written in sense labels."""
    suffix = path.suffix.lower()
    if ".conllu" in path.name.lower():
        return (sentence.text for sentence in read_corpus([path]))
    if suffix == contexts.SUFFIX:
        return (context.text for context in contexts.read_contexts(path, {}, lost=[]))
    if suffix in {".epub", *HTML_SUFFIXES} or (
        suffix == ".txt" and path.stat().st_size < MOST_TEXT_BYTES
    ):
        chapters = make_book(*read_book_lines(path)).chapters
        return read_sentences(path, (line for c in chapters for line in c.text.split("\n")))
    return read_sentences(path)


def read_corpus(
    paths: Sequence[Path],
    public: dict[str, str] | None = None,
    lost: list[str] | None = None,
    language: str = "zh",
) -> list[Sentence]:
    """`public`, from `index_sentences`, holds the text that labels point to.

    A label whose text is not there is an error, unless `lost` is given to collect its place.
    In a language that is written with spaces, each is a word of its own.
    """
    sentences: list[Sentence] = []
    for path in list_files(paths):
        lines = list(read_lines(path))
        suffixes = [suffix.lower() for suffix in path.suffixes]
        if ".labels" in suffixes:
            found = list(_read_labels(path, lines, public or {}, lost))
        elif ".conllu" in suffixes or any(map(CONLLU_ROW.fullmatch, lines[:50])):
            found = list(read_conllu(path, lines, language in SPACED))
        else:
            found = read_words(path, lines, tabs=".tsv" in suffixes, bars=language == "th")
        if not found and not lost:
            raise DuanciError(
                f"{path}: has no sentences; give words separated by spaces, or CoNLL-U"
            )
        sentences += found
    return sentences


def _read_labels(
    path: Path, lines: list[str], public: dict[str, str], lost: list[str] | None
) -> Iterator[Sentence]:
    for number, line in enumerate(lines, 1):
        if not line.strip() or line.startswith("#"):
            continue
        try:
            yield parse_label(line, public, f"{path}:{number}")
        except LostSentenceError:
            if lost is None:
                raise
            lost.append(f"{path}:{number}")
