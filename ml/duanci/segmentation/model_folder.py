"""The folder of a runnable model: config.json, vocab.txt, model.onnx, heads.npz, checksums.json."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from duanci.errors import DuanciError, blaming
from duanci.segmentation.head import Floats
from duanci.segmentation.span_scorer import SpanScorer
from duanci.segmentation.vocabulary import Vocabulary
from duanci.text.cells import Indices
from duanci.text.writing import sha256

FORMAT = 1
GRAPH, HEADS, CHECKSUMS = "model.onnx", "heads.npz", "checksums.json"
FILES = ("config.json", "vocab.txt", GRAPH, HEADS)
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


def seal(folder: Path) -> None:
    sums = {name: sha256(folder / name) for name in FILES}
    (folder / CHECKSUMS).write_text(json.dumps(sums, indent=2) + "\n")


def verify(folder: Path) -> None:
    with blaming(folder / CHECKSUMS, REMEDY):
        sums = json.loads((folder / CHECKSUMS).read_bytes())
        for name in FILES:
            if not (folder / name).is_file() or sha256(folder / name) != sums[name]:
                raise DuanciError(f"{folder / name}: missing or damaged; {REMEDY}")


def read_heads(folder: Path) -> dict[str, Floats]:
    with np.load(folder / HEADS, allow_pickle=False) as arrays:
        return dict(arrays)


def load_scorer(folder: Path, threads: int) -> SpanScorer:
    import onnxruntime

    verify(folder)
    local = read_settings(folder)["local"]
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # Whole batches run side by side instead, which scales better.
    options.enable_mem_pattern = False  # It would keep a plan for each of hundreds of shapes.
    options.log_severity_level = 4
    with blaming(folder, REMEDY):
        # From bytes, so that the graph cannot name other files to read.
        graph = (folder / GRAPH).read_bytes()
        session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])

        def encode(ids: Indices) -> Floats:
            return np.asarray(session.run(["terms"], {"input_ids": ids})[0])

        vocabulary = Vocabulary.read(folder / "vocab.txt")
        return SpanScorer(encode, vocabulary, read_heads(folder), local, threads)
