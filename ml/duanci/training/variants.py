"""More text for a teacher to label, made by swapping words of real sentences.

A student soon has the real text by heart. A swap puts words side by side that it has not met,
and we prefer one that makes a headword straddle the join, since that is what it must decide.
"""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from duanci.dictionary.cedict import Dictionary
from duanci.loading import load
from duanci.text.cells import Flags, Indices, is_han
from duanci.text.folding import fold
from duanci.text.windows import WINDOW

SWAPPED, SWAPPED_NAMES = 0.18, 0.6  # the shares of words, and of names
FROM_DICTIONARY = 0.12  # of swaps: any headword, which may be in no text
TRIES = 4  # for a word that straddles
NEW_NAMES = 8  # for each name in the text


def make_variants(
    texts: Sequence[str], dictionary: Dictionary, characters: int, seed: int
) -> list[str]:
    """In simplified characters, since both scripts are one to the model."""
    if not (texts and characters):
        return []
    to_simplified = str.maketrans(dictionary.simplifications)
    cuts = load(dictionary=dictionary).segment_batch(t.translate(to_simplified) for t in texts)
    swapper, variants = _Swapper(cuts, dictionary, np.random.default_rng(seed)), []
    while True:
        for text in swapper.sentences():
            variants.append(text[:WINDOW])
            if (characters := characters - len(variants[-1])) <= 0:
                return variants


class _Swapper:
    """Words are numbered: the headwords, the other words of the text, then new names."""

    def __init__(
        self, sentences: list[list[str]], dictionary: Dictionary, rng: np.random.Generator
    ) -> None:
        headwords = [*dict.fromkeys(entry.simplified for entry in dictionary)]
        tokens = ["\n", *(word for words in sentences for word in (*words, "\n"))]
        numbers = {word: i for i, word in enumerate(dict.fromkeys(chain(headwords, tokens)))}
        names = [w for w in [*numbers][len(headwords) :] if len(w) > 1 and is_han(fold(w)).all()]
        halves = rng.integers(len(names) or 1, size=(NEW_NAMES * len(names), 2)).tolist()
        words = [*numbers, *(names[a][:1] + names[b][1:] for a, b in halves)]

        self._rng, self._words = rng, np.array(words, object)
        self._headwords, self._first_new_name = len(headwords), len(numbers)
        self._tokens = np.array([numbers[word] for word in tokens])
        self._is_name = np.isin(self._tokens, [numbers[name] for name in names])
        firsts, lasts = (fold("".join(word[end] for word in words)) for end in (0, -1))
        self._is_han = is_han(firsts) & is_han(lasts)
        self._firsts, self._lasts = firsts.astype(np.int64), lasts.astype(np.int64)
        pairs = [numbers[word] for word in headwords if len(word) == 2]
        self._pairs = self._firsts[pairs] << 32 | self._lasts[pairs]
        # Each distinct pair of neighbours counts once, which favours the rarer words.
        before, after = self._tokens[:-1], self._tokens[1:]
        self._beside = {
            -1: np.unique((before << 32 | after)[self._is_han[after]]),
            1: np.unique((after << 32 | before)[self._is_han[before]]),
        }

    def sentences(self) -> list[str]:
        """Every sentence once, in a new order and with new swaps."""
        rng, tokens = self._rng, self._tokens.copy()
        shares = np.where(self._is_name, SWAPPED_NAMES, SWAPPED) * self._is_han[tokens]
        places = np.flatnonzero(rng.random(len(tokens)) < shares)
        for _ in range(TRIES):
            tokens[places] = self._draw(places)
            places = places[~self._straddles(tokens, places)]
        sentences = "".join(self._words[tokens].tolist()).split("\n")[1:-1]
        return [sentences[i] for i in rng.permutation(len(sentences))]

    def _draw(self, places: Indices) -> Indices:
        """For each place, a word that the text has beside one of its neighbours."""
        rng, words = self._rng, np.empty(len(places), np.int64)
        sides = rng.choice([-1, 1], len(places))
        for side, pairs in self._beside.items():
            starts = pairs.searchsorted(np.arange(len(self._words) + 1) << 32)
            neighbours = self._tokens[places[sides == side] + side]
            drawn = pairs[rng.integers(starts[neighbours], starts[neighbours + 1])]
            words[sides == side] = drawn & 0xFFFFFFFF
        rare = rng.random(len(places)) < FROM_DICTIONARY
        words[rare] = rng.integers(self._headwords, size=rare.sum())
        if (names := self._is_name[places]).any():
            words[names] = rng.integers(self._first_new_name, len(self._words), names.sum())
        return words

    def _straddles(self, tokens: Indices, places: Indices) -> Flags:
        joins = np.stack([places, places + 1])
        pairs = self._lasts[tokens[joins - 1]] << 32 | self._firsts[tokens[joins]]
        return np.asarray(np.isin(pairs, self._pairs).any(0))
