"""Train the word tagger of a two-stage model: an averaged perceptron with a class for each tag."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
from numba import njit
from numpy.typing import NDArray

from duanci.errors import DuanciError
from duanci.evaluation.sentences import Sentence
from duanci.litsea.files import BoundaryModel, ClassModel
from duanci.litsea.languages import Language
from duanci.litsea.two_stage import TAGS, Lexicon, TwoStageModel
from duanci.litsea.word_features import FEATURE_SETS, NAMES, WordKeys, word_key
from duanci.text.cells import Indices
from duanci.text.folding import Codes, to_codes
from duanci.text.hash_table import MISSING, Keys
from duanci.training.recipe import PerceptronRecipe

MARGIN = 15.0
DAMPING = 0.15  # A key's step is its count to the power of minus this, so rare keys learn fastest.
SCALE = 16  # Weights are multiplied by this, and rounded.
RARE = 10  # A word seen no more often also stands in for the words that were never seen.
OPEN_TAGS = {"ADJ", "NOUN", "PROPN", "VERB"}
_TAGS = len(TAGS)


class TagLearner:
    def __init__(
        self, sentences: Sequence[Sentence], language: Language, recipe: PerceptronRecipe
    ) -> None:
        if not (sentences := [sentence for sentence in sentences if sentence.tags]):
            raise DuanciError(f"{recipe.path}: `features` needs tags; give CoNLL-U or word/TAG")
        counts: dict[str, Counter[str]] = defaultdict(Counter)
        for sentence in sentences:
            for word, tag in zip(sentence.words, sentence.tags, strict=True):
                counts[word][tag] += 1
        numbers = {word: number for number, word in enumerate(counts)}
        words = np.array([numbers[word] for s in sentences for word in s.words])
        keys = _extract(
            to_codes("".join(sentence.text for sentence in sentences)),
            np.cumsum([0, *(len(word) for s in sentences for word in s.words)]),
            np.cumsum([0, *(len(sentence.words) for sentence in sentences)]),
            words,
            np.array([NAMES.index(name) for name in FEATURE_SETS[recipe.features]]),
            language.types,
        )
        tags = np.array([TAGS.index(tag) for sentence in sentences for tag in sentence.tags])
        # The tagger is asked two things: one of a word's listed tags, and any tag for a new word.
        listed = np.array([[tag in seen for tag in TAGS] for seen in counts.values()])
        is_rare = np.array([seen.total() <= RARE and not w.isspace() for w, seen in counts.items()])
        known, new = np.flatnonzero(listed.sum(1)[words] > 1), np.flatnonzero(is_rare[words])
        keys = keys[np.concatenate([known, new])]
        keys[len(known) :, 0] = MISSING  # The first template is the word itself.
        self._choices = np.vstack([listed[words[known]], np.tile(listed.any(0), (len(new), 1))])
        self._keys, rows = np.unique(keys, return_inverse=True)
        self._rows = np.where(keys == MISSING, MISSING, rows).astype(np.int32)
        self._tags, self._recipe = tags[np.concatenate([known, new])], recipe
        self._classes = [TAGS[tag] for tag in np.unique(tags)]
        self._names = WordKeys(language, [*counts])
        self._lexicon = _in_other_cases(counts) | {w: dict(seen) for w, seen in counts.items()}

    def model(self) -> TwoStageModel:
        """With no boundary weights yet."""
        recipe, every = self._recipe, np.ones((len(self._keys), _TAGS), np.bool_)
        weights = _learn(self._rows, self._tags, self._choices, every, recipe.tagger_epochs)
        if recipe.tagger_keep < np.count_nonzero(weights):  # Learn again with only the largest.
            least = np.partition(abs(weights).ravel(), -recipe.tagger_keep)[-recipe.tagger_keep]
            weights = _learn(
                self._rows, self._tags, self._choices, abs(weights) >= least, recipe.tagger_epochs
            )
        whole = np.rint(SCALE * weights)
        names = {row: self._names.name(int(self._keys[row])) for row in whole.any(1).nonzero()[0]}
        found = {(names[row], TAGS[tag]): float(whole[row, tag]) for row, tag in np.argwhere(whole)}
        tagger = ClassModel(self._classes, found)
        return TwoStageModel(BoundaryModel({}), self._lexicon, tagger, recipe.dominance)


def _in_other_cases(counts: dict[str, Counter[str]]) -> Lexicon:
    """Keys heed letter case, so `great` lends its tags to `GREAT`, and to `Great`, a name too."""
    lexicon: dict[str, Counter[str]] = defaultdict(Counter)
    for word, seen in counts.items():
        lexicon[word.lower()] += seen
    for word, seen in [*lexicon.items()]:
        if word.islower():
            lexicon[word.upper()] = seen
            lexicon[word.capitalize()] = seen + Counter(["PROPN"] * (not seen.keys() - OPEN_TAGS))
    return {word: dict(seen) for word, seen in lexicon.items()}


@njit(cache=True)
def _extract(
    codes: Codes,
    offsets: Indices,
    firsts: Indices,
    words: Indices,
    templates: Indices,
    types: NDArray[np.int32],
) -> Keys:
    """[words, templates]. `offsets` bounds each word, and `firsts` each sentence's words."""
    keys = np.empty((len(words), len(templates)), np.int64)
    for sentence in range(len(firsts) - 1):
        origin = offsets[firsts[sentence]]
        line = codes[origin : offsets[firsts[sentence + 1]]]
        for i in range(firsts[sentence], firsts[sentence + 1]):
            start, end = offsets[i] - origin, offsets[i + 1] - origin
            for column, template in enumerate(templates):
                keys[i, column] = word_key(template, line, start, end, words[i], types)
    return keys


@njit(cache=True)
def _learn(
    rows: NDArray[np.int32],
    tags: Indices,
    choices: NDArray[np.bool_],
    allowed: NDArray[np.bool_],
    epochs: int,
) -> NDArray[np.float32]:
    """The mean weights [keys, tags] over all visits. Only the `allowed` ones change."""
    np.random.seed(0)
    weights, sums = np.zeros(allowed.shape, np.float32), np.zeros(allowed.shape, np.float32)
    steps = np.bincount(rows.ravel() + 1, minlength=len(weights) + 1)[1:] ** -DAMPING
    scores, visits = np.empty(_TAGS, np.float32), 0
    for _ in range(epochs):
        for i in np.random.permutation(len(rows)):
            keys, visits = rows[i][rows[i] != MISSING], visits + 1
            for tag in range(_TAGS):
                scores[tag] = MARGIN * (tag != tags[i]) if choices[i, tag] else -np.inf
            for key in keys:
                scores += weights[key]
            guess = scores.argmax()
            if guess != tags[i]:
                left = 1 - visits / (epochs * len(rows))
                for key in keys:
                    for tag, sign in ((tags[i], 1), (int(guess), -1)):
                        weights[key, tag] += sign * steps[key] * allowed[key, tag]
                        sums[key, tag] += sign * steps[key] * allowed[key, tag] * left
    return sums
