"""Find the Chinese word that a reader tapped."""

from duanci.errors import DuanciError
from duanci.loading import load, segment
from duanci.segmentation.segmenter import Segmenter
from duanci.text.tokens import Token

__all__ = ["DuanciError", "Segmenter", "Token", "load", "segment"]
