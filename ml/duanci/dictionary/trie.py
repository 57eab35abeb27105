"""A trie of folded words, as a double array that compiled code can walk."""

import re
import sys
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numba import njit, uintp
from numpy.typing import NDArray

from duanci.dictionary.cedict import Dictionary
from duanci.text.caching import cached_arrays
from duanci.text.folding import Codes, fold
from duanci.text.hash_table import MISSING, find_slot, new_table
from duanci.text.sparse_rows import interleave

ROOT = 0
OWNER, START, WORD = range(3)
LONGEST_WORD = 19  # The app's limit, and the number of width embeddings.
_SEPARATOR = ord("\n")
_COMMA = re.compile("[，,、]")


class Trie(NamedTuple):
    """A node's child is at its START plus the character's column, if OWNER there is that START."""

    columns: Codes  # [code points]; 0 for a character that is in no word
    nodes: NDArray[np.int32]  # [slots, 3]; WORD numbers the word that ends there, or is MISSING


def build_trie(codes: Codes) -> Trie:
    """`codes` holds the words, each followed by a line feed."""
    parents, letters, words = _list_nodes(codes, new_table(len(codes)))
    found, counts = np.unique(letters[1:], return_counts=True)
    columns = np.zeros(sys.maxunicode + 1, np.uint32)
    columns[found[np.argsort(-counts)]] = np.arange(1, len(found) + 1)  # the commonest first

    sizes = np.bincount(parents[1:], minlength=len(parents))
    rows = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
    children = 1 + np.lexsort((parents[1:], -sizes[parents[1:]]))
    starts = np.zeros(len(parents), np.int64)  # No slot is owned by a leaf's 0.
    own_columns = columns[letters[children]].astype(np.int64)
    starts[rows] = interleave(np.concatenate([[0], sizes[rows].cumsum()]), own_columns)
    nodes = np.full((starts.max() + len(found) + 1, 3), MISSING, np.int32)
    nodes[ROOT, START], owners = starts[ROOT], starts[parents[children]]
    nodes[owners + own_columns] = np.stack([owners, starts[children], words[children]], 1)
    return Trie(columns, nodes)


def headword_trie(dictionary: Dictionary) -> Trie:
    """Every headword that can be one word, in both scripts and in their regional spellings."""
    words = (word for entry in dictionary for word in entry.spellings)
    return Trie(*cached_arrays("headwords", dictionary.path, lambda: word_trie(words)))


def word_trie(words: Iterable[str]) -> Trie:
    """A saying with a comma in it is never one word."""
    kept = (word for word in words if 1 < len(word) <= LONGEST_WORD and not _COMMA.search(word))
    return build_trie(fold("".join(word + "\n" for word in kept)))


@njit(cache=True, forceinline=True)
def child(columns: Codes, nodes: NDArray[np.int32], node: int, code: int) -> int:
    start = nodes[uintp(node), START]
    slot = start + columns[code]
    return slot if nodes[uintp(slot), OWNER] == start else MISSING


@njit(cache=True)
def _list_nodes(codes: Codes, keys: NDArray[np.int64]) -> NDArray[np.int32]:
    """[3, nodes]: each one's parent, character and word. `keys` is an empty hash table."""
    listed, numbers = np.empty((3, len(codes) + 1), np.int32), np.empty(len(keys), np.int32)
    node, word, count = ROOT, 0, 1
    for code in codes:
        if code == _SEPARATOR:
            listed[2, node] = word
            node, word = ROOT, word + 1
        else:
            slot = find_slot(keys, node << 21 | code)
            if keys[slot] == MISSING:
                keys[slot], numbers[slot] = node << 21 | code, count
                listed[0, count], listed[1, count], listed[2, count] = node, code, MISSING
                count += 1
            node = numbers[slot]
    return listed[:, :count]
