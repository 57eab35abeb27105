"""Dynamic programming over a lattice."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from duanci.segmentation.lattice import Lattice, Positions, Scores

NEGLIGIBLE = 16  # A term that is this much smaller, in logs, is below float32's precision.


def best_path(lattice: Lattice, scores: Scores) -> Positions:
    """The ends of the words in the cover with the highest sum. A tie goes to the earlier edge."""
    return find_best_path(lattice.starts, lattice.ends, scores) if len(scores) else lattice.ends


def marginals(lattice: Lattice, scores: Scores) -> tuple[float, Scores]:
    """The log of the summed exp(score) of all covers, and the probability of each edge."""
    return _marginals(lattice.starts, lattice.ends, scores)


def log_softmax_by_start(lattice: Lattice, scores: Scores) -> Scores:
    firsts = np.flatnonzero(np.diff(lattice.starts, prepend=-1))
    totals = np.logaddexp.reduceat(scores, firsts)
    return np.asarray(scores - np.repeat(totals, np.diff(firsts, append=len(scores))))


@njit(cache=True, nogil=True)
def find_best_path(starts: Positions, ends: Positions, scores: Scores) -> Positions:
    first, last = starts[0], ends.max()
    best = np.full(last + 1, -np.inf)
    best[first] = 0
    previous = np.full(last + 1, first, np.int32)
    for edge in range(len(scores)):
        total = best[starts[edge]] + scores[edge]
        if total > best[ends[edge]]:
            best[ends[edge]], previous[ends[edge]] = total, starts[edge]
    path = np.empty(last, np.int32)
    at, gap = last, last
    while gap != first:
        at -= 1
        path[at], gap = gap, previous[gap]
    return path[at:]


@njit(cache=True, nogil=True)
def _marginals(starts: Positions, ends: Positions, scores: Scores) -> tuple[float, Scores]:
    last = ends.max()
    before: NDArray[np.float64] = np.full(last + 1, -np.inf)
    after: NDArray[np.float64] = np.full(last + 1, -np.inf)
    before[starts[0]] = after[last] = 0
    for edge in range(len(scores)):
        before[ends[edge]] = _add_logs(before[ends[edge]], before[starts[edge]] + scores[edge])
    for edge in range(len(scores) - 1, -1, -1):
        after[starts[edge]] = _add_logs(after[starts[edge]], after[ends[edge]] + scores[edge])
    shares = np.zeros(len(scores), np.float32)
    for edge in range(len(scores)):
        share = before[starts[edge]] + scores[edge] + after[ends[edge]] - before[last]
        if share > -NEGLIGIBLE:  # Subnormal gradients would be very slow to multiply, too.
            shares[edge] = np.exp(share)
    return before[last], shares


@njit(cache=True, forceinline=True)
def _add_logs(a: float, b: float) -> float:
    high, low = max(a, b), min(a, b)
    return high + np.log1p(np.exp(low - high)) if low > high - NEGLIGIBLE else high
