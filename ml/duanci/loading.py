"""Find a model by name or path, and make a segmenter of it."""

import os
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from duanci.dictionary.cedict import Dictionary
from duanci.dictionary.trie import headword_trie
from duanci.errors import DuanciError
from duanci.places import SHIPPED_MODELS, models_folder, runs_folder
from duanci.segmentation import model_folder
from duanci.segmentation.segmenter import Scorer, Segmenter
from duanci.segmentation.user_words import UserWords

DEFAULT_MODEL = "zh"
SHIPPED_NAMES = (DEFAULT_MODEL,)
MOST_DEFAULT_THREADS = 8


def find_model(model: str | Path) -> Path:
    """A shipped name, a folder, a path under models/, or a recipe that has been trained."""
    if model in SHIPPED_NAMES:
        return SHIPPED_MODELS / model
    path = Path(model).expanduser()
    relative = Path(*path.parts[1:]) if path.parts[:1] == ("models",) else path
    for folder in (
        path,
        models_folder() / relative,
        SHIPPED_MODELS / relative,
        runs_folder() / path,
    ):
        for candidate in (folder, folder / "final"):
            if (candidate / "config.json").is_file():
                return candidate
    raise DuanciError(
        f"{model}: not a model; name one of {', '.join(SHIPPED_NAMES)}, "
        "or a folder with a config.json from duanci download or duanci train"
    )


def load_scorer(model: str | Path, threads: int | None = None) -> Scorer:
    if threads is None:
        threads = min(os.cpu_count() or 1, MOST_DEFAULT_THREADS)
    if threads < 1:
        raise DuanciError(f"threads is {threads}; give 1 or more")
    folder = find_model(model)
    if model in SHIPPED_NAMES or model_folder.is_quantized(folder):
        model_folder.verify(folder)
        return model_folder.load_scorer(folder, threads)
    from duanci.training.checkpoints import load_network  # Only a checkpoint needs torch.

    return load_network(folder).scorer()


def load(
    model: str | Path = DEFAULT_MODEL,
    *,
    user_words: Iterable[str] = (),
    dictionary: str | Path | Dictionary | None = None,
    threads: int | None = None,
) -> Segmenter:
    """Load a shipped model by name, or any span model by path.

    `user_words` always stay whole; one with a bar, as in `才|能`, is always cut there.
    `dictionary` is a CC-CEDICT file. `threads` defaults to the number of cores, up to 8.
    """
    scorer = load_scorer(model, threads)
    if not isinstance(dictionary, Dictionary):
        dictionary = Dictionary(dictionary)
    forced = UserWords(user_words, dictionary) if user_words else None
    return Segmenter(scorer, headword_trie(dictionary), forced)


@cache
def _default_segmenter() -> Segmenter:
    return load()


def segment(text: str) -> list[str]:
    """Words that join back to `text`, by the default model."""
    return _default_segmenter().segment(text)
