"""Score every gap of a text, with the sign that litsea's own sums give."""

from typing import Any

import numpy as np
from numba import njit, uintp
from numpy.typing import NDArray

from duanci.litsea.features import (
    FIRST_MIXED,
    FIRST_STATE,
    FIRST_TAGGED,
    STATES,
    TEMPLATES,
    code_at,
    next_state,
    write_keys,
)
from duanci.litsea.tables import NEXT_TYPE, PAIR_START, PREVIOUS_TYPE, ROW
from duanci.text.cells import Indices
from duanci.text.folding import Codes
from duanci.text.hash_table import Keys

Whole = NDArray[np.int32]
_TEMPLATES, _ROW = len(TEMPLATES), np.uintp(ROW)


@njit(cache=True, nogil=True)
def score_gaps(
    codes: Codes,
    stops: Indices | tuple[int],
    scores: NDArray[Any],
    index: Codes,
    rows: Whole,
    windows: Whole,
    has_tags: bool,
    too_close: int,
    stored: Keys,
) -> None:
    """Fill `scores` [codes + 1] for texts that end at `stops`. A word ends where one is 0 or more.

    A narrower type than int32 gets the high bits, and so the sign.
    Each character adds to the six decisions that can see it, which wait in `a` to `e`.
    The tables are flat and the indices unsigned, which spares multiplying and testing for signs.
    """
    shift, start = 32 - 8 * scores.itemsize, 0
    for stop in stops:
        a = b = c = d = e = types = last = 0
        state = FIRST_STATE
        for j in range(start - 2, stop + 2):
            entry = index[uintp(code_at(codes, start, stop, j))]
            row, types = entry >> 4, (types << 4 | entry & 15) & 0xFFFFFF
            own, before = uintp(row) * _ROW, uintp(last) * _ROW
            pair = uintp(rows[before + uintp(PAIR_START)] + row) * uintp(4)
            known = rows[pair + uintp(3)] == last
            mixed = rows[before + uintp(NEXT_TYPE + (types & 15))]
            mixed += rows[own + uintp(PREVIOUS_TYPE + (types >> 4 & 15))]
            score = a + rows[own + uintp(5)] + windows[(types & 0xFFFF) * STATES]
            score += windows[uintp((types >> 8) * STATES + state)]
            a = b + rows[own + uintp(4)] + known * rows[pair + uintp(2)]
            b = c + rows[own + uintp(3)] + known * rows[pair + uintp(1)] + mixed
            c = d + rows[own + uintp(2)] + known * rows[pair]
            d, e, last = e + rows[own + uintp(1)], rows[own], row
            if j - 2 > start:
                if abs(score) <= too_close:
                    score = (
                        0 if _exact(codes, start, stop, j - 2, state, index, stored) >= 0 else -1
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
    stored: Keys,
) -> float:
    """The weights, added in litsea's order. `stored` has keys, weights, then the bias."""
    keys, exact = stored[: len(stored) // 2], stored[len(stored) // 2 :].view(np.float64)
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
