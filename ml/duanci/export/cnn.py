"""Export a Thai CNN to ONNX and to Core ML, and check each result."""

import logging
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import torch

from duanci.dictionary.cedict import Dictionary
from duanci.errors import DuanciError
from duanci.export.checking import check_agreement, check_numbers, sample_sentences, write_vectors
from duanci.export.coreml import convert, open_package
from duanci.export.installing import installing
from duanci.export.onnx_graph import build_cnn_graph
from duanci.export.options import TOLERANCES, Options
from duanci.segmentation import model_folder
from duanci.segmentation.cnn import REACH, CnnSegmenter
from duanci.segmentation.head import Floats
from duanci.text.cells import Indices
from duanci.text.thai import PADDING, spell
from duanci.training.characters.cnn import load_cnn

PACKAGE, VECTORS = "Models/thai_cnn.mlpackage", "th_test_vectors.json"

log = logging.getLogger(__name__)


def quantize_cnn(model: Path, output: Path, dictionary: Dictionary) -> None:
    network, texts = load_cnn(model), sample_sentences("th")
    state = {name: tensor.numpy() for name, tensor in network.state_dict().items()}
    with installing(output, {"kind": "CNN model"}) as new:
        network.describe(new)
        (new / model_folder.GRAPH).write_bytes(build_cnn_graph(state).SerializeToString())
        saved = CnnSegmenter(model_folder.open_graph(new)).segment_batch(texts)
        check_agreement(output, network.segmenter().segment_batch(texts), saved, "words")


def write_export(
    model: Path, output: Path, dictionary: Dictionary, options: Options, inputs: str
) -> None:
    if options.window <= 2 * REACH:
        raise DuanciError(
            f"a CNN reads {REACH} characters each way; give a window over {2 * REACH}"
        )
    network, facts = load_cnn(model), asdict(options)
    with installing(output, {"kind": "CNN export", "inputs": inputs, "cnn": facts}) as new:
        log.info("converting %s to Core ML", model)
        convert(network, "scores", options, new / PACKAGE, rows=3)
        run, expected, got = open_package(new / PACKAGE), [], []

        def score(ids: Indices) -> Floats:
            window = np.pad(
                ids, ((0, 0), (0, options.window - ids.shape[1])), constant_values=PADDING
            )
            expected.append(network(torch.from_numpy(window)).detach().numpy())
            got.append(run(window))
            return got[-1][: ids.shape[1]]

        texts = [text[: options.window - 2 * REACH] for text in sample_sentences("th")]
        words = [*map(CnnSegmenter(score).segment, texts)]
        error = check_numbers(
            output / PACKAGE, np.array(expected), np.array(got), TOLERANCES[options.precision]
        )
        agreement = check_agreement(
            output, network.segmenter().segment_batch(texts), words, "words"
        )
        facts["check"] = {"state_error": round(error, 5), "same_words": agreement}
        vectors: list[dict[str, Any]] = [
            {"text": text, "ids": spell(text).ids.tolist(), "words": cut}
            for text, cut in zip(texts, words, strict=True)
        ]
        write_vectors(new / VECTORS, vectors)
    log.info("wrote %s; check: %s", output, facts["check"])
