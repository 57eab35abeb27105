"""Train a perceptron, try each number of epochs and of weights on dev, and keep the best."""

import json
import logging
import sys
import timeit
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure
from tqdm import trange

from duanci.dictionary.trie import Trie, headword_trie
from duanci.errors import DuanciError
from duanci.evaluation.metrics import judge
from duanci.litsea.examples import Rows
from duanci.litsea.features import NAMES, templates_of
from duanci.litsea.files import BoundaryModel, ClassModel, read_collapsed
from duanci.litsea.languages import Language, find_language
from duanci.litsea.learning import Perceptron
from duanci.litsea.tables import build_tables
from duanci.litsea.two_stage import TwoStageModel
from duanci.loading import find_model
from duanci.segmentation.base import Segmenter
from duanci.segmentation.perceptron import BareSegmenter, PerceptronScorer
from duanci.segmentation.segmenter import LatticeSegmenter
from duanci.segmentation.tagging import TaggingSegmenter
from duanci.text.writing import refuse_to_replace, replacing, write_new
from duanci.training.lattice_learning import LATTICE_RATES, LatticePerceptron
from duanci.training.perceptron_data import read_data
from duanci.training.recipe import PerceptronRecipe
from duanci.training.tag_learning import TagLearner

log = logging.getLogger(__name__)


def train_perceptron(recipe: PerceptronRecipe, folder: Path) -> Path:
    """Write `final.model` and `perceptron.txt`; with dev sets, `sweep.jsonl` and `sweep.png`."""
    refuse_to_replace(*(folder / name for name in ("final.model", "perceptron.txt", "sweep.jsonl")))
    language = find_language(recipe.language)
    dictionary = recipe.read_dictionary()
    sources, sentences, dev = read_data(recipe, language, dictionary)
    chinese, trie = language.code == "zh", headword_trie(dictionary) if recipe.lattice else None
    headwords = dictionary.headwords() if chinese else set()
    tagging = TagLearner(sentences, language, recipe).model() if recipe.features else None
    trials, best, best_f1 = [], None, -1.0
    for epochs, boundary in _candidates(recipe, language, sources, trie):
        model = tagging._replace(boundary=boundary) if tagging else boundary
        trial: dict[str, Any] = {
            "epochs": epochs,
            "weights": len(boundary.weights),
            "bytes": len(model.text().encode()),
        }
        if dev:
            segmenter = _segmenter(model, language, trie)
            trial["dev"] = [judge(segmenter, gold, headwords).figures() for gold in dev]
            text = "\n".join(sentence.text for gold in dev for sentence in gold)
            trial["speed"] = round(
                len(text) / min(timeit.repeat(partial(segmenter.boundaries, text), number=1))
            )
        log.info("%s", json.dumps(trial))
        trials.append(trial)
        f1 = trial["dev"][0]["word_f1"] if dev else 0
        if trial["bytes"] <= recipe.most_bytes and f1 > best_f1:
            best, best_f1 = model, f1
    if best is None:
        raise DuanciError(f"{recipe.path}: no model fits in most_bytes; keep fewer weights")
    if dev:
        write_new(folder / "sweep.jsonl", (json.dumps(trial) + "\n" for trial in trials))
        _plot(trials, folder / "sweep.png")
    if isinstance(best, BoundaryModel) and not best.bias:  # A multi-class file has none.
        halves = {
            (k, c): w / sign for k, w in best.weights.items() for c, sign in (("B", 2), ("O", -2))
        }
        write_new(folder / "perceptron.txt", [ClassModel(["B", "O"], halves).text()])
    write_new(folder / "final.model", [best.text()])
    return folder / "final.model"


def _segmenter(
    model: BoundaryModel | TwoStageModel, language: Language, trie: Trie | None
) -> Segmenter:
    if isinstance(model, TwoStageModel):
        return TaggingSegmenter(model, language)
    if trie:
        return LatticeSegmenter(PerceptronScorer(build_tables(model, language)), trie)
    return BareSegmenter(model, language)


def _candidates(
    recipe: PerceptronRecipe, language: Language, sources: list[Iterable[Rows]], trie: Trie | None
) -> Iterator[tuple[int, BoundaryModel]]:
    def start(base: BoundaryModel, closed: bool) -> Perceptron:
        rates = recipe.rates or (LATTICE_RATES if trie else {})
        settings = base, language, recipe.step, recipe.margin, rates, closed
        return LatticePerceptron(trie, *settings) if trie else Perceptron(*settings)

    perceptron = start(_base(recipe), closed=False)
    for epoch in trange(1, max(recipe.epochs) + 1, desc="training"):
        perceptron.learn(chain(*sources))
        for keep in recipe.keep if epoch in recipe.epochs else ():
            model = perceptron.averaged(keep)
            if recipe.pruned_epochs:
                pruned = start(model, closed=True)
                pruned.learn(chain(*sources * recipe.pruned_epochs))
                model = pruned.averaged(sys.maxsize)
            if recipe.whole_numbers:
                model = BoundaryModel(
                    {k: round(w) for k, w in model.weights.items() if round(w)}, round(model.bias)
                )
            yield epoch, model


def _base(recipe: PerceptronRecipe) -> BoundaryModel:
    if not recipe.base:
        return BoundaryModel({})
    path = recipe.find(recipe.base)[0] if recipe.base.startswith(".") else find_model(recipe.base)
    boundary = read_collapsed(path)
    kept = {
        NAMES[template]
        for template in templates_of(find_language(recipe.language), recipe.tag_free)
    }
    return boundary._replace(weights={k: w for k, w in boundary.weights.items() if k[:3] in kept})


def _plot(trials: list[dict[str, Any]], path: Path) -> None:
    figure = Figure(figsize=(10, 4), layout="constrained")
    axes = figure.subplots(1, 2, sharey=True)
    for axis, key, name in zip(
        axes, ("bytes", "speed"), ("MB", "million characters a second"), strict=True
    ):
        for epochs in sorted({trial["epochs"] for trial in trials}):
            points = [
                (t[key] / 1e6, t["dev"][0]["word_f1"]) for t in trials if t["epochs"] == epochs
            ]
            axis.plot(
                *zip(*points, strict=True),
                "o-" if key == "bytes" else "o",
                label=f"{epochs} epochs",
            )
        axis.set(xlabel=name, ylabel="dev word F1")
    axes[0].legend()
    with replacing(path) as new:
        figure.savefig(new)
