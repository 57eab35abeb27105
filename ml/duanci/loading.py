"""Find a model by name or path, and make a segmenter of it."""

import os
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from duanci.dictionary.cedict import Dictionary
from duanci.dictionary.trie import headword_trie
from duanci.errors import DuanciError, require_extra
from duanci.litsea.files import read_boundary_model
from duanci.litsea.languages import find_language
from duanci.litsea.tables import Tables, build_tables
from duanci.places import SHIPPED_MODELS, models_folder, runs_folder
from duanci.segmentation import model_folder
from duanci.segmentation.base import Segmenter
from duanci.segmentation.perceptron import BareSegmenter, PerceptronScorer
from duanci.segmentation.segmenter import LatticeSegmenter, Scorer
from duanci.segmentation.user_words import UserWords

DEFAULT_MODEL, FAST_MODEL = "zh", "zh-fast"
SHIPPED = {DEFAULT_MODEL: SHIPPED_MODELS / "zh", FAST_MODEL: SHIPPED_MODELS / "zh-fast.model"}
MOST_DEFAULT_THREADS = 8


def find_model(model: str | Path) -> Path:
    """A shipped name, a folder or a litsea file, a path under models/, or a trained recipe."""
    if isinstance(model, str) and model in SHIPPED:
        return SHIPPED[model]
    path = Path(model).expanduser()
    relative = Path(*path.parts[1:]) if path.parts[:1] == ("models",) else path
    for place in (
        path,
        models_folder() / relative,
        SHIPPED_MODELS / relative,
        runs_folder() / path,
    ):
        for candidate in (place, place / "final", place / "final.model"):
            if candidate.is_file() or (candidate / "config.json").is_file():
                return candidate
    raise DuanciError(
        f"{model}: not a model; name one of {', '.join(SHIPPED)}, a litsea file, "
        "or a folder with a config.json from duanci download or duanci train"
    )


def load_scorer(model: str | Path, threads: int | None = None) -> Scorer:
    path = find_model(model)
    if model == FAST_MODEL:
        return PerceptronScorer(_load_tables(path, "zh"))
    if model == DEFAULT_MODEL or model_folder.is_quantized(path):
        model_folder.verify(path)
        return model_folder.load_scorer(
            path, threads or min(os.cpu_count() or 1, MOST_DEFAULT_THREADS)
        )
    require_extra("train")
    from duanci.training.checkpoints import load_network  # Only a checkpoint needs torch.

    return load_network(path).scorer()


def _load_tables(path: Path, language: str | None) -> Tables:
    return build_tables(language=find_language(language), model=read_boundary_model(path))


def load(
    model: str | Path = DEFAULT_MODEL,
    *,
    language: str | None = None,
    user_words: Iterable[str] = (),
    dictionary: str | Path | Dictionary | None = None,
    threads: int | None = None,
) -> Segmenter:
    """Load a shipped model by name, or a span model or a litsea file by path.

    A litsea file needs its `language`, and gives exactly litsea's tokens.
    `user_words` always stay whole; one with a bar, as in `才|能`, is always cut there.
    `dictionary` is a CC-CEDICT file. `threads` defaults to the number of cores, up to 8.
    """
    if threads is not None and threads < 1:
        raise DuanciError(f"threads is {threads}; give 1 or more")
    if model != FAST_MODEL and (path := find_model(model)).is_file():
        if user_words:
            raise DuanciError(f"{path}: a litsea file takes no user words; use {FAST_MODEL}")
        return BareSegmenter(_load_tables(path, language))
    if language and find_language(language).code != "zh":
        raise DuanciError(f"{model}: is for Chinese; for {language}, name a litsea file")
    scorer = load_scorer(model, threads)
    if not isinstance(dictionary, Dictionary):
        dictionary = Dictionary(dictionary)
    forced = UserWords(user_words, dictionary) if user_words else None
    return LatticeSegmenter(scorer, headword_trie(dictionary), forced)


@cache
def _default_segmenter() -> Segmenter:
    return load()


def segment(text: str) -> list[str]:
    """Words that join back to `text`, by the default model."""
    return _default_segmenter().segment(text)
