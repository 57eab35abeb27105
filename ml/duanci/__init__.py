"""Find the Chinese word that a reader tapped, and what it means."""

from duanci.books.display import show_lattice, show_words
from duanci.books.reading import read_book
from duanci.errors import DuanciError
from duanci.loading import load, segment
from duanci.segmentation.base import Segmenter
from duanci.senses.reader import Reader
from duanci.senses.words import Meaning, Word
from duanci.text.tokens import Token

__all__ = [
    "DuanciError",
    "Meaning",
    "Reader",
    "Segmenter",
    "Token",
    "Word",
    "load",
    "read_book",
    "segment",
    "show_lattice",
    "show_words",
]
