"""The folder of a runnable model: config.json, vocab.txt, model.onnx, heads.npz and a manifest."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from duanci.errors import DuanciError, blaming
from duanci.manifest import damaged_files, read_manifest
from duanci.segmentation.head import Floats
from duanci.segmentation.span_scorer import SpanScorer
from duanci.segmentation.vocabulary import Vocabulary
from duanci.text.cells import Indices

FORMAT = 1
GRAPH, HEADS = "model.onnx", "heads.npz"
VECTORS = "vectors.npz"  # A sense model has these in place of heads.
CNN = "cnn"  # a `kind` in the settings
REMEDY = "restore the model with git checkout, or download or train it again"


def read_settings(folder: Path) -> dict[str, Any]:
    """Our part of config.json. A published checkpoint has none, and has local scores."""
    path = folder / "config.json"
    with blaming(path, REMEDY):
        settings = {"format": FORMAT, "local": True} | json.loads(path.read_bytes()).get(
            "duanci", {}
        )
    if settings["format"] != FORMAT:
        raise DuanciError(f"{path}: model format {settings['format']} is unknown; upgrade duanci")
    return dict(settings)


def is_quantized(folder: Path) -> bool:
    return (folder / GRAPH).exists() or (folder / HEADS).exists()


def verify(folder: Path) -> None:
    if damaged := damaged_files(folder, read_manifest(folder, REMEDY)):
        raise DuanciError(f"{folder / damaged[0]}: missing or damaged; {REMEDY}")


def read_heads(folder: Path) -> dict[str, Floats]:
    with np.load(folder / HEADS, allow_pickle=False) as arrays:
        return dict(arrays)


def open_graph(folder: Path) -> Callable[[Indices], Floats]:
    """A function from ids [windows, tokens] to terms [windows, tokens, columns]."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # Whole batches run side by side instead, which scales better.
    options.enable_mem_pattern = False  # It would keep a plan for each of hundreds of shapes.
    options.log_severity_level = 4
    with blaming(folder, REMEDY):
        # From bytes, so that the graph cannot name other files to read.
        graph = (folder / GRAPH).read_bytes()
        session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
    return lambda ids: np.asarray(session.run(["terms"], {"input_ids": ids})[0])


def load_scorer(folder: Path, threads: int) -> SpanScorer:
    local, encode = read_settings(folder)["local"], open_graph(folder)
    with blaming(folder, REMEDY):
        vocabulary = Vocabulary.read(folder / "vocab.txt")
        return SpanScorer(encode, vocabulary, read_heads(folder), local, threads)
