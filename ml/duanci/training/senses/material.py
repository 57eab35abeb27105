"""Gather what a sense recipe names, as short passages with their ambiguous words."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

from duanci.errors import DuanciError
from duanci.evaluation.contexts import Context, read_contexts
from duanci.evaluation.corpora import index_sentences, list_files
from duanci.evaluation.readings import read_readings
from duanci.loading import load
from duanci.segmentation.base import Segmenter
from duanci.senses.encoder import WINDOW
from duanci.senses.inventory import Cluster, Inventory
from duanci.senses.reader import BY_FREQUENCY, Reader
from duanci.training.material import Sieve, gather_raw
from duanci.training.recipe import SenseRecipe

REACH = 16  # A labelled sentence keeps this many characters on each side of its labels.

log = logging.getLogger(__name__)


class Target(NamedTuple):
    start: int
    end: int
    rows: tuple[int, ...]  # the word's clusters, in the catalogue
    right: tuple[int, ...] = ()  # several if only the reading is known; none if unlabelled
    natural: bool = True  # drawn from real text, where common meanings are more likely


class Passage(NamedTuple):
    text: str
    targets: list[Target]

    def part(self, start: int, stop: int) -> "Passage":
        inside = (t for t in self.targets if start <= t.start and t.end <= stop)
        moved = [t._replace(start=t.start - start, end=t.end - start) for t in inside]
        return Passage(self.text[start:stop], moved)


class Catalogue:
    """Numbers the clusters that have labels, as their words turn up."""

    def __init__(self, inventory: Inventory) -> None:
        self.clusters: list[Cluster] = []
        self._inventory = inventory
        self._numbers: dict[str, int] = {}
        self._words: dict[str, dict[int, Cluster]] = {}

    def of_word(self, word: str) -> dict[int, Cluster]:
        """Nothing, if there is no choice to make."""
        if word not in self._words:
            clusters = [c for c in self._inventory.shown_for(word) if c.label]
            self._words[word] = {self._number(c): c for c in clusters if len(clusters) > 1}
        return self._words[word]

    def _number(self, cluster: Cluster) -> int:
        if cluster.key not in self._numbers:
            self._numbers[cluster.key] = len(self.clusters)
            self.clusters.append(cluster)
        return self._numbers[cluster.key]


@dataclass(frozen=True)
class SenseMaterial:
    passages: list[Passage]
    clusters: list[Cluster]
    dev: dict[str, list[Context]]
    rare: list[Context]  # kept from the encoder, so that they show how it does on new words


def gather_senses(recipe: SenseRecipe, inventory: Inventory) -> SenseMaterial:
    public, catalogue = index_sentences(recipe.find(*recipe.raw)), Catalogue(inventory)
    segmenter = load(dictionary=inventory.dictionary)
    lost: list[str] = []

    def read(*patterns: str) -> list[Context]:
        files = list_files(recipe.find(*patterns))
        return [context for file in files for context in read_contexts(file, public, lost)]

    dev = {pattern: read(pattern) for pattern in recipe.dev}
    readings = [
        r for file in list_files(recipe.find(*recipe.readings)) for r in read_readings(file)
    ]
    held_out = [context.text for context in chain(read(*recipe.held_out), *dev.values())]
    sieve = Sieve(inventory.dictionary, held_out + [r.text for r in readings if r.is_held_out])

    targets: dict[str, list[Target]] = defaultdict(list)
    for patterns, natural in ((recipe.labels, True), (recipe.examples, False)):
        for context in read(*patterns):
            clusters, start = catalogue.of_word(context.word), len(context.before)
            right = (
                n for n, c in clusters.items() if context.is_shown_by(c.entry.pinyin, c.glosses)
            )
            target = Target(start, start + len(context.word), (*clusters,), (*right,)[:1], natural)
            targets[context.text].append(target)
    reader = Reader(segmenter, inventory.dictionary, senses=BY_FREQUENCY)
    for reading in readings:
        word = reading.word(reader)
        clusters = catalogue.of_word(word.text)
        right = (n for n, c in clusters.items() if reading.is_given_by(c.entry.pinyin, word.start))
        targets[reading.text].append(Target(word.start, word.end, (*clusters,), (*right,)))
    rare = [context for context in read(*recipe.rare) if not sieve.drops(context.text)]
    if lost:
        log.warning("%d labels point to text that is not in `raw`, first %s", len(lost), lost[0])

    passages = [
        passage
        for text, found in targets.items()
        if not sieve.drops(text)
        for passage in _cut(Passage(text, [t for t in found if 0 < len(t.right) < len(t.rows)]))
    ]
    if recipe.teacher:
        raw = gather_raw(recipe, sieve.clean, {sieve.key(text) for text in targets})
        passages += [Passage(text[:WINDOW], []) for text in raw]
        passages = list(_with_every_word(passages, segmenter, catalogue))
    if not passages:
        raise DuanciError(f"{recipe.path}: every label is held out or unusable; add labels")
    labelled = sum(bool(target.right) for passage in passages for target in passage.targets)
    log.info("%d passages with %d labels", len(passages), labelled)
    return SenseMaterial(passages, catalogue.clusters, dev, rare)


def _cut(passage: Passage) -> Iterator[Passage]:
    """Parts that fit the window, each with its targets away from its edges."""
    left = sorted(passage.targets)
    while left:
        start = max(left[0].start - REACH, 0)
        stop = start + WINDOW
        reach = stop if stop >= len(passage.text) else stop - REACH
        taken = [left[0], *(target for target in left[1:] if target.end <= reach)]
        yield Passage(passage.text, taken).part(start, min(stop, taken[-1].end + REACH))
        left = [target for target in left if target not in taken]


def _with_every_word(
    passages: list[Passage], segmenter: Segmenter, catalogue: Catalogue
) -> Iterable[Passage]:
    """A teacher has a view on the unlabelled words too."""
    cuts = segmenter.segment_batch(passage.text for passage in passages)
    for (text, labelled), words in zip(passages, cuts, strict=True):
        targets, end, taken = [*labelled], 0, {target[:2] for target in labelled}
        for word in words:
            start, end = end, end + len(word)
            if (start, end) not in taken and (clusters := catalogue.of_word(word)):
                targets.append(Target(start, end, (*clusters,)))
        yield Passage(text, targets)
