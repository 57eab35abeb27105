"""Hold an exported model to PyTorch."""

import json
from collections.abc import Iterable, Sequence
from importlib.resources import files
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from duanci.errors import DuanciError
from duanci.segmentation.head import Floats

LEAST_AGREEMENT = 0.95  # of sentences; rounding can tip a near tie, and no more
REMEDY = "export it with a higher --precision, or run the checkpoint itself"


def sample_sentences(language: str = "zh") -> list[str]:
    """The Chinese ones are Han characters and punctuation in both scripts, at most 30 long."""
    return (files("duanci.export") / f"sentences/{language}.txt").read_text("utf-8").splitlines()


def write_vectors(path: Path, vectors: Iterable[dict[str, Any]]) -> None:
    """A JSON list with an item on each line, for the tests of a port."""
    lines = ",\n".join(json.dumps(vector, ensure_ascii=False) for vector in vectors)
    path.write_text(f"[\n{lines}\n]\n", "utf-8")


def check_numbers(name: Path, expected: Floats, got: Floats, tolerance: float) -> float:
    """The largest difference, as a share of the largest state."""
    error = float(np.abs(got - expected).max() / np.abs(expected).max())
    if not error <= tolerance:  # NaN fails too.
        raise DuanciError(
            f"{name}: check failed: states differ from PyTorch's by {error:.1%}, "
            f"over {tolerance:.1%}; {REMEDY}"
        )
    return error


def check_agreement(
    name: Path, expected: Sequence[object], got: Sequence[object], what: str
) -> float:
    """The share of sentences with the same result."""
    agreement = fmean([a == b for a, b in zip(expected, got, strict=True)] or [1])
    if agreement < LEAST_AGREEMENT:
        raise DuanciError(
            f"{name}: check failed: {agreement:.0%} of sentences get PyTorch's {what}; {REMEDY}"
        )
    return agreement
