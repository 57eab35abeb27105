"""Where models and caches live."""

import os
from pathlib import Path

from platformdirs import user_cache_path

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries the models and the clusters inside the package; a checkout has them outside.
_INSTALLED = (_PACKAGE / "models").is_dir()
SHIPPED_MODELS = (_PACKAGE if _INSTALLED else _PACKAGE.parents[1]) / "models"
SENSE_CLUSTERS = (_PACKAGE if _INSTALLED else _PACKAGE.parent) / "labels/senses/clusters"
PROJECT = Path.cwd() if _INSTALLED else _PACKAGE.parents[1]


def models_folder() -> Path:
    """Where downloads land."""
    return Path(os.environ.get("DUANCI_MODELS") or PROJECT / "models")


def cache_folder() -> Path:
    """Corpora and training runs: all that can be made again."""
    return Path(os.environ.get("DUANCI_CACHE") or user_cache_path("duanci"))


def corpora_folder() -> Path:
    return cache_folder() / "corpora"


def runs_folder() -> Path:
    return cache_folder() / "runs"
