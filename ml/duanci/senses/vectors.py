"""The vectors that a model has learned for clusters, and how it weighs them against frequency."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from duanci.errors import blaming
from duanci.segmentation.head import Floats
from duanci.segmentation.model_folder import REMEDY, VECTORS

TEMPERATURE = 0.1


@dataclass(frozen=True)
class Vectors:
    """logit = sharpness * (context · vector + prior * log(frequency))"""

    rows: Mapping[str, int] = field(default_factory=dict)  # by `Cluster.key`
    values: NDArray[np.int8] = field(default_factory=lambda: np.zeros((0, 0), np.int8))
    scales: Floats = field(default_factory=lambda: np.zeros((0, 1), np.float32))
    sharpness: float = 1 / TEMPERATURE
    prior: float = 0.0

    def get(self, key: str) -> Floats | None:
        row = self.rows.get(key)
        return None if row is None else self.values[row] * self.scales[row]

    def write(self, folder: Path) -> None:
        keys = np.frombuffer("\n".join(self.rows).encode(), np.uint8)
        weights = [self.sharpness, self.prior]
        np.savez_compressed(
            folder / VECTORS, keys=keys, values=self.values, scales=self.scales, weights=weights
        )


def read_vectors(folder: Path) -> Vectors:
    """A published checkpoint has none, and ranks by its labels alone."""
    if not (path := folder / VECTORS).exists():
        return Vectors()
    with blaming(path, REMEDY), np.load(path, allow_pickle=False) as arrays:
        keys = filter(None, arrays["keys"].tobytes().decode().split("\n"))
        rows = {key: row for row, key in enumerate(keys)}
        return Vectors(rows, arrays["values"], arrays["scales"], *arrays["weights"].tolist())


def quantize_rows(rows: Floats, levels: int = 127) -> tuple[NDArray[np.int8], Floats]:
    """Whole numbers, and a scale [rows, 1] to multiply them by."""
    scales = np.maximum(abs(rows).max(1, keepdims=True), 1e-12) / np.float32(levels)
    return np.rint(rows / scales).astype(np.int8), scales
