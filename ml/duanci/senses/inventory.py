"""Group the senses of any version of CC-CEDICT into what a reader would call one meaning."""

import re
from collections import defaultdict
from typing import NamedTuple

from duanci.dictionary.cedict import Dictionary
from duanci.dictionary.entries import Entry, Sense
from duanci.places import SENSE_CLUSTERS
from duanci.senses.cluster_files import StoredCluster, read_clusters

LEAST_LIKENESS = 0.4  # of a reworded sense to a stored one
# With no label, a cluster's frequency is a guess below any labelled one: it falls with each
# place down the entry, and for a proper name.
FIRST_GUESS, PLACE_FACTOR, NAME_FACTOR = 0.9, 0.5, 0.2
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
    def glosses(self) -> list[str]:
        return [
            gloss for sense in self.senses if not sense.is_classifier for gloss in sense.glosses
        ]


class Inventory:
    def __init__(self, dictionary: Dictionary) -> None:
        self.dictionary = dictionary
        self._stored: dict[tuple[str, str], list[StoredCluster]] = defaultdict(list)
        for path in sorted(SENSE_CLUSTERS.glob("*.tsv")):
            for cluster in read_clusters(path):
                self._stored[_key(cluster)].append(cluster)

    def of_word(self, word: str) -> list[Cluster]:
        """The clusters of all its entries, the commonest first."""
        clusters = [c for entry in self.dictionary.lookup(word) for c in self.of_entry(entry)]
        return sorted(clusters, key=lambda cluster: -cluster.frequency)

    def of_entry(self, entry: Entry) -> list[Cluster]:
        """The commonest first. Each sense is in exactly one."""
        stored = self._stored.get(_key(entry), ())
        guess = FIRST_GUESS * (NAME_FACTOR if entry.pinyin[:1].isupper() else 1)
        clusters: dict[StoredCluster | int, Cluster] = {}
        senses: list[Sense] = []
        for place, sense in enumerate(entry.senses):
            if not (sense.is_classifier and senses):
                likeness, match = max(
                    ((_likeness(sense, c, entry), c) for c in stored), default=(0, None)
                )
                if sense.is_trivial or sense.is_classifier:
                    cluster = clusters[place] = Cluster(entry, [], 0)
                elif match and likeness >= LEAST_LIKENESS:
                    cluster = clusters.setdefault(
                        match, Cluster(entry, [], match.frequency, match.label)
                    )
                else:
                    cluster = clusters[place] = Cluster(entry, [], guess)
                    guess *= PLACE_FACTOR
                senses = cluster.senses
            senses.append(sense)
        return sorted(clusters.values(), key=lambda cluster: -cluster.frequency)


def _key(entry: Entry | StoredCluster) -> tuple[str, str]:
    return entry.traditional, entry.pinyin.lower().replace(" ", "")


def _likeness(sense: Sense, cluster: StoredCluster, entry: Entry) -> float:
    """Over 1 for the same text; else the best overlap in words between two of their glosses."""
    texts = cluster.definition.split("/")
    if sense.text in texts:
        return 2 + (cluster[:3] == entry[:3])
    theirs = [_words(gloss) for text in texts for gloss in Sense(text).glosses]
    pairs = ((a, b) for a in map(_words, sense.glosses) for b in theirs)
    return max((len(a & b) / max(len(a | b), 1) for a, b in pairs), default=0)


def _words(gloss: str) -> set[str]:
    return set(_WORD.findall(gloss.lower())) - _FILLERS
