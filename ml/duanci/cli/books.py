"""duanci annotate and duanci vocab"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from tqdm import tqdm

from duanci.books.book import Book
from duanci.books.page import write_page
from duanci.books.reading import Passage, read_book, read_passages
from duanci.books.vocabulary import Vocabulary, write_anki, write_csv
from duanci.cli.arguments import Commands, add_command, add_model, add_senses, positive
from duanci.dictionary.cedict import Dictionary
from duanci.errors import DuanciError
from duanci.loading import load
from duanci.senses.reader import Reader, default_senses
from duanci.text.word_lists import read_word_list
from duanci.text.writing import replacing_text


def add_commands(commands: Commands) -> None:
    _add_book(add_command(commands, "annotate", annotate), "FILE.html")
    _add_book(parser := add_command(commands, "vocab", vocab), "FILE.csv")
    parser.add_argument(
        "--known", type=Path, action="append", default=[], help="words to leave out"
    )
    parser.add_argument("--anki", type=Path, metavar="FILE.txt", help="also write cards for Anki")
    parser.add_argument("--names", type=Path, metavar="FILE.txt", help="also list recurring names")


def _add_book(parser: ArgumentParser, output: str) -> None:
    parser.add_argument("book", type=Path, help="EPUB, HTML or text")
    parser.add_argument("--output", "-o", type=Path, required=True, metavar=output)
    add_model(parser)
    add_senses(parser)
    parser.add_argument("--user-words", type=Path, metavar="FILE", help="words to keep whole")
    parser.add_argument("--threads", type=positive, help="default: all cores")


def annotate(options: Namespace) -> None:
    """Write a page on which a tap on a word of the book shows its meaning."""
    _check_outputs([options.book, options.user_words, options.dictionary], [options.output])
    with replacing_text(options.output) as file:
        book, reader = read_book(options.book), _reader(options)
        write_page(book, _with_progress(book, reader), reader, file)
    print(f"wrote {options.output}")


def vocab(options: Namespace) -> None:
    """List each word and sense that a book uses, the commonest first."""
    outputs = [options.output, options.anki, options.names]
    _check_outputs([options.book, options.user_words, options.dictionary, *options.known], outputs)
    with ExitStack() as stack:
        table, cards, names = (
            path and stack.enter_context(replacing_text(path)) for path in outputs
        )
        known = {word for path in options.known for word in read_word_list(path)}
        book = read_book(options.book)
        found = Vocabulary(book, _with_progress(book, _reader(options)), known)
        write_csv(found.rows, table)
        if cards:
            write_anki(found.rows, cards)
        if names:
            names.writelines(name + "\n" for name in found.names)
    print(f"wrote {len(found.rows):,} rows to {options.output}")
    if options.known:
        share = found.known_uses / max(found.uses, 1)
        print(f"your {len(known):,} known words cover {share:.1%} of the book's {found.uses:,}")


def _reader(options: Namespace) -> Reader:
    dictionary = Dictionary(options.dictionary)
    words = read_word_list(options.user_words) if options.user_words else ()
    segmenter = load(
        options.model, user_words=words, dictionary=dictionary, threads=options.threads
    )
    return Reader(
        segmenter, dictionary, options.threads, options.senses or default_senses(options.model)
    )


def _with_progress(book: Book, reader: Reader) -> Iterator[Passage]:
    total = sum(len(chapter.text) for chapter in book.chapters)
    with tqdm(desc="reading", total=total, unit=" characters", unit_scale=True, delay=2) as bar:
        for passage in read_passages(book, reader):
            yield passage
            bar.update(len(passage.text))


def _check_outputs(inputs: list[Path | None], outputs: list[Path | None]) -> None:
    taken = {path.resolve() for path in inputs if path}
    for path in filter(None, outputs):
        if path.resolve() in taken or path.is_dir():
            raise DuanciError(f"{path}: is an input, another output or a folder; give another name")
        taken.add(path.resolve())
