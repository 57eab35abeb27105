"""Score every gap of a text, with the sign that litsea's own sums give."""

import numpy as np
from numba import njit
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
from duanci.litsea.tables import NEXT_TYPE, PREVIOUS_TYPE
from duanci.text.cells import Indices
from duanci.text.folding import Codes
from duanci.text.hash_table import Keys, find_slot

Whole = NDArray[np.int32]
_TEMPLATES = len(TEMPLATES)
_TOO_CLOSE = 32  # Each of 43 weights is rounded by half a unit at most.


@njit(cache=True, nogil=True)
def score_gaps(
    codes: Codes,
    stops: Indices,
    index: Whole,
    rows: Whole,
    pair_keys: Keys,
    pairs: Whole,
    windows: Whole,
    has_tags: bool,
    keys: Keys,
    exact: NDArray[np.float64],
) -> Whole:
    """[codes + 1] for texts that end at `stops`. A word ends where the score is 0 or more.

    Each character adds to the six decisions that can see it, which wait in `a` to `e`.
    """
    scores, start = np.empty(len(codes) + 1, np.int32), 0
    for stop in stops:
        a = b = c = d = e = types = last_code = last_row = 0
        state = FIRST_STATE
        for j in range(start - 2, stop + 2):
            code = code_at(codes, start, stop, j)
            row, types = index[code] >> 4, (types << 4 | index[code] & 15) & 0xFFFFFF
            pair = find_slot(pair_keys, code << 21 | last_code)
            mixed = (
                rows[last_row, NEXT_TYPE + (types & 15)]
                + rows[row, PREVIOUS_TYPE + (types >> 4 & 15)]
            )
            score = a + rows[row, 5] + windows[types & 0xFFFF, 0] + windows[types >> 8, state]
            a = b + rows[row, 4] + pairs[pair, 2]
            b = c + rows[row, 3] + pairs[pair, 1] + mixed
            c = d + rows[row, 2] + pairs[pair, 0]
            d, e, last_code, last_row = e + rows[row, 1], rows[row, 0], code, row
            if j - 2 > start:
                if abs(score) <= _TOO_CLOSE:
                    score = (
                        0
                        if _exact(codes, start, stop, j - 2, state, index, keys, exact) >= 0
                        else -1
                    )
                scores[j - 2] = score
                if has_tags:  # Otherwise no decision waits for the last.
                    state = next_state(state, score >= 0)
        scores[stop] = 0
        scores[start], start = -1, stop + 1
    return scores


@njit(cache=True)
def _exact(
    codes: Codes,
    start: int,
    stop: int,
    i: int,
    state: int,
    index: Whole,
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
