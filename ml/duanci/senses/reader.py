"""A tap in; the word and its meanings out."""

import re
from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np

from duanci.dictionary.cedict import Dictionary
from duanci.loading import DEFAULT_MODEL, FAST_MODEL, SENSE_MODEL, count_threads, lasting_name, load
from duanci.segmentation.base import Segmenter
from duanci.segmentation.head import Floats
from duanci.senses.inventory import Cluster, Inventory
from duanci.senses.loading import load_ranker
from duanci.senses.ranker import Ranker, Rivals, contested
from duanci.senses.words import Word
from duanci.text.cells import to_cells
from duanci.text.windows import split_blocks

BY_FREQUENCY = "frequency"
CONTEXT = 512  # the most characters that a tap reads on each side
_SENTENCE_END = re.compile(r"[。！？；]+[”’」』）]*|(?<!\s)\s*\n\s*")

Span = tuple[int, int]


def default_senses(segmenter: object) -> str:
    return BY_FREQUENCY if segmenter == FAST_MODEL else SENSE_MODEL


class Reader:
    """`segmenter` and `senses` are models, by name or path.

    `senses="frequency"` ranks with no neural model. It is the default beside `zh-fast`.
    """

    def __init__(
        self,
        segmenter: Segmenter | str | Path = DEFAULT_MODEL,
        dictionary: Dictionary | str | Path | None = None,
        threads: int | None = None,
        senses: Ranker | str | Path | None = None,
    ) -> None:
        senses = senses or default_senses(segmenter)
        if not isinstance(dictionary, Dictionary):
            dictionary = Dictionary(dictionary)
        if not isinstance(segmenter, Segmenter):
            segmenter = load(segmenter, dictionary=dictionary, threads=threads)
        self._segmenter, self.inventory = segmenter, Inventory(dictionary)
        self.threads, self._senses = count_threads(threads), senses
        self._ranker = senses if isinstance(senses, Ranker) else None
        if not isinstance(senses, Ranker) and senses != BY_FREQUENCY:
            self._ranker, self._senses = load_ranker(senses, threads), lasting_name(senses)
        # Only headwords are remembered, so the dictionary bounds both.
        self._clusters: dict[str, list[Cluster]] = {}
        self._rivals: dict[str, Rivals] = {}

    def __reduce__(self) -> tuple[object, ...]:
        return Reader, (self._segmenter, self.inventory.dictionary, self.threads, self._senses)

    def lookup(self, text: str, start: int, end: int | None = None) -> Word:
        """The word at the offset `start`, or the selection `text[start:end]`."""
        if not 0 <= start < (start + 1 if end is None else end) <= len(text):
            place = f"offset {start}" if end is None else f"range {start}:{end}"
            raise IndexError(f"the {place} is not within a text of {len(text)} characters")
        left, right = max(start - CONTEXT, 0), start + CONTEXT
        for mark in _SENTENCE_END.finditer(text, left, right):
            if mark.end() > start:
                right = mark.end()
                break
            left = mark.end()
        if end is None:
            cuts = [left, *(self._segmenter.boundaries(text[left:right]) + left).tolist()]
            start, end = next((a, b) for a, b in pairwise(cuts) if start < b)
        return self._words(text, [(start, end)], (left, right))[0]

    def annotate(self, text: str) -> list[Word]:
        """A word for every token."""
        ends = self._segmenter.boundaries(text)
        spans = [*pairwise([0, *ends.tolist()])]
        blocks = [0, *(int(block.offsets[-1]) for block in split_blocks(to_cells(text)))]
        words: list[Word] = []
        for block in pairwise(blocks):
            words += self._words(text, spans[len(words) : ends.searchsorted(block[1]) + 1], block)
        return words

    def clusters(self, word: str) -> list[Cluster]:
        """Of a word with no context: the commonest first."""
        return self._clusters.get(word) or self.inventory.shown_for(word)

    def parts(self, word: str) -> list[str]:
        """Of a word with no context."""
        return parts if len(parts := self._segmenter.split(word, 0, len(word))) > 1 else []

    def _words(self, text: str, spans: Sequence[Span], context: Span) -> list[Word]:
        written = [text[start:end] for start, end in spans]
        self._remember(dict.fromkeys(written).keys() - self._clusters.keys())
        scores: dict[int, Floats] = {}
        if self._ranker and (asked := [i for i, w in enumerate(written) if w in self._rivals]):
            places = np.array([spans[i] for i in asked]) - context[0]
            rivals = [self._rivals[written[i]] for i in asked]
            scores.update(
                zip(asked, self._ranker.score(text[slice(*context)], places, rivals), strict=True)
            )
        split = partial(self._segmenter.split, text)
        return [
            Word(word, start, end, self._clusters.get(word, ()), scores.get(i), split)
            for i, (word, (start, end)) in enumerate(zip(written, spans, strict=True))
        ]

    def _remember(self, words: set[str]) -> None:
        found = {word: clusters for word in words if (clusters := self.inventory.shown_for(word))}
        if self._ranker:
            asked = {word: rivals for word in found if (rivals := contested(found[word]))}
            self._rivals.update(zip(asked, self._ranker.prepare([*asked.values()]), strict=True))
        self._clusters |= found  # Last, so that another thread never finds half of a word.
