"""Merge a model's weights, so that scoring takes a few look-ups for each character."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from duanci.litsea.features import (
    FIRST_TAGGED,
    STATES,
    TEMPLATE_BITS,
    TEMPLATES,
    Part,
    key_names,
    tag_in,
)
from duanci.litsea.files import BoundaryModel
from duanci.litsea.languages import Language
from duanci.text.hash_table import Keys
from duanci.text.sparse_rows import interleave

# A character's row: its weight at the offsets -3 to 2, where its pairs start, then its weight by
# the type after it, and by the type before it.
PAIR_START, NEXT_TYPE, PREVIOUS_TYPE, ROW = 6, 8, 20, 32
LARGEST_BITS = 24  # 43 weights of this size fit in 31 bits.
ROUNDING = 32  # Each of 43 weights is rounded by half a unit at most.


# Each array costs time in every call, so there is one. It has three numbers; the index of codes;
# the windows of types; the rows and pairs; then, in 64 bits, the keys, their weights and the bias.
HAS_TAGS, TOO_CLOSE, KEYS_START, INDEX = range(4)
WINDOWS = 17 << 16 | 64  # past the last pad
ROWS = WINDOWS + 16**4 * STATES

Whole = NDArray[np.int32]


class Tables(NamedTuple):
    table: Whole
    unit: float  # what a score of 1 is in the model's own weights


def build_tables(model: BoundaryModel, language: Language) -> Tables:
    keys, exact = _numbered(model, language)
    del model  # Its strings would add 30 MB to the peak.
    power = math.frexp(abs(exact).max())[1] - LARGEST_BITS
    weights = np.rint(np.ldexp(exact, -power)).astype(np.int32)
    templates = keys & (1 << TEMPLATE_BITS) - 1
    groups = [
        (parts, keys[templates == t], weights[:-1][templates == t])
        for t, parts in enumerate(TEMPLATES)
    ]
    plain, single, double = (
        [g for g in groups if sum(p.kind == "c" for p in g[0]) == n] for n in range(3)
    )

    index, rows = _merge_characters(single, double, language)
    windows = _merge_types(plain, weights[-1], len(language.type_names))
    pairs = _merge_pairs(double, index, rows)
    rows[:, PAIR_START] += rows.size // 4
    tail = np.concatenate([rows.ravel(), pairs.ravel(), keys.view(np.int32), exact.view(np.int32)])
    table = np.zeros(ROWS + len(tail), np.int32)
    table[HAS_TAGS] = (templates >= FIRST_TAGGED).any()
    table[TOO_CLOSE] = -1 if (np.ldexp(weights, power) == exact).all() else ROUNDING
    table[KEYS_START], table[ROWS:] = ROWS + rows.size + pairs.size, tail
    for start, values in ((INDEX, index), (WINDOWS, windows.ravel())):
        used = np.flatnonzero(values)
        table[start + used] = values[used]  # Pages that stay zero take no memory.
    return Tables(table, math.ldexp(1, power))


def _numbered(model: BoundaryModel, language: Language) -> tuple[Keys, Any]:
    """The keys that can fire, in order; and their weights, then the bias."""
    number, count = key_names(language.code).number, len(model.weights)
    keys = np.fromiter((-1 if (n := number(k)) is None else n for k in model.weights), int, count)
    order = keys.argsort()[np.count_nonzero(keys < 0) :]
    return keys[order], np.append(
        np.fromiter(model.weights.values(), float, count)[order], model.bias
    )


Groups = list[tuple[list[Part], Keys, Any]]  # each template's parts, keys and weights


def _merge_characters(groups: Groups, pairs: Groups, language: Language) -> tuple[Any, Any]:
    """For each code, 16 times the number of its row plus its type; and the rows."""
    groups = [(sorted(parts), keys, weights) for parts, keys, weights in groups]  # c, then y
    found = [p.of(keys) for parts, keys, _ in groups + pairs for p in parts if p.kind == "c"]
    codes, counts = np.unique(np.concatenate(found), return_counts=True)
    index, typed = np.zeros(len(language.types), np.uint32), np.flatnonzero(language.types)
    index[typed] = language.types[typed]
    rows = np.zeros((len(codes) + 1, ROW), np.int32)
    # Common characters have many keys. With low numbers, they lie together in the cache.
    index[codes[np.argsort(-counts)]] += 16 * np.arange(1, len(codes) + 1, dtype=np.uint32)
    for (character, *types), keys, weights in groups:
        row, own_type = divmod(index[character.of(keys)], 16)
        if not types:
            rows[row, character.offset + 3] += weights
        elif types[0].offset == character.offset:
            fires = types[0].of(keys) == own_type
            rows[row[fires], character.offset + 3] += weights[fires]
        else:
            first = NEXT_TYPE if types[0].offset > character.offset else PREVIOUS_TYPE
            rows[row, first + types[0].of(keys)] += weights
    return index, rows


def _merge_pairs(groups: Groups, index: Any, rows: Any) -> Any:
    """[slots, 4]: a pair's weights with its first character at -2, -1 and 0, then that one's row.

    Its slot is the first row's start plus the second row's number, so finding it takes no search.
    """
    places = [(index[a.of(keys)] >> 4, index[b.of(keys)] >> 4) for (a, b), keys, _ in groups]
    firsts, seconds = np.unique(np.concatenate(places, 1).astype(np.int64), axis=1)
    rows[:, PAIR_START] = interleave(np.searchsorted(firsts, np.arange(len(rows) + 1)), seconds)
    pairs = np.zeros((rows[:, PAIR_START].max() + len(rows), 4), np.int32)
    for (parts, _, weights), (first, second) in zip(groups, places, strict=True):
        slots = rows[first, PAIR_START] + second
        pairs[slots, parts[0].offset + 2], pairs[slots, 3] = weights, first
    return pairs


def _merge_types(groups: Groups, bias: int, types: int) -> Any:
    """[four types, states]: the types at -3 to 0, by state. Column 0 is for those at -1 to 2."""
    windows = np.zeros((16, 16, 16, 16, STATES), np.int32)
    used = windows[:types, :types, :types, :types]
    used[..., 1:] = bias
    axes = np.ix_(*[range(types)] * 4, range(1, STATES))
    tags = {
        k: np.array([tag_in.py_func(state, k) for state in range(1, STATES)]) for k in (-3, -2, -1)
    }
    for parts, keys, weights in groups:
        table = np.zeros([types] * len(parts), np.int32)
        table[tuple(part.of(keys) for part in parts)] = weights
        first, columns = (-1, slice(0, 1)) if parts[-1].offset > 0 else (-3, slice(1, None))
        used[..., columns] += table[
            tuple(tags[p.offset] if p.kind == "t" else axes[p.offset - first] for p in parts)
        ]
    return windows.reshape(-1, STATES)
