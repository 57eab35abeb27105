"""Score every gap of a text, with the sign that litsea's own sums give."""

from typing import Any

import numpy as np
from numba import njit, uintp
from numpy.typing import NDArray

from duanci.litsea.features import (
    FIRST_MIXED,
    FIRST_STATE,
    FIRST_TAGGED,
    TEMPLATES,
    code_at,
    next_state,
    write_keys,
)
from duanci.litsea.tables import NEXT_TYPE, PAIR_START, PREVIOUS_TYPE
from duanci.text.cells import Indices
from duanci.text.folding import Codes
from duanci.text.hash_table import Keys

Whole = NDArray[np.int32]
_TEMPLATES = len(TEMPLATES)


@njit(cache=True, nogil=True)
def score_gaps(
    codes: Codes,
    stops: Indices,
    scores: NDArray[Any],
    index: Codes,
    rows: Whole,
    pairs: Whole,
    windows: Whole,
    has_tags: bool,
    too_close: int,
    keys: Keys,
    exact: NDArray[np.float64],
) -> None:
    """Fill `scores` [codes + 1] for texts that end at `stops`. A word ends where one is 0 or more.

    A narrower type than int32 gets the high bits, and so the sign.
    Each character adds to the six decisions that can see it, which wait in `a` to `e`.
    An unsigned index spares the test for a negative one.
    """
    shift, start = 32 - 8 * scores.itemsize, 0
    for stop in stops:
        a = b = c = d = e = types = last = 0
        state = FIRST_STATE
        for j in range(start - 2, stop + 2):
            entry = index[uintp(code_at(codes, start, stop, j))]
            row, types = entry >> 4, (types << 4 | entry & 15) & 0xFFFFFF
            before = uintp(last)
            pair = uintp(rows[before, PAIR_START] + row)
            known = pairs[pair, 3] == last
            mixed = (
                rows[before, NEXT_TYPE + (types & 15)]
                + rows[row, PREVIOUS_TYPE + (types >> 4 & 15)]
            )
            score = (
                a + rows[row, 5] + windows[types & 0xFFFF, 0] + windows[types >> 8, uintp(state)]
            )
            a = b + rows[row, 4] + known * pairs[pair, 2]
            b = c + rows[row, 3] + known * pairs[pair, 1] + mixed
            c = d + rows[row, 2] + known * pairs[pair, 0]
            d, e, last = e + rows[row, 1], rows[row, 0], row
            if j - 2 > start:
                if abs(score) <= too_close:
                    score = (
                        0
                        if _exact(codes, start, stop, j - 2, state, index, keys, exact) >= 0
                        else -1
                    )
                scores[uintp(j - 2)] = score >> shift
                if has_tags:  # Otherwise no decision waits for the last.
                    state = next_state(state, score >= 0)
        scores[stop] = 0
        scores[start], start = -1, stop + 1


@njit(cache=True)
def _exact(
    codes: Codes,
    start: int,
    stop: int,
    i: int,
    state: int,
    index: Codes,
    keys: Keys,
    exact: NDArray[np.float64],
) -> float:
    """The weights, added one by one in litsea's order. The last of `exact` is the bias."""
    wanted, weights = np.empty(_TEMPLATES, np.int64), np.zeros(_TEMPLATES)
    write_keys(codes, start, stop, i, state, index, np.zeros(16, np.int64), wanted)
    for template, place in enumerate(np.searchsorted(keys, wanted)):
        if place < len(keys) and keys[place] == wanted[template]:
            weights[template] = exact[place]
    total = 0.0
    for template in range(FIRST_MIXED):
        total += weights[template]
    for template in range(FIRST_MIXED, FIRST_TAGGED, 2):
        total += weights[template] + weights[template + 1]
    total += exact[-1]
    for template in range(FIRST_TAGGED, _TEMPLATES):
        total += weights[template]
    return total
