"""Training rows, from segmented sentences or from litsea's feature files."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from duanci.errors import DuanciError
from duanci.litsea.features import (
    FIRST_STATE,
    TEMPLATE_BITS,
    TEMPLATES,
    key_names,
    next_state,
    templates_of,
    write_keys,
)
from duanci.litsea.languages import Language
from duanci.text.cells import Flags, Indices
from duanci.text.folding import Codes, to_codes
from duanci.text.hash_table import MISSING, Keys
from duanci.text.reading import read_lines

CHUNK = 8192  # rows
LABELS = {"1": True, "-1": False, "B": True, "O": False}
_TEMPLATES = len(TEMPLATES)


class Rows(NamedTuple):
    keys: Keys  # [decisions, templates]; MISSING where a file gives none
    labels: Flags  # [decisions] whether a word starts there


class Corpus:
    """Sentences in 5 bytes a character. Their keys are made again on each pass."""

    def __init__(
        self, sentences: Sequence[Sequence[str]], language: Language, tag_free: bool
    ) -> None:
        self._types, self._templates = language.types, np.array(templates_of(language, tag_free))
        self._codes = to_codes("".join(map("".join, sentences)))
        self._is_cut = np.zeros(len(self._codes) + 1, np.bool_)
        self._is_cut[np.fromiter(map(len, chain.from_iterable(sentences)), np.int64).cumsum()] = (
            True
        )
        self._bounds = np.cumsum([0, *(sum(map(len, words)) for words in sentences)])

    def __iter__(self) -> Iterator[Rows]:
        for first in range(0, len(self._codes), CHUNK):
            arrays = self._codes, self._is_cut, self._bounds, self._types, self._templates
            yield Rows(*_extract(first, min(first + CHUNK, len(self._codes)), *arrays))


@njit(cache=True)
def _extract(
    first: int,
    last: int,
    codes: Codes,
    is_cut: Flags,
    bounds: Indices,
    types: NDArray[np.int32],
    templates: Indices,
) -> tuple[Keys, Flags]:
    rows, labels = (
        np.empty((last - first, len(templates)), np.int64),
        np.empty(last - first, np.bool_),
    )
    window, keys, count = np.zeros(16, np.int64), np.empty(_TEMPLATES, np.int64), 0
    for i in range(first, last):
        sentence = np.searchsorted(bounds, i, "right")
        start, state = bounds[sentence - 1], FIRST_STATE
        if i > start:
            for earlier in range(max(i - 3, start + 1), i):
                state = next_state(state, is_cut[earlier])
            write_keys(codes, start, bounds[sentence], i, state, types, window, keys)
            for column, template in enumerate(templates):
                rows[count, column] = keys[template]
            labels[count] = is_cut[i]
            count += 1
    return rows[:count], labels[:count]


def feature_lines(chunks: Iterable[Rows], language: Language) -> Iterator[str]:
    name = cache(key_names(language.code).name)
    for keys, labels in chunks:
        for row, label in zip(keys.tolist(), labels.tolist(), strict=True):
            yield "\t".join(["1" if label else "-1", *sorted(map(name, row))]) + "\n"


def read_features(path: Path, language: Language, tag_free: bool) -> list[Rows]:
    number, wanted = cache(key_names(language.code).number), templates_of(language, tag_free)
    lines = ((n, line) for n, line in enumerate(read_lines(path), 1) if line.strip())
    chunks = []
    while chunk := list(islice(lines, CHUNK)):
        keys, labels = np.full((len(chunk), _TEMPLATES), MISSING), []
        for row, (place, line) in zip(keys, chunk, strict=True):
            label, *names = line.split("\t")
            numbers = [n for name in names if (n := number(name)) is not None]
            if label not in LABELS or len(numbers) != len(names):
                raise DuanciError(
                    f"{path}:{place}: give 1 or -1, then {language.code} keys, with tabs between"
                )
            row[[n & (1 << TEMPLATE_BITS) - 1 for n in numbers]] = numbers
            labels.append(LABELS[label])
        chunks.append(Rows(keys.take(wanted, 1), np.array(labels)))
    return chunks
