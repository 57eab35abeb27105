"""A table of whole numbers that compiled code can probe. A slot's number indexes its values."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

MISSING = -1
MIXER = 0x2545F4914F6CDD1D  # The high bits of a key times this depend on all of the key.
Keys = NDArray[np.int64]


def new_table(room: float) -> Keys:
    """More than `room` empty slots."""
    return np.full(1 << int(room + 2).bit_length(), MISSING, np.int64)


@njit(cache=True, forceinline=True)
def find_slot(keys: Keys, key: int) -> int:
    """The slot that holds `key`, or the empty one where it would go."""
    mask = len(keys) - 1
    slot = (key * MIXER >> 36) & mask
    while (keys[slot] != key) & (keys[slot] != MISSING):
        slot = (slot + 1) & mask
    return slot


@njit(cache=True)
def insert(keys: Keys, new: Keys) -> Keys:
    """The slot of each of the `new` keys."""
    slots = np.empty_like(new)
    for i, key in enumerate(new):
        slots[i] = find_slot(keys, key)
        keys[slots[i]] = key
    return slots
