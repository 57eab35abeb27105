"""Make the int8 folder that runs without PyTorch."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from duanci.dictionary.cedict import Dictionary
from duanci.dictionary.trie import headword_trie
from duanci.export.checking import check_words, sample_sentences
from duanci.export.installing import installing
from duanci.export.onnx_graph import TERMS, Ranges, build_graph
from duanci.segmentation import model_folder
from duanci.segmentation.segmenter import LatticeSegmenter
from duanci.training.checkpoints import describe, load_network
from duanci.training.network import SpanNetwork

HEADROOM = 1.1  # Other text reaches a little further than the sample.


def export_onnx(model: Path, output: Path, dictionary: Dictionary) -> None:
    network, headwords = load_network(model), headword_trie(dictionary)
    expected, ranges = _calibrate(network, LatticeSegmenter(network.scorer(), headwords))
    state = {name: tensor.numpy() for name, tensor in network.encoder.state_dict().items()}
    state[f"{TERMS}.weight"] = network.term_weights().detach().numpy()
    graph = build_graph(network.encoder.config, state, ranges).SerializeToString()
    with installing(output, {"kind": "span model"}) as new:
        describe(network, new)
        (new / model_folder.GRAPH).write_bytes(graph)
        np.savez(new / model_folder.HEADS, allow_pickle=False, **network.head_arrays())
        saved = LatticeSegmenter(model_folder.load_scorer(new, threads=1), headwords)
        check_words(output, expected, saved.segment_batch(sample_sentences()))


def _calibrate(network: SpanNetwork, segmenter: LatticeSegmenter) -> tuple[list[list[str]], Ranges]:
    """The words of the sample, and the range of each linear layer's input on it."""
    ranges: dict[str, tuple[float, float]] = {}

    def widen(name: str, _: Any, inputs: list[Tensor]) -> None:
        (low, high), values = ranges.get(name, (0, 0)), HEADROOM * inputs[0]
        ranges[name] = min(low, values.min().item()), max(high, values.max().item())

    for name, module in network.encoder.named_modules():
        if isinstance(module, torch.nn.Linear):
            module.register_forward_pre_hook(partial(widen, name))
    network.encoder.register_forward_hook(lambda module, _, outputs: widen(TERMS, module, outputs))
    return segmenter.segment_batch(sample_sentences()), ranges
