"""Group the senses of any version of CC-CEDICT into what a reader would call one meaning."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from duanci.dictionary.cedict import Dictionary
from duanci.dictionary.entries import Entry, Sense
from duanci.places import SENSE_CLUSTERS
from duanci.senses.cluster_files import StoredCluster, read_clusters

AUTOMATIC = "automatic.tsv"
LEAST_LIKENESS = 0.4  # of a reworded sense to a stored one
# With no label, a cluster's frequency is a guess below any labelled one: it falls with each
# place down the entry, and for a proper name.
FIRST_GUESS, PLACE_FACTOR, NAME_FACTOR = 0.9, 0.5, 0.2
BORROWED_FACTOR = 0.03  # for a reading that is only a variant of another word
_WORD = re.compile(r"\w+")
_FILLERS = frozenset(("to", "a", "an", "the", "of", "sb", "sth"))


class Cluster(NamedTuple):
    entry: Entry
    senses: list[Sense]  # with the classifiers that follow them
    frequency: float  # 0 if it is trivial
    label: str = ""

    @property
    def is_trivial(self) -> bool:
        return not self.frequency

    @property
    def key(self) -> str:
        """What a model stores its vector under."""
        return f"{self.entry.traditional} {self.entry.pinyin.lower()} {self.label}"

    @property
    def definition(self) -> str:
        return "/".join(sense.text for sense in self.senses if not sense.is_classifier)

    @property
    def glosses(self) -> list[str]:
        return [
            gloss for sense in self.senses if not sense.is_classifier for gloss in sense.glosses
        ]


class Inventory:
    """An entry takes its clusters from the first file that has it, with the automatic one last."""

    def __init__(self, dictionary: Dictionary, automatic: bool = True) -> None:
        self.dictionary = dictionary
        self._stored: dict[str, str] = {}  # An entry's lines take a third of the memory as text.
        for path in sorted(SENSE_CLUSTERS.glob("*.tsv"), key=lambda p: (p.name == AUTOMATIC, p)):
            if automatic or path.name != AUTOMATIC:
                own: dict[str, str] = defaultdict(str)
                for cluster in read_clusters(path):
                    own[_key(cluster)] += cluster.line() + "\n"
                self._stored |= {key: own[key] for key in own if key not in self._stored}

    def is_labelled(self, entry: Entry) -> bool:
        return _key(entry) in self._stored

    def rarity(self, entry: Entry) -> int:
        """Its place in the cluster files, which list the rarest words last."""
        return self._places.get(_key(entry), len(self._places))

    @cached_property
    def _places(self) -> dict[str, int]:
        return {key: place for place, key in enumerate(self._stored)}

    def of_word(self, word: str) -> list[Cluster]:
        """The clusters of all its entries, the commonest first.

        One meaning under two traditional spellings (了解, 瞭解) is given once.
        """
        clusters = [c for entry in self.dictionary.lookup(word) for c in self.of_entry(entry)]
        kept: list[Cluster] = []
        for cluster in sorted(clusters, key=lambda cluster: -cluster.frequency):
            if twin := next((other for other in kept if _are_twins(cluster, other)), None):
                twin.senses.extend([sense for sense in cluster.senses if sense not in twin.senses])
            else:
                kept.append(cluster)
        return kept

    def shown_for(self, word: str) -> list[Cluster]:
        """A word, or a reading of it, with only cross-references shows what they point to."""
        own = self.of_word(word)
        if all(cluster.is_trivial for cluster in own):
            return sorted(self._pointed_to(own), key=lambda cluster: -cluster.frequency) + own
        readings, borrowed = {c.entry.pinyin.lower() for c in own if not c.is_trivial}, []
        for variant in own:
            if (pinyin := variant.entry.pinyin).lower() not in readings:
                found = [c for c in self._pointed_to([variant]) if c.entry.pinyin == pinyin]
                for cluster in found:
                    readings.add(pinyin.lower())
                    share = BORROWED_FACTOR * cluster.frequency / found[0].frequency
                    label = cluster.label or cluster.entry.simplified
                    borrowed.append(Cluster(*cluster[:2], share * own[0].frequency, label))
        return sorted(own + borrowed, key=lambda cluster: -cluster.frequency)

    def _pointed_to(self, trivial: list[Cluster]) -> list[Cluster]:
        found: list[Cluster] = []
        for reference in (r for c in trivial for sense in c.senses for r in sense.references):
            clusters = [c for c in self.of_word(reference.traditional) if not c.is_trivial]
            same_reading = [c for c in clusters if c.entry.pinyin == reference.pinyin]
            found += [cluster for cluster in same_reading or clusters if cluster not in found]
        return found

    def of_entry(self, entry: Entry) -> list[Cluster]:
        """The commonest first. Each sense is in exactly one."""
        stored = [*map(StoredCluster.parse, self._stored.get(_key(entry), "").split("\n")[:-1])]
        guess = FIRST_GUESS * (NAME_FACTOR if entry.pinyin[:1].isupper() else 1)
        clusters: dict[StoredCluster | int, Cluster] = {}
        senses: list[Sense] = []
        for place, sense in enumerate(entry.senses):
            if not (sense.is_classifier and senses):
                if sense.is_trivial or sense.is_classifier:
                    cluster = clusters[place] = Cluster(entry, [], 0)
                elif match := _closest(sense, stored, entry):
                    cluster = clusters.setdefault(
                        match, Cluster(entry, [], match.frequency, match.label)
                    )
                else:
                    cluster = clusters[place] = Cluster(entry, [], guess)
                    guess *= PLACE_FACTOR
                senses = cluster.senses
            senses.append(sense)
        return sorted(clusters.values(), key=lambda cluster: -cluster.frequency)


def _key(entry: Entry | StoredCluster) -> str:
    return f"{entry.traditional} {entry.pinyin.lower().replace(' ', '')}"


def _are_twins(one: Cluster, other: Cluster) -> bool:
    return (
        one.entry != other.entry
        and one.entry.pinyin == other.entry.pinyin
        and not one.is_trivial
        and not set(one.glosses).isdisjoint(other.glosses)
    )


def _closest(sense: Sense, stored: Sequence[StoredCluster], entry: Entry) -> StoredCluster | None:
    """The cluster with the sense's text, in its own entry if possible; else with like wording."""
    if same := [cluster for cluster in stored if sense.text in cluster.definition.split("/")]:
        return max(same, key=lambda cluster: (cluster[:3] == entry[:3], cluster.frequency))
    likeness, match = max(((_likeness(sense, c), c) for c in stored), default=(0, None))
    return match if likeness >= LEAST_LIKENESS else None


def _likeness(sense: Sense, cluster: StoredCluster) -> float:
    """The best overlap in words between two of their glosses."""
    texts = cluster.definition.split("/")
    theirs = [_words(gloss) for text in texts for gloss in Sense(text).glosses]
    pairs = ((a, b) for a in map(_words, sense.glosses) for b in theirs)
    return max((len(a & b) / max(len(a | b), 1) for a, b in pairs), default=0)


def _words(gloss: str) -> set[str]:
    return set(_WORD.findall(gloss.lower())) - _FILLERS
