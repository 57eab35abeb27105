"""Export a sense model as the app's package and vocabulary, and check the result."""

import logging
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from torch import nn

from duanci.dictionary.cedict import Dictionary
from duanci.errors import DuanciError
from duanci.export.checking import check_agreement, check_numbers, sample_sentences, write_vectors
from duanci.export.coreml import convert, open_package
from duanci.export.installing import installing
from duanci.export.options import TOLERANCES, Options
from duanci.export.sense_blobs import APP_WIDTH, app_vectors
from duanci.export.sense_graph import BetweenStars, FirstState
from duanci.loading import FAST_MODEL, load
from duanci.segmentation.vocabulary import Vocabulary
from duanci.senses.inventory import Inventory
from duanci.senses.ranker import Ranker, contested
from duanci.senses.vectors import read_vectors
from duanci.senses.window import STAR, app_window, starred
from duanci.text.folding import to_codes
from duanci.training.senses.checkpoints import load_any
from duanci.training.senses.published import StarNetwork

PACKAGE = "Models/wsd_encoder.mlpackage"
VOCABULARY, VECTORS = "wsd_vocab.txt", "wsd_test_vectors.json"

log = logging.getLogger(__name__)


def write_export(
    model: Path, output: Path, dictionary: Dictionary, options: Options, inputs: str
) -> None:
    network = load_any(model)
    if STAR not in network.vocabulary.tokens:
        raise DuanciError(f"{model}: its vocabulary has no {STAR}; use a Chinese BERT vocabulary")
    graph: nn.Module
    if isinstance(network, StarNetwork):
        graph, width = FirstState(network.first_state_encoder()), network.width
    else:
        graph, width = BetweenStars(network, options.window), APP_WIDTH
    if width != APP_WIDTH:
        log.warning(
            "this model is %d wide: change the app's embedding size from %d", width, APP_WIDTH
        )

    wsd: dict[str, Any] = asdict(options) | {"embedding_size": width}
    with installing(output, {"kind": "wsd export", "inputs": inputs, "wsd": wsd}) as new:
        log.info("converting %s to Core ML", model)
        convert(graph, "embedding", options, new / PACKAGE)
        network.vocabulary.write(new / VOCABULARY)
        log.info("checking the saved package against PyTorch")
        ranker = Ranker(network.word_encoder(), read_vectors(model))
        wsd["check"], vectors = _check(new, output, ranker, dictionary, options)
        write_vectors(new / VECTORS, vectors)
    log.info("wrote %s; check: %s", output, wsd["check"])


def sample_taps(inventory: Inventory) -> list[tuple[str, int, int]]:
    """Each sample sentence, with the start and end of its most ambiguous word."""
    segmenter = load(FAST_MODEL, dictionary=inventory.dictionary)
    taps = []
    for text in sample_sentences():
        word = max(segmenter.tokens(text), key=lambda t: len(contested(inventory.of_word(t.text))))
        taps.append((text, word.start, word.end))
    return taps


def _check(
    folder: Path, name: Path, ranker: Ranker, dictionary: Dictionary, options: Options
) -> tuple[dict[str, float], list[dict[str, Any]]]:
    """Run the files saved in `folder`. Returns the check's figures, and test vectors."""
    vocabulary, run = Vocabulary.read(folder / VOCABULARY), open_package(folder / PACKAGE)
    inventory, size = Inventory(dictionary), options.window - 2
    expected, got, theirs, ours, vectors = [], [], [], [], []
    for text, start, end in sample_taps(inventory):
        end = min(end, start + size // 2 - 2)
        context, (first, stop) = (
            starred(text, start, end, size),
            app_window(len(text), start, end, size),
        )
        ids = vocabulary.encode(to_codes(context), np.array([[0, len(context)]]), options.window)
        (embedding,) = run(ids)
        (wanted,) = ranker.encoder.embed(text[first:stop], np.array([[start, end]]) - first)
        own = embedding[: len(wanted)]
        expected.append(wanted)
        got.append(own / np.linalg.norm(own))
        vectors.append({"text": context, "ids": ids[0].tolist()})
        if clusters := contested(inventory.of_word(text[start:end])):
            (rivals,) = ranker.prepare([clusters])
            theirs.append((rivals.vectors @ wanted + rivals.biases).argmax())
            ours.append((app_vectors(rivals, ranker) @ embedding).argmax())
            vectors[-1] |= {"gloss": clusters[ours[-1]].glosses[0]}
    tolerance = 2 * TOLERANCES[options.precision]  # A unit vector has no large state to go by.
    error = check_numbers(name / PACKAGE, np.array(expected), np.array(got), tolerance)
    agreement = check_agreement(name, theirs, ours, "meanings")
    return {"state_error": round(error, 5), "same_meanings": agreement}, vectors
