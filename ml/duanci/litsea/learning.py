"""The averaged perceptron. With two classes, only B's weight minus O's matters, so we keep that."""

from collections.abc import Iterable

import numpy as np
from numba import njit
from numpy.typing import NDArray

from duanci.litsea.examples import Rows
from duanci.litsea.features import key_names
from duanci.litsea.files import BoundaryModel
from duanci.litsea.languages import Language
from duanci.text.cells import Flags
from duanci.text.hash_table import MISSING, Keys, find_slot, insert, new_table

Doubles = NDArray[np.float64]


class Perceptron:
    """With a `step` of 2 and no `margin`, it learns what litsea does.

    A `closed` one keeps to the keys of `base`, which wins back most of what pruning lost.
    """

    def __init__(
        self,
        base: BoundaryModel,
        language: Language,
        step: float,
        margin: float,
        closed: bool = False,
    ) -> None:
        self._names, self._bias = key_names(language.code), base.bias
        self._step, self._margin, self._closed, self._visits = step, margin, closed, 0
        known = {
            n: w for key, w in base.weights.items() if (n := self._names.number(key)) is not None
        }
        self._store(
            np.array([*known], np.int64),
            np.array([(w, 0) for w in known.values()]).reshape(-1, 2),
            0,
        )

    def learn(self, chunks: Iterable[Rows]) -> None:
        """One pass, in order."""
        for keys, labels in chunks:
            if not self._closed and self._count + keys.size > len(self._keys) * 0.7:
                used = self._keys != MISSING
                self._store(self._keys[used], self._values[used], keys.size)
            settings = self._bias, self._step, self._margin, self._closed, self._visits
            self._count += _learn(keys, labels, self._keys, self._values, *settings)
            self._visits += len(labels)

    def averaged(self, most: int) -> BoundaryModel:
        """The mean of each weight over all visits; only about the `most` largest."""
        weights = self._values[:, 0] - self._values[:, 1] / max(self._visits, 1)
        sizes = abs(weights)
        least = np.partition(sizes, -most)[-most] if most < len(sizes) else 0
        slots = np.flatnonzero((sizes >= least) & (sizes > 0))
        names = map(self._names.name, self._keys[slots].tolist())
        return BoundaryModel(
            dict(zip(names, weights[slots].tolist(), strict=True)), self._bias
        ).pruned(most)

    def _store(self, keys: Keys, values: Doubles, room: int) -> None:
        self._keys, self._count = new_table(2 * (len(keys) + room)), len(keys)
        # Each weight, and the sum of its changes, each times the visits before it.
        self._values = np.zeros((len(self._keys), 2))
        self._values[insert(self._keys, keys)] = values


@njit(cache=True)
def _learn(
    rows: Keys,
    labels: Flags,
    keys: Keys,
    values: Doubles,
    bias: float,
    step: float,
    margin: float,
    closed: bool,
    visits: int,
) -> int:
    """Returns the number of new keys."""
    added = 0
    for i in range(len(rows)):
        score, sign = bias, 1 if labels[i] else -1
        for key in rows[i]:
            score += values[find_slot(keys, key), 0]
        if (score >= 0) != labels[i] or sign * score < margin:
            for key in rows[i]:
                slot = find_slot(keys, key)
                if key != MISSING and (keys[slot] == key or not closed):
                    added += keys[slot] != key
                    keys[slot] = key
                    values[slot, 0] += sign * step
                    values[slot, 1] += sign * step * (visits + i)
    return added
