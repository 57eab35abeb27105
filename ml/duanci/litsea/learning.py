"""The averaged perceptron. With two classes, only B's weight minus O's matters, so we keep that."""

from collections.abc import Iterable, Mapping

import numpy as np
from numba import njit
from numpy.typing import NDArray

from duanci.litsea.examples import Rows
from duanci.litsea.features import TEMPLATE_BITS, TEMPLATES, key_names
from duanci.litsea.files import BoundaryModel
from duanci.litsea.languages import Language
from duanci.text.cells import Flags
from duanci.text.hash_table import MISSING, Keys, find_slot, insert, new_table

Doubles = NDArray[np.float64]
# Keys, values, whether it is closed to new keys, and each template's share of a step.
Table = tuple[Keys, Doubles, bool, Doubles]
RATE_KINDS = ("cc", "c", "cy", "other")


class Perceptron:
    """With a `step` of 2 and no `margin`, it learns what litsea does.

    `rates` scale the step for pairs of characters (cc), characters (c), a character with a type
    (cy), and the `other` templates. A pair is rare and names a word, so it should learn fastest.
    A `closed` one keeps to the keys of `base`, which wins back most of what pruning lost.
    """

    def __init__(
        self,
        base: BoundaryModel,
        language: Language,
        step: float,
        margin: float,
        rates: Mapping[str, float],
        closed: bool = False,
    ) -> None:
        kinds = ("".join(sorted(part.kind for part in parts)) for parts in TEMPLATES)
        self._rates = np.array([rates.get(kind, rates.get("other", 1)) for kind in kinds], float)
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
        for rows in chunks:
            if not self._closed and self._count + rows.keys.size > len(self._keys) * 0.7:
                used = self._keys != MISSING
                self._store(self._keys[used], self._values[used], rows.keys.size)
            self._count += self._visit(rows, (self._keys, self._values, self._closed, self._rates))
            self._visits += len(rows.labels)

    def _visit(self, rows: Rows, table: Table) -> int:
        """Returns the number of new keys."""
        return _visit(
            rows.keys, rows.labels, table, self._bias, self._step, self._margin, self._visits
        )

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


@njit(cache=True, forceinline=True)
def total(row: Keys, table: Table) -> float:
    keys, values = table[0], table[1]
    score = 0.0
    for key in row:
        score += values[find_slot(keys, key), 0]
    return score


@njit(cache=True)
def update(row: Keys, table: Table, change: float, visits: int) -> int:
    """Returns the number of new keys."""
    (keys, values, closed, rates), added = table, 0
    for key in row:
        rate = rates[key & (1 << TEMPLATE_BITS) - 1] if key != MISSING else 0.0
        slot = find_slot(keys, key)
        if rate and (keys[slot] == key or not closed):
            added += keys[slot] != key
            keys[slot] = key
            values[slot, 0] += rate * change
            values[slot, 1] += rate * change * visits
    return added


@njit(cache=True)
def _visit(
    rows: Keys, labels: Flags, table: Table, bias: float, step: float, margin: float, visits: int
) -> int:
    added = 0
    for i in range(len(rows)):
        score, sign = bias + total(rows[i], table), 1 if labels[i] else -1
        if (score >= 0) != labels[i] or sign * score < margin:
            added += update(rows[i], table, sign * step, visits + i)
    return added
