"""A trie of folded words, as a hash table of (node, code) pairs that compiled code can walk."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from duanci.dictionary.cedict import Dictionary
from duanci.text.folding import Codes, fold
from duanci.text.hash_table import MISSING, find_slot, new_table

ROOT = 1 << 40  # No slot has this number.
LONGEST_WORD = 19  # The app's limit, and the number of width embeddings.
_SEPARATOR = ord("\n")
_COMMA = re.compile("[，,、]")


class Trie(NamedTuple):
    keys: NDArray[np.int64]  # [slots] node << 21 | code; a node is the number of its slot
    words: NDArray[np.int32]  # [slots] the number of the word that ends at a node, or MISSING


def build_trie(codes: Codes) -> Trie:
    """`codes` holds the words, each followed by a line feed."""
    keys = new_table(1.25 * len(codes))
    trie = Trie(keys, np.full(len(keys), MISSING, np.int32))
    _insert(trie.keys, trie.words, codes)
    return trie


def headword_trie(dictionary: Dictionary) -> Trie:
    """Every headword that can be one word, in both scripts and in their regional spellings."""
    return word_trie(word for entry in dictionary for word in entry.spellings)


def word_trie(words: Iterable[str]) -> Trie:
    """A saying with a comma in it is never one word."""
    kept = (word for word in words if 1 < len(word) <= LONGEST_WORD and not _COMMA.search(word))
    return build_trie(fold("".join(word + "\n" for word in kept)))


@njit(cache=True, inline="always")
def child(keys: NDArray[np.int64], node: int, code: int) -> int:
    slot = find_slot(keys, node << 21 | code)
    return MISSING if keys[slot] == MISSING else slot


@njit(cache=True)
def _insert(keys: NDArray[np.int64], words: NDArray[np.int32], codes: Codes) -> None:
    node, count = ROOT, 0
    for code in codes:
        if code == _SEPARATOR:
            words[node] = count
            node, count = ROOT, count + 1
        else:
            key = node << 21 | code
            node = find_slot(keys, key)
            keys[node] = key
