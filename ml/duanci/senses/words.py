"""What a look-up gives."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from html import escape
from operator import itemgetter
from typing import NamedTuple

from duanci.dictionary.pinyin import with_tone_marks
from duanci.segmentation.head import Floats
from duanci.senses.inventory import Cluster


class Meaning(NamedTuple):
    pinyin: str  # numbered, as in CC-CEDICT
    glosses: list[str]
    score: float  # the scores of a word's meanings add up to 1; a cross-reference has 0
    traditional: str
    simplified: str
    classifiers: list[str]
    label: str  # in Chinese, if we have one

    def as_cells(self) -> str:
        """For a row of an HTML table."""
        cells = with_tone_marks(self.pinyin), "; ".join(self.glosses), f"{self.score:.0%}"
        return "".join(f"<td>{escape(cell)}" for cell in cells)


@dataclass(frozen=True)
class Word:
    """A novel has half a million words, so each makes its meanings only when asked."""

    text: str
    start: int
    end: int
    clusters: Sequence[Cluster] = field(repr=False, compare=False)  # the commonest first
    _scores: Floats | None = field(repr=False, compare=False)  # none: rank by frequency
    _split: Callable[[int, int], list[str]] = field(repr=False, compare=False)

    @cached_property
    def senses(self) -> list[Meaning]:
        """Best first; none if the dictionary lacks the word."""
        return [_meaning(self.clusters[place], score) for place, score in self.ranking()]

    def ranking(self) -> list[tuple[int, float]]:
        """The place in `clusters` and the score of each of `senses`, which is quicker to make."""
        if self._scores is None:
            total = sum(cluster.frequency for cluster in self.clusters) or 1
            return [(place, c.frequency / total) for place, c in enumerate(self.clusters)]
        scores = self._scores.tolist() + [0.0] * (len(self.clusters) - len(self._scores))
        return sorted(enumerate(scores), key=itemgetter(1), reverse=True)

    @cached_property
    def parts(self) -> list[str]:
        """Its dictionary pieces; none for a single character, a number or a Latin word."""
        parts = self._split(self.start, self.end)
        return parts if len(parts) > 1 else []

    def _repr_html_(self) -> str:
        rows = "".join(f"<tr>{meaning.as_cells()}" for meaning in self.senses)
        return f"<table><tr><th colspan=3>{escape(self.text)}{rows}</table>"


def _meaning(cluster: Cluster, score: float) -> Meaning:
    traditional, simplified, pinyin, _ = cluster.entry
    classifiers = [sense.text for sense in cluster.senses if sense.is_classifier]
    return Meaning(
        pinyin, cluster.glosses, score, traditional, simplified, classifiers, cluster.label
    )
