"""Run a two-stage model: litsea's words, each with its part of speech."""

from collections.abc import Iterable

import numpy as np
from numba import njit, uintp
from numpy.typing import NDArray

from duanci.dictionary.trie import ROOT, WORD, build_trie, child
from duanci.litsea.languages import Language
from duanci.litsea.two_stage import TAGS, TwoStageModel
from duanci.litsea.word_features import TEMPLATE_BITS, WordKeys, word_key
from duanci.segmentation.base import join_lines
from duanci.segmentation.perceptron import BareSegmenter
from duanci.text.cells import Indices
from duanci.text.folding import Codes, to_codes
from duanci.text.hash_table import MISSING, Keys, find_slot, insert, new_table
from duanci.text.tokens import Token, cut_lines, to_tokens

_TAGS = len(TAGS)
_MODULUS = 19  # The 17 powers of two leave different remainders, which tell a lone bit's place.
_PLACE_OF_BIT = np.zeros(_MODULUS, np.int64)
_PLACE_OF_BIT[(1 << np.arange(_TAGS)) % _MODULUS] = np.arange(_TAGS)


class TaggingSegmenter(BareSegmenter):
    has_tags = True

    def __init__(self, model: TwoStageModel, language: Language) -> None:
        super().__init__(model.boundary, language)
        weights = model.tagger.weights
        weighed = (key[3:] for key, _ in weights if key.startswith("WS:") and key[3:])
        words = [*dict.fromkeys([*model.lexicon, *weighed])]
        number = WordKeys(language, words).number
        numbers = {key: number(key) for key in dict.fromkeys(key for key, _ in weights)}
        found = np.array([n for n in numbers.values() if n is not None], np.int64)
        keys = new_table(1.5 * len(found))
        slots = np.full(len(keys), len(found), np.int32)  # An empty slot has the row of zeros.
        slots[insert(keys, found)] = np.arange(len(found))
        rows = np.zeros((len(found) + 1, _TAGS))
        row_of = {number: row for row, number in enumerate(found.tolist())}
        for (key, tag), weight in weights.items():
            if numbers[key] is not None:
                rows[row_of[numbers[key]], TAGS.index(tag)] = weight
        choices = [_choices(model, model.lexicon.get(word, {})) for word in [*words, ""]]
        self._tagger = (
            *build_trie(to_codes("".join(word + "\n" for word in words))),
            np.array(choices, np.int32),
            np.unique(found & (1 << TEMPLATE_BITS) - 1),
            language.types,
            keys,
            slots,
            rows,
        )

    def tag_batch(self, texts: Iterable[str]) -> list[list[tuple[str, str]]]:
        text, stops = join_lines(texts)
        marks = self._find_cuts(text, stops).view(np.int8)
        _tag_words(to_codes(text), stops, marks, *self._tagger)
        return cut_lines(text, marks, stops, TAGS)

    def tokens(self, text: str) -> list[Token]:
        (pairs,) = self.tag_batch([text])
        return to_tokens([word for word, _ in pairs], [tag for _, tag in pairs])


def _choices(model: TwoStageModel, counts: dict[str, int]) -> int:
    """A bit for each tag that a word with these counts may take."""
    if counts and max(counts.values()) / sum(counts.values()) >= model.dominance:
        tags = [max(counts, key=counts.__getitem__)]
    else:
        classes = model.tagger.classes
        tags = [tag for tag in counts if tag in classes] or classes or ["X"]
    return sum(1 << TAGS.index(tag) for tag in tags)


@njit(cache=True, nogil=True)
def _tag_words(
    codes: Codes,
    stops: Indices,
    marks: NDArray[np.int8],
    columns: Codes,
    nodes: NDArray[np.int32],
    choices: NDArray[np.int32],
    templates: Indices,
    types: NDArray[np.int32],
    keys: Keys,
    slots: NDArray[np.int32],
    rows: NDArray[np.float64],
) -> None:
    """Where `marks` ends a word, write 1 plus the number of its tag."""
    scores, first = np.empty(_TAGS), 0
    for stop in stops:
        line, start, node = codes[first:stop], 0, ROOT
        for end in range(1, len(line) + 1):
            if node != MISSING:
                node = child(columns, nodes, node, line[uintp(end - 1)])
            if not marks[uintp(first + end)]:
                continue
            word = MISSING if node == MISSING else nodes[uintp(node), WORD]
            allowed, best = choices[word], -1
            if allowed & (allowed - 1):
                scores[:] = 0
                for template in templates:
                    row = slots[find_slot(keys, word_key(template, line, start, end, word, types))]
                    for tag in range(_TAGS):
                        scores[tag] += rows[uintp(row), tag]
                for tag in range(_TAGS):
                    if allowed >> tag & 1 and (best < 0 or scores[tag] > scores[best]):
                        best = tag
            else:
                best = _PLACE_OF_BIT[allowed % _MODULUS]
            marks[uintp(first + end)], start, node = best + 1, end, ROOT
        first = stop + 1
