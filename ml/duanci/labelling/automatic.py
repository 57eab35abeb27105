"""Clusters and labels for rare words, from the likeness of their English glosses."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from duanci.dictionary.entries import Entry
from duanci.labelling.cluster_tasks import meanings, word_families
from duanci.labelling.similarity import embed_texts, plain_english
from duanci.segmentation.head import Floats
from duanci.senses.cluster_files import StoredCluster
from duanci.senses.inventory import NAME_FACTOR, PLACE_FACTOR, Inventory

SAME_MEANING = 0.4  # the least mean cosine between the senses of two clusters that merge
SYNONYMS, NEAR_THE_BEST = 3, 0.15  # A label joins the nearest few, if they are about as near.
LONGEST_LABEL = 20


class Anchor(NamedTuple):
    """A meaning that we can say in both languages."""

    english: str
    chinese: str
    word: str


def automatic_clusters(
    words: Sequence[str], inventory: Inventory, model: str
) -> list[StoredCluster]:
    """For each ambiguous word that has no labels. `words` are common, the commonest first."""
    dictionary = inventory.dictionary
    everything = [*words, *(entry.simplified for entry in dictionary)]
    entries = [
        entry
        for _, family in word_families(dict.fromkeys(everything), dictionary)
        for entry in family
        if not inventory.is_labelled(entry)
    ]
    anchors = [*_anchors(words, inventory)]
    senses = [text for entry in entries for text in meanings(entry)]
    vectors = embed_texts(
        model, [plain_english(t) for t in (*senses, *(a.english for a in anchors))]
    )

    def mean(texts: Iterable[str]) -> Floats:
        return np.asarray(np.mean([vectors[plain_english(text)] for text in texts], 0))

    groups = [(entry, group) for entry in entries for group in _group(meanings(entry), vectors)]
    queries = np.array([mean(group) for _, group in groups])
    labels = _labels(queries, [entry.simplified for entry, _ in groups], anchors, vectors)
    return [
        StoredCluster(*entry[:3], _frequency(entry, group), label, "/".join(group))
        for (entry, group), label in zip(groups, labels, strict=True)
    ]


def _anchors(words: Sequence[str], inventory: Inventory) -> Iterator[Anchor]:
    """A word stands for its only meaning, and a label for its cluster."""
    for word in words:
        clusters = [cluster for cluster in inventory.of_word(word) if not cluster.is_trivial]
        for cluster in clusters:
            if len(clusters) == 1 or cluster.label:
                simplified = cluster.entry.simplified
                for sense in [s for s in cluster.senses if not s.is_classifier][:3]:
                    yield Anchor(
                        sense.text, simplified if len(clusters) == 1 else cluster.label, simplified
                    )


def _group(senses: list[str], vectors: Mapping[str, Floats]) -> list[list[str]]:
    """Merge the most alike, on average, until no two are alike enough."""
    groups = [[sense] for sense in senses]
    while len(groups) > 1:
        means = np.array(
            [np.mean([vectors[plain_english(s)] for s in group], 0) for group in groups]
        )
        likeness = np.triu(means @ means.T, 1)
        first, second = np.unravel_index(likeness.argmax(), likeness.shape)
        if likeness[first, second] < SAME_MEANING:
            break
        groups[first] += groups.pop(second)
    return groups


def _labels(
    queries: Floats, words: list[str], anchors: list[Anchor], vectors: Mapping[str, Floats]
) -> Iterator[str]:
    table = np.array([vectors[plain_english(anchor.english)] for anchor in anchors])
    count = min(3 * SYNONYMS, len(anchors))
    for start in range(0, len(queries), 1024):
        for word, row in zip(words[start:], queries[start : start + 1024] @ table.T, strict=False):
            nearest = sorted(row.argpartition(-count)[-count:], key=lambda i: (-row[i], i))
            nearest = [i for i in nearest if anchors[i].word != word] or nearest
            near = (anchors[i].chinese for i in nearest if row[i] > row[nearest[0]] - NEAR_THE_BEST)
            parts = [*dict.fromkeys(near)][:SYNONYMS]
            while len("；".join(parts)) > LONGEST_LABEL and len(parts) > 1:
                parts.pop()
            yield "；".join(parts)


def _frequency(entry: Entry, group: list[str]) -> int:
    share = sum(PLACE_FACTOR**place for place, text in enumerate(meanings(entry)) if text in group)
    share *= (1 - PLACE_FACTOR) * (NAME_FACTOR if entry.pinyin[:1].isupper() else 1)
    return max(round(1000 * share), 1)
