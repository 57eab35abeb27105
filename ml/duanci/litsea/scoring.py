"""Score every gap of a text, with the sign that litsea's own sums give."""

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
    index: Codes,
    rows: Whole,
    pairs: Whole,
    windows: Whole,
    has_tags: bool,
    too_close: int,
    keys: Keys,
    exact: NDArray[np.float64],
) -> Whole:
    """[codes + 1] for texts that end at `stops`. A word ends where the score is 0 or more.

    Each character adds to the six decisions that can see it, which wait in `a` to `e`.
    An unsigned index spares the test for a negative one.
    """
    scores, start = np.empty(len(codes) + 1, np.int32), 0
    for stop in stops:
        a = b = c = d = e = types = last = 0
        state = FIRST_STATE
        for j in range(start - 2, stop + 2):
            entry = index[uintp(code_at(codes, start, stop, j))]
            row, types = entry >> 4, (types << 4 | entry & 15) & 0xFFFFFF
            own, before = rows[row], rows[uintp(last)]
            pair = pairs[uintp(before[PAIR_START] + row)]
            known = pair[3] == last
            mixed = before[NEXT_TYPE + (types & 15)] + own[PREVIOUS_TYPE + (types >> 4 & 15)]
            score = a + own[5] + windows[types & 0xFFFF, 0] + windows[types >> 8, uintp(state)]
            a = b + own[4] + known * pair[2]
            b = c + own[3] + known * pair[1] + mixed
            c = d + own[2] + known * pair[0]
            d, e, last = e + own[1], own[0], row
            if j - 2 > start:
                if abs(score) <= too_close:
                    score = (
                        0
                        if _exact(codes, start, stop, j - 2, state, index, keys, exact) >= 0
                        else -1
                    )
                scores[uintp(j - 2)] = score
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
