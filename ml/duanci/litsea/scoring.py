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
from duanci.litsea.tables import (
    HAS_TAGS,
    INDEX,
    KEYS_START,
    NEXT_TYPE,
    PAIR_START,
    PREVIOUS_TYPE,
    ROW,
    ROWS,
    TOO_CLOSE,
    WINDOWS,
    Whole,
)
from duanci.text.cells import Indices
from duanci.text.folding import Codes

BLOCK = 1024  # decisions
REACH = 5  # A decision sees three characters before it, and two after.
_TEMPLATES, _ROW = len(TEMPLATES), np.uintp(ROW)


@njit(cache=True, nogil=True)
def score_gaps(
    codes: Codes, stops: Indices | tuple[int], scores: NDArray[Any], table: Whole
) -> None:
    """Fill `scores` [codes + 1] for texts that end at `stops`. A word ends where one is 0 or more.

    A narrower type than int32 gets the high bits, and so the sign. Three short loops over a block
    beat one long one, which runs out of registers. Unsigned indices spare a test of the sign.
    """
    shift, start = 32 - 8 * scores.itemsize, 0
    has_tags, too_close = table[HAS_TAGS], table[TOO_CLOSE]
    work = np.empty((2, min(len(codes), BLOCK) + REACH), np.int32)
    entries, sums = work[0], work[1]
    for stop in stops:
        state = FIRST_STATE
        for first in range(start + 1, stop, BLOCK):
            count, types = min(BLOCK, stop - first), 0
            for i in range(count + REACH):
                entries[i] = table[uintp(INDEX + code_at(codes, start, stop, first + i - 3))]
            _add_characters(entries, count + REACH, table[ROWS:], sums)
            for i in range(REACH):
                types = types << 4 | entries[i] & 15
            for i in range(count):
                types = (types << 4 | entries[i + REACH] & 15) & 0xFFFFFF
                score = sums[i + REACH] + table[uintp(WINDOWS + (types & 0xFFFF) * STATES)]
                score += table[uintp(WINDOWS + (types >> 8) * STATES + state)]
                if abs(score) <= too_close:
                    score = 0 if _exact(codes, start, stop, first + i, state, table) >= 0 else -1
                scores[uintp(first + i)] = score >> shift
                if has_tags:  # Otherwise no decision waits for the last.
                    state = next_state(state, score >= 0)
        scores[stop] = 0
        scores[start], start = -1, stop + 1


@njit(cache=True, forceinline=True)
def _add_characters(entries: Whole, count: int, rows: Whole, sums: Whole) -> None:
    """Each character adds to the six decisions that can see it, which wait in `a` to `e`."""
    a = b = c = d = e = 0
    last = last_type = uintp(0)
    for i in range(count):
        row, own_type = uintp(entries[i] >> 4), uintp(entries[i] & 15)
        own, before = row * _ROW, last * _ROW
        pair = (uintp(rows[before + uintp(PAIR_START)]) + row) * uintp(4)
        pair *= uintp(uintp(rows[pair + uintp(3)]) == last)  # The first row is all zeros.
        mixed = rows[before + uintp(NEXT_TYPE) + own_type]
        mixed += rows[own + uintp(PREVIOUS_TYPE) + last_type]
        sums[i] = a + rows[own + uintp(5)]
        a = b + rows[own + uintp(4)] + rows[pair + uintp(2)]
        b = c + rows[own + uintp(3)] + rows[pair + uintp(1)] + mixed
        c = d + rows[own + uintp(2)] + rows[pair]
        d, e, last, last_type = e + rows[own + uintp(1)], rows[own], row, own_type


@njit(cache=True)
def _exact(codes: Codes, start: int, stop: int, i: int, state: int, table: Whole) -> float:
    """The weights, added in litsea's order."""
    index, stored = table[INDEX:], table[table[KEYS_START] :].view(np.int64)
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
