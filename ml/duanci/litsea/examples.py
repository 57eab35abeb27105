"""Training rows, from segmented sentences or from litsea's feature files."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import islice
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

CHUNK_ROWS, CHUNK_SENTENCES = 8192, 256
LABELS = {"1": True, "-1": False, "B": True, "O": False}
_TEMPLATES = len(TEMPLATES)


class Lines(NamedTuple):
    codes: Codes  # sentences, each followed by a line feed
    is_cut: Flags  # [codes + 1]
    stops: Indices  # where each sentence ends


class Rows(NamedTuple):
    keys: Keys  # [decisions, templates]; MISSING where a file gives none
    labels: Flags  # [decisions] whether a word starts there
    lines: Lines | None = None  # their text, which a feature file lacks


class Corpus:
    """Sentences in 5 bytes a character. Their keys are made again on each pass.

    With `shuffle`, each pass has a new order.
    """

    def __init__(
        self,
        sentences: Sequence[Sequence[str]],
        language: Language,
        tag_free: bool,
        shuffle: bool = False,
    ) -> None:
        self._shuffle, self._rng = shuffle, np.random.default_rng(0)
        if shuffle:
            sentences = [sentences[i] for i in self._rng.permutation(len(sentences))]
        self._types, self._templates = language.types, np.array(templates_of(language, tag_free))
        self._parts = []
        for first in range(0, len(sentences), CHUNK_SENTENCES):
            part = sentences[first : first + CHUNK_SENTENCES]
            words = [word for sentence in part for word in (*sentence, "\n")]
            codes = to_codes("".join(words))
            is_cut = np.zeros(len(codes) + 1, np.bool_)
            is_cut[np.cumsum([0, *map(len, words)])] = True
            stops = np.cumsum([sum(map(len, sentence)) + 1 for sentence in part]) - 1
            self._parts.append(Lines(codes, is_cut, stops))

    def __iter__(self) -> Iterator[Rows]:
        if self._shuffle:
            self._parts = [self._parts[i] for i in self._rng.permutation(len(self._parts))]
        for lines in self._parts:
            keys, labels = _extract(*lines, self._types, self._templates)
            yield Rows(keys, labels, lines)


@njit(cache=True)
def _extract(
    codes: Codes, is_cut: Flags, stops: Indices, types: NDArray[np.int32], templates: Indices
) -> tuple[Keys, Flags]:
    rows, labels = np.empty((len(codes), len(templates)), np.int64), np.empty(len(codes), np.bool_)
    window, keys, count, start = np.zeros(16, np.int64), np.empty(_TEMPLATES, np.int64), 0, 0
    for stop in stops:
        state = FIRST_STATE
        for i in range(start + 1, stop):
            write_keys(codes, start, stop, i, state, types, window, keys)
            for column, template in enumerate(templates):
                rows[count, column] = keys[template]
            labels[count], state, count = is_cut[i], next_state(state, is_cut[i]), count + 1
        start = stop + 1
    return rows[:count], labels[:count]


def feature_lines(chunks: Iterable[Rows], language: Language) -> Iterator[str]:
    name = cache(key_names(language.code).name)
    for keys, labels, _ in chunks:
        for row, label in zip(keys.tolist(), labels.tolist(), strict=True):
            yield "\t".join(["1" if label else "-1", *sorted(map(name, row))]) + "\n"


def read_features(path: Path, language: Language, tag_free: bool) -> list[Rows]:
    number, wanted = cache(key_names(language.code).number), templates_of(language, tag_free)
    lines = ((n, line) for n, line in enumerate(read_lines(path), 1) if line.strip())
    chunks = []
    while chunk := list(islice(lines, CHUNK_ROWS)):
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
