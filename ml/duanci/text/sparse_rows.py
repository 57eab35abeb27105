"""Lay the rows of a sparse table over one another, so that a look-up takes no search."""

import numpy as np
from numba import njit

from duanci.text.cells import Indices

_START, _CELL = 1, 2


@njit(cache=True)
def interleave(bounds: Indices, columns: Indices) -> Indices:
    """A different start above 0 for each row, such that no two cells have one start + column.

    Row `i` has `columns[bounds[i] : bounds[i + 1]]`. Full rows should come first.
    """
    starts, reach = np.zeros(len(bounds) - 1, np.int64), columns.max() + 1 if len(columns) else 1
    used = np.zeros(2 * reach + 2, np.uint8)
    start, size = 0, len(columns)
    for row in range(len(starts)):
        first, last = bounds[row], bounds[row + 1]
        if 0 < 2 * (last - first) <= size:  # Rows half as full fit in the holes that are left.
            start, size = 0, last - first
        fits = False
        while not fits:
            start += 1
            if start + reach >= len(used):
                used = np.concatenate((used, np.zeros_like(used)))
            fits, i = not used[start] & _START, first
            while fits and i < last:
                fits, i = not used[start + columns[i]] & _CELL, i + 1
        starts[row] = start
        used[start] |= _START
        for i in range(first, last):
            used[start + columns[i]] |= _CELL
    return starts
