"""Make the int8 folder that runs without PyTorch."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from duanci.dictionary.cedict import Dictionary
from duanci.dictionary.trie import headword_trie
from duanci.errors import DuanciError
from duanci.export.checking import check_agreement, sample_sentences
from duanci.export.installing import installing
from duanci.export.onnx_graph import TERMS, Ranges, build_graph
from duanci.export.senses import sample_taps
from duanci.segmentation import model_folder
from duanci.segmentation.segmenter import LatticeSegmenter
from duanci.senses.inventory import Inventory
from duanci.senses.loading import open_ranker
from duanci.senses.ranker import Ranker
from duanci.senses.reader import Reader
from duanci.senses.vectors import read_vectors
from duanci.training import checkpoints
from duanci.training.senses import checkpoints as sense_checkpoints
from duanci.training.senses.network import SenseNetwork

HEADROOM = 1.1  # Other text reaches a little further than the sample.


def quantize_span(model: Path, output: Path, dictionary: Dictionary) -> None:
    network, headwords = checkpoints.load_network(model), headword_trie(dictionary)
    with _measuring(network.encoder) as ranges:
        expected = LatticeSegmenter(network.scorer(), headwords).segment_batch(sample_sentences())
    with installing(output, {"kind": "span model"}) as new:
        checkpoints.describe(network, new)
        _write_graph(network.encoder, {"weight": network.term_weights()}, ranges, new)
        np.savez(new / model_folder.HEADS, allow_pickle=False, **network.head_arrays())
        saved = LatticeSegmenter(model_folder.load_scorer(new, threads=1), headwords)
        check_agreement(output, expected, saved.segment_batch(sample_sentences()), "words")


def quantize_senses(model: Path, output: Path, dictionary: Dictionary) -> None:
    network, vectors = sense_checkpoints.load_any(model), read_vectors(model)
    if not isinstance(network, SenseNetwork):
        raise DuanciError(f"{model}: reads a whole sentence for each word; train a model from it")
    taps = sample_taps(Inventory(dictionary))

    def meanings(ranker: Ranker) -> list[object]:
        reader = Reader(dictionary=dictionary, senses=ranker)
        return [[s.glosses for s in reader.lookup(*tap).senses[:1]] for tap in taps]

    with _measuring(network.encoder) as ranges:
        network.word_encoder().embed_labels(sample_sentences())
        expected = meanings(Ranker(network.word_encoder(), vectors))
    with installing(output, {"kind": "sense model"}) as new:
        sense_checkpoints.describe(network, vectors, new)
        _write_graph(network.encoder, network.projection.state_dict(), ranges, new)
        check_agreement(output, expected, meanings(open_ranker(new, threads=1)), "meanings")


def _write_graph(encoder: Any, terms: dict[str, Tensor], ranges: Ranges, folder: Path) -> None:
    tensors = encoder.state_dict() | {f"{TERMS}.{name}": tensor for name, tensor in terms.items()}
    state = {name: tensor.detach().numpy() for name, tensor in tensors.items()}
    graph = build_graph(encoder.config, state, ranges)
    (folder / model_folder.GRAPH).write_bytes(graph.SerializeToString())


@contextmanager
def _measuring(encoder: Any) -> Iterator[Ranges]:
    """The range of each linear layer's input, over all that the block runs."""
    ranges: dict[str, tuple[float, float]] = {}

    def widen(name: str, _: Any, inputs: list[Tensor]) -> None:
        (low, high), values = ranges.get(name, (0, 0)), HEADROOM * inputs[0]
        ranges[name] = min(low, values.min().item()), max(high, values.max().item())

    hooks = [
        module.register_forward_pre_hook(partial(widen, name))
        for name, module in encoder.named_modules()
        if isinstance(module, torch.nn.Linear)
    ]
    hooks.append(encoder.register_forward_hook(lambda m, _, outputs: widen(TERMS, m, outputs)))
    yield ranges
    for hook in hooks:
        hook.remove()
