"""Silence one part of a network at a time, and see the quality lost and the time saved."""

import copy
import timeit
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from matplotlib.figure import Figure

from duanci.dictionary.cedict import Dictionary
from duanci.dictionary.trie import headword_trie
from duanci.evaluation.metrics import judge
from duanci.evaluation.sentences import Sentence
from duanci.loading import find_model, is_cnn
from duanci.segmentation.base import Segmenter
from duanci.segmentation.cnn import DILATIONS
from duanci.segmentation.segmenter import LatticeSegmenter
from duanci.training.characters.cnn import load_cnn
from duanci.training.checkpoints import load_network


class Loss(NamedTuple):
    part: str
    f1_lost: float  # points of word F1
    time_saved: float  # percent, in PyTorch


def silence_parts(model: str | Path, gold: Sequence[Sentence], rounds: int = 3) -> list[Loss]:
    """For a CNN or a span model. Nothing is trained again, so the losses are upper bounds."""
    folder, texts = find_model(model), [sentence.text for sentence in gold]
    figures = {}
    for part, segmenter in _cnn_variants(folder) if is_cnn(folder) else _span_variants(folder):
        f1 = judge(segmenter, gold, set()).figures()["word_f1"]
        times = timeit.repeat(partial(segmenter.segment_batch, texts), number=1, repeat=rounds)
        figures[part] = f1, min(times)
    whole_f1, whole_time = figures.pop("nothing")
    return [
        Loss(part, round(whole_f1 - f1, 2), round(100 * (1 - time / whole_time), 1))
        for part, (f1, time) in figures.items()
    ]


def plot_losses(losses: Sequence[Loss]) -> Figure:
    """A part near the lower right is worth removing."""
    figure = Figure(figsize=(6, 4), layout="constrained")
    axes = figure.subplots()
    axes.scatter([loss.time_saved for loss in losses], [loss.f1_lost for loss in losses])
    for part, lost, saved in losses:
        axes.annotate(part, (saved, lost), xytext=(4, 4), textcoords="offset points")
    axes.set(xlabel="time saved, %", ylabel="word F1 lost")
    return figure


def _cnn_variants(folder: Path) -> Iterator[tuple[str, Segmenter]]:
    whole = load_cnn(folder)
    yield "nothing", whole.segmenter()
    if whole.settings["syllables"]:
        network = copy.deepcopy(whole)
        network.settings["syllables"] = False
        yield "syllables", network.segmenter()
    for place, step in enumerate(DILATIONS):
        network = copy.deepcopy(whole)
        del network.layers[place]
        yield f"dilation {step}", network.segmenter()


def _span_variants(folder: Path) -> Iterator[tuple[str, Segmenter]]:
    whole, headwords = load_network(folder), headword_trie(Dictionary())
    yield "nothing", LatticeSegmenter(whole.scorer(), headwords)
    if whole.finds_names:
        network = copy.deepcopy(whole)
        network.name_head = None
        yield "names", LatticeSegmenter(network.scorer(), headwords)
    for place in range(len(whole.encoder.encoder.layer)):
        network = copy.deepcopy(whole)
        del network.encoder.encoder.layer[place]
        yield f"layer {place + 1}", LatticeSegmenter(network.scorer(), headwords)
