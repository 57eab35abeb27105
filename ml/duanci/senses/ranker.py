"""Score a word's clusters in context."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from duanci.segmentation.head import Floats
from duanci.senses.encoder import Encoder
from duanci.senses.inventory import Cluster
from duanci.senses.vectors import Vectors
from duanci.text.cells import Indices

TYPICAL_FREQUENCY = 30  # Biases are centred on it, so they stay small beside a vector's values.


class Rivals(NamedTuple):
    """The clusters of a word that context decides between."""

    vectors: Floats  # [clusters, width]
    biases: Floats  # [clusters] from frequency, on the scale of a cosine


class Ranker:
    def __init__(self, encoder: Encoder, learned: Vectors) -> None:
        self.encoder, self.learned = encoder, learned

    def prepare(self, words: Sequence[Sequence[Cluster]]) -> list[Rivals]:
        """Each word needs a label on one cluster or more. One with no label gets the others' mean.

        A cluster that the model has not learned is represented by its label.
        """
        known = {c.key: self.learned.get(c.key) for word in words for c in word if c.label}
        new = {c.key: c.label for word in words for c in word if c.label and known[c.key] is None}
        if new:
            known |= zip(new, self.encoder.embed_labels([*new.values()]), strict=True)
        prepared = []
        for word in words:
            rows = [known.get(cluster.key) for cluster in word]
            if len(found := [row for row in rows if row is not None]) < len(rows):
                found = [np.mean(found, 0) if row is None else row for row in rows]
            frequencies = np.array([cluster.frequency for cluster in word], np.float32)
            weight = np.float32(self.learned.prior)
            prepared.append(
                Rivals(np.array(found), weight * np.log(frequencies / TYPICAL_FREQUENCY))
            )
        return prepared

    def score(self, text: str, spans: Indices, rivals: Sequence[Rivals]) -> list[Floats]:
        """The probability of each cluster, for each of `spans` [words, 2]."""
        contexts, places = self.encoder.embed(text, spans), defaultdict(list)
        for place, word in enumerate(rivals):
            places[id(word)].append(place)
        scores: dict[int, Floats] = {}
        for uses in places.values():
            vectors, biases = rivals[uses[0]]
            logits = self.learned.sharpness * (contexts[uses] @ vectors.T + biases)
            weights = np.exp(logits - logits.max(1, keepdims=True))
            scores.update(zip(uses, weights / weights.sum(1, keepdims=True), strict=True))
        return [scores[place] for place in range(len(rivals))]


def contested(clusters: Sequence[Cluster]) -> list[Cluster]:
    """The clusters for a model to rank: none if there is no choice, or no label to go by."""
    meanings = [cluster for cluster in clusters if not cluster.is_trivial]
    return meanings if len(meanings) > 1 and any(c.label for c in meanings) else []
