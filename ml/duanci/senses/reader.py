"""A tap in; the word and its meanings out."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, partial
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from duanci.dictionary.cedict import Dictionary
from duanci.loading import DEFAULT_MODEL, load
from duanci.segmentation.base import Segmenter
from duanci.senses.inventory import Cluster, Inventory

CONTEXT = 512  # the most characters that a tap reads on each side
REMEMBERED_WORDS = 1 << 15
_SENTENCE_END = re.compile(r"[。！？；]+[”’」』）]*|\n")


class Meaning(NamedTuple):
    pinyin: str  # numbered, as in CC-CEDICT
    glosses: list[str]
    score: float  # the scores of a word's meanings add up to 1; a cross-reference has 0
    traditional: str
    simplified: str
    classifiers: list[str]
    label: str  # in Chinese, if we have one


@dataclass(frozen=True)
class Word:
    text: str
    start: int
    end: int
    senses: list[Meaning]  # best first; none if the dictionary lacks the word
    _split: Callable[[], list[str]] = field(repr=False, compare=False)

    @cached_property
    def parts(self) -> list[str]:
        """Its dictionary pieces; none for a single character, a number or a Latin word."""
        parts = self._split()
        return parts if len(parts) > 1 else []


class Reader:
    """Meanings are ranked by how common they are. `segmenter` is one, or a model's name or path."""

    def __init__(
        self,
        segmenter: Segmenter | str | Path = DEFAULT_MODEL,
        dictionary: Dictionary | str | Path | None = None,
        threads: int | None = None,
    ) -> None:
        if not isinstance(dictionary, Dictionary):
            dictionary = Dictionary(dictionary)
        if not isinstance(segmenter, Segmenter):
            segmenter = load(segmenter, dictionary=dictionary, threads=threads)
        self._segmenter, self._inventory = segmenter, Inventory(dictionary)
        self._clusters = lru_cache(REMEMBERED_WORDS)(self._find_clusters)

    def lookup(self, text: str, start: int, end: int | None = None) -> Word:
        """The word at the offset `start`, or the selection `text[start:end]`."""
        if not 0 <= start < (start + 1 if end is None else end) <= len(text):
            place = f"offset {start}" if end is None else f"range {start}:{end}"
            raise IndexError(f"the {place} is not within a text of {len(text)} characters")
        if end is not None:
            return self._word(text, start, end)
        left, right = max(start - CONTEXT, 0), start + CONTEXT
        for mark in _SENTENCE_END.finditer(text, left, right):
            if mark.end() > start:
                right = mark.end()
                break
            left = mark.end()
        cuts = [left, *(self._segmenter.boundaries(text[left:right]) + left).tolist()]
        return next(self._word(text, a, b) for a, b in pairwise(cuts) if start < b)

    def annotate(self, text: str) -> list[Word]:
        """A word for every token."""
        cuts = [0, *self._segmenter.boundaries(text).tolist()]
        return [self._word(text, start, end) for start, end in pairwise(cuts)]

    def _word(self, text: str, start: int, end: int) -> Word:
        clusters = self._clusters(text[start:end])
        total = sum(cluster.frequency for cluster in clusters) or 1
        senses = [_meaning(cluster, cluster.frequency / total) for cluster in clusters]
        return Word(
            text[start:end], start, end, senses, partial(self._segmenter.split, text, start, end)
        )

    def _find_clusters(self, word: str) -> list[Cluster]:
        """A word that has only cross-references shows the meanings that they point to, first."""
        own = self._inventory.of_word(word)
        if not all(cluster.is_trivial for cluster in own):
            return own
        found = []
        for reference in (
            r for cluster in own for sense in cluster.senses for r in sense.references
        ):
            clusters = [
                c for c in self._inventory.of_word(reference.traditional) if not c.is_trivial
            ]
            same_reading = [c for c in clusters if c.entry.pinyin == reference.pinyin]
            found += [cluster for cluster in same_reading or clusters if cluster not in found]
        return sorted(found, key=lambda cluster: -cluster.frequency) + own


def _meaning(cluster: Cluster, score: float) -> Meaning:
    traditional, simplified, pinyin, _ = cluster.entry
    classifiers = [sense.text for sense in cluster.senses if sense.is_classifier]
    return Meaning(
        pinyin, cluster.glosses, score, traditional, simplified, classifiers, cluster.label
    )
