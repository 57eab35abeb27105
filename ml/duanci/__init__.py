"""Find the word that a reader tapped, and what it means."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from duanci.books.display import show_lattice as show_lattice
    from duanci.books.display import show_words as show_words
    from duanci.books.reading import read_book as read_book
    from duanci.errors import DuanciError as DuanciError
    from duanci.loading import load as load
    from duanci.loading import segment as segment
    from duanci.segmentation.base import Segmenter as Segmenter
    from duanci.senses.reader import Reader as Reader
    from duanci.senses.words import Meaning as Meaning
    from duanci.senses.words import Word as Word
    from duanci.text.tokens import Token as Token

# Each is imported when it is first used, since Numba alone takes a third of a second.
_MODULES = {
    "DuanciError": "errors",
    "Meaning": "senses.words",
    "Reader": "senses.reader",
    "Segmenter": "segmentation.base",
    "Token": "text.tokens",
    "Word": "senses.words",
    "load": "loading",
    "read_book": "books.reading",
    "segment": "loading",
    "show_lattice": "books.display",
    "show_words": "books.display",
}
__all__ = [*_MODULES]


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'duanci' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"duanci.{_MODULES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return sorted({*globals(), *_MODULES})
