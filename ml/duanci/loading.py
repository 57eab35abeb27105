"""Find a model by name or path, and make a segmenter of it."""

import os
from collections.abc import Iterable
from functools import cache, partial
from pathlib import Path
from typing import Any

from duanci.dictionary.cedict import Dictionary
from duanci.dictionary.trie import headword_trie
from duanci.errors import DuanciError, require_extra
from duanci.litsea.files import read_boundary_model
from duanci.litsea.languages import find_language, language_code
from duanci.litsea.tables import Tables, build_tables
from duanci.litsea.two_stage import TwoStageModel, read_any_model
from duanci.places import SHIPPED_MODELS, models_folder, runs_folder
from duanci.segmentation import model_folder
from duanci.segmentation.base import TAGGERS, Segmenter
from duanci.segmentation.cnn import CnnSegmenter
from duanci.segmentation.perceptron import BareSegmenter, PerceptronScorer
from duanci.segmentation.segmenter import LatticeSegmenter, Scorer
from duanci.segmentation.tagging import TaggingSegmenter
from duanci.segmentation.user_words import UserWords
from duanci.text.caching import cached_arrays

DEFAULT_MODEL, FAST_MODEL, SENSE_MODEL = "zh", "zh-fast", "zh-senses"
THAI_MODEL = "th"
TREEBANK_MODELS = ("ja", "ko", "en", *TAGGERS)  # litsea files, named for their languages
SHIPPED = {name: SHIPPED_MODELS / name for name in (DEFAULT_MODEL, SENSE_MODEL, THAI_MODEL)} | {
    name: SHIPPED_MODELS / f"{name}.model" for name in (FAST_MODEL, *TREEBANK_MODELS)
}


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


def is_sense_model(folder: Path) -> bool:
    """Ours has vectors; a published one is a sentence-transformers folder."""
    return (folder / model_folder.VECTORS).is_file() or (folder / "modules.json").is_file()


def is_cnn(path: Path) -> bool:
    return path.is_dir() and model_folder.read_settings(path).get("kind") == model_folder.CNN


def count_threads(threads: int | None) -> int:
    if threads is not None and threads < 1:
        raise DuanciError(f"threads is {threads}; give 1 or more")
    return threads or os.cpu_count() or 1


def load_scorer(model: str | Path, threads: int | None = None) -> Scorer:
    path = find_model(model)
    if is_sense_model(path):
        raise DuanciError(
            f"{model}: is a sense model; give it as senses, and name a segmenter here"
        )
    if model in (*TREEBANK_MODELS, THAI_MODEL) or is_cnn(path):
        raise DuanciError(f"{model}: uses no dictionary; name {DEFAULT_MODEL} or {FAST_MODEL} here")
    if model == FAST_MODEL or path.is_file():
        table, unit = cached_arrays(
            "zh", path, lambda: build_tables(read_boundary_model(path), find_language("zh"))
        )
        return PerceptronScorer(Tables(table, float(unit)))
    if model == DEFAULT_MODEL or model_folder.is_quantized(path):
        model_folder.verify(path)
        return model_folder.load_scorer(path, count_threads(threads))
    require_extra("train")
    from duanci.training.checkpoints import load_network  # Only a checkpoint needs torch.

    return load_network(path).scorer()


def _load_bare(path: Path, language: str | None) -> Segmenter:
    if isinstance(model := read_any_model(path), TwoStageModel):
        return TaggingSegmenter(model, find_language(language))
    return BareSegmenter(model, find_language(language))


def _load_cnn(folder: Path) -> Segmenter:
    if model_folder.is_quantized(folder):
        model_folder.verify(folder)
        return CnnSegmenter(model_folder.open_graph(folder))
    require_extra("train")
    from duanci.training.characters.cnn import load_cnn  # Only a checkpoint needs torch.

    return load_cnn(folder).segmenter()


def load(
    model: str | Path = DEFAULT_MODEL,
    *,
    language: str | None = None,
    user_words: Iterable[str] = (),
    dictionary: str | Path | Dictionary | None = None,
    threads: int | None = None,
    lattice: bool = False,
) -> Segmenter:
    """Load a shipped model by name, or a span model or a litsea file by path.

    A litsea file needs its `language`, and gives exactly litsea's tokens. With `lattice`,
    a Chinese one that was trained for it runs as `zh-fast` does.
    `user_words` always stay whole; one with a bar, as in `才|能`, is always cut there.
    `dictionary` is a CC-CEDICT file. `threads` defaults to the number of cores.
    """
    if isinstance(user_words, str):
        raise TypeError("user_words must be a list of words, not one string")
    words, lattice = [*user_words], lattice or model == FAST_MODEL
    if not isinstance(dictionary, Dictionary):
        dictionary = Dictionary(dictionary)
    count_threads(threads)
    segmenter: Segmenter
    path = find_model(model)
    if lattice or not (path.is_file() or model in TREEBANK_MODELS or is_cnn(path)):
        forced = UserWords(words, dictionary) if words else None
        segmenter = LatticeSegmenter(load_scorer(model, threads), headword_trie(dictionary), forced)
    elif words:
        raise DuanciError(
            f"{path}: takes no user words, as it uses no dictionary; use {FAST_MODEL}"
        )
    elif is_cnn(path):
        segmenter = _load_cnn(path)
    else:
        segmenter = _load_bare(path, str(model)[:2] if model in TREEBANK_MODELS else language)
    if language and language_code(language) != segmenter.language:
        raise DuanciError(
            f"{model}: is for {segmenter.language}; for {language}, name another model"
        )
    options: dict[str, Any] = {
        "language": language,
        "user_words": words,
        "threads": threads,
        "lattice": lattice,
    }
    segmenter.reload = partial(load, lasting_name(model), dictionary=dictionary, **options)
    return segmenter


def lasting_name(model: str | Path) -> str | Path:
    """What finds the same model in another process, whatever its current folder."""
    return model if model in SHIPPED else find_model(model).resolve()


@cache
def _default_segmenter() -> Segmenter:
    return load()


def segment(text: str) -> list[str]:
    """Words that join back to `text`, by the default model."""
    return _default_segmenter().segment(text)
