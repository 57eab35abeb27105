"""The span head at run time.

Its first layer splits into a start, an end and a width term. The encoder gives the first two
for each token, so a span costs one addition, a ReLU and a dot product.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from duanci.segmentation.lattice import Lattice, Positions, Scores
from duanci.text.cells import Flags, Indices

Floats = NDArray[np.float32]


class Head(NamedTuple):
    widths: Floats  # [longest, units] the width term plus the first bias
    weights: Floats  # [units]
    bias: float

    @classmethod
    def from_state(cls, state: Mapping[str, Floats], prefix: str) -> "Head":
        embeddings = state[f"{prefix}.width_embed.weight"]
        projection = state[f"{prefix}.mlp.0.weight"][:, -embeddings.shape[1] :]
        widths = embeddings @ projection.T + state[f"{prefix}.mlp.0.bias"]
        return cls(
            widths, state[f"{prefix}.mlp.3.weight"][0], float(state[f"{prefix}.mlp.3.bias"][0])
        )

    def score(
        self,
        terms: Floats,
        column: int,
        windows: Indices,
        lattice: Lattice,
        names: bool,
        out: Scores,
    ) -> None:
        """Score the names, or the other edges, that start in the cells which `windows` own.

        `terms` is [windows, tokens, columns]: start terms from `column` on, then end terms.
        """
        _score(terms, column, windows, *lattice, names, *self, out)


@njit(cache=True, nogil=True, fastmath=True)
def _score(
    terms: Floats,
    column: int,
    windows: Indices,
    starts: Positions,
    ends: Positions,
    is_name: Flags,
    names: bool,
    widths: Floats,
    weights: Floats,
    bias: float,
    out: Scores,
) -> None:
    units = len(weights)
    for row in range(len(windows)):
        start, stop, owned, until = windows[row]
        for edge in range(np.searchsorted(starts, owned), np.searchsorted(starts, until)):
            if is_name[edge] != names:
                continue
            # Only a long run, which has no rival, reaches past the window or the widths.
            first = terms[row, starts[edge] - start + 1, column:]
            last = terms[row, min(ends[edge], stop) - start, column + units :]
            width = widths[min(ends[edge] - starts[edge], len(widths)) - 1]
            total = np.float32(0)
            for unit in range(units):
                total += weights[unit] * max(first[unit] + last[unit] + width[unit], np.float32(0))
            out[edge] = total + bias
