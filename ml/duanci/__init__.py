"""Find the Chinese word that a reader tapped, and what it means."""

from duanci.errors import DuanciError
from duanci.loading import load, segment
from duanci.segmentation.base import Segmenter
from duanci.senses.reader import Meaning, Reader, Word
from duanci.text.tokens import Token

__all__ = ["DuanciError", "Meaning", "Reader", "Segmenter", "Token", "Word", "load", "segment"]
