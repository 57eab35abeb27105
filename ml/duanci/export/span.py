"""Export a span model as the app's package, head file and vocabulary, and check the result."""

import logging
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import torch

from duanci.dictionary.cedict import Dictionary
from duanci.dictionary.trie import LONGEST_WORD, Trie, word_trie
from duanci.errors import DuanciError
from duanci.export.checking import check_agreement, check_numbers, sample_sentences, write_vectors
from duanci.export.coreml import Masking, convert, open_package
from duanci.export.installing import installing
from duanci.export.options import TOLERANCES, Options
from duanci.segmentation.head import Floats
from duanci.segmentation.segmenter import LatticeSegmenter
from duanci.segmentation.span_scorer import SpanScorer
from duanci.segmentation.vocabulary import PAD, Vocabulary
from duanci.text.cells import Indices, is_han
from duanci.text.folding import fold
from duanci.training.checkpoints import load_network
from duanci.training.network import SPAN_UNITS, WIDTH_SIZE, SpanNetwork
from duanci.training.starting import HIDDEN

PACKAGE = "Models/span_scorer_encoder.mlpackage"
HEAD, VOCABULARY, VECTORS = "span_head_weights.bin", "cws_vocab.txt", "span_test_vectors.json"
HEAD_ORDER = ("width_embed.weight", "mlp.0.weight", "mlp.0.bias", "mlp.3.weight", "mlp.3.bias")

log = logging.getLogger(__name__)


def write_export(
    model: Path, output: Path, dictionary: Dictionary, options: Options, inputs: str
) -> None:
    network = load_network(model)
    head = [network.span_head.state_dict()[key].numpy() for key in HEAD_ORDER]
    if (head[0].shape, len(head[1])) != ((LONGEST_WORD, WIDTH_SIZE), SPAN_UNITS):
        raise DuanciError(f"{model}: the app cannot read a span head of this shape; train it again")
    if (hidden := network.encoder.config.hidden_size) != HIDDEN:
        log.warning("this model is %d wide: change the app's hidden size from %d", hidden, HIDDEN)

    span: dict[str, Any] = asdict(options) | {"hidden_size": hidden}
    with installing(output, {"kind": "span export", "inputs": inputs, "span": span}) as new:
        log.info("converting %s to Core ML", model)
        convert(Masking(network.encoder), "hidden_states", options, new / PACKAGE)
        np.concatenate([part.ravel() for part in head]).astype("<f4").tofile(new / HEAD)
        network.vocabulary.write(new / VOCABULARY)
        log.info("checking the saved package against PyTorch")
        span["check"], vectors = check_span(new, output, network, dictionary, options)
        write_vectors(new / VECTORS, vectors)
    log.info("wrote %s; check: %s", output, span["check"])


def check_span(
    folder: Path, name: Path, network: SpanNetwork, dictionary: Dictionary, options: Options
) -> tuple[dict[str, float], list[dict[str, Any]]]:
    """Run the files saved in `folder`. Returns the check's figures, and test vectors."""
    texts = [text[: options.window - 2] for text in sample_sentences()]
    vocabulary, run = Vocabulary.read(folder / VOCABULARY), open_package(folder / PACKAGE)
    ids = np.concatenate(
        [vocabulary.encode(fold(t), np.array([[0, len(t)]]), options.window) for t in texts]
    )
    got = np.concatenate([run(row[None]) for row in ids])
    with torch.no_grad():
        expected = network.encode(ids).numpy()
    read = ids != PAD
    error = check_numbers(name / PACKAGE, expected[read], got[read], TOLERANCES[options.precision])

    head = {key: value.numpy() for key, value in network.span_head.state_dict().items()}
    ends = np.cumsum([head[key].size for key in HEAD_ORDER])
    parts = np.split(np.fromfile(folder / HEAD, "<f4"), ends[:-1])
    saved = {
        key: part.reshape(head[key].shape) for key, part in zip(HEAD_ORDER, parts, strict=True)
    }
    headwords = word_trie(word for word in dictionary.headwords() if is_han(fold(word)).all())
    words = _app_words(texts, got, saved, vocabulary, headwords)
    wanted = _app_words(texts, expected, head, vocabulary, headwords)
    agreement = check_agreement(name, wanted, words, "words")
    rows = zip(texts, ids.tolist(), words, strict=True)
    vectors = [{"text": text, "ids": row, "words": cut} for text, row, cut in rows]
    return {"state_error": round(error, 5), "same_words": agreement}, vectors


def _app_words(
    texts: list[str],
    states: Floats,
    head: dict[str, Floats],
    vocabulary: Vocabulary,
    headwords: Trie,
) -> list[list[str]]:
    """Decode as the app does: raw scores, and no names."""
    weights = np.concatenate(np.split(head["mlp.0.weight"][:, :-WIDTH_SIZE], 2, 1))
    heads = {f"span_head.{key}": value for key, value in head.items()}

    def given(terms: Floats) -> Callable[[Indices], Floats]:
        return lambda _: terms[None]

    scorers = (SpanScorer(given(row @ weights.T), vocabulary, heads, local=False) for row in states)
    return [
        LatticeSegmenter(s, headwords).segment(text) for s, text in zip(scorers, texts, strict=True)
    ]
