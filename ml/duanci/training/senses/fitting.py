"""With the encoder fixed, fit each cluster's vector to its contexts, and calibrate the scores."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np
import torch

from duanci.evaluation.contexts import Context
from duanci.segmentation.head import Floats
from duanci.senses.encoder import Encoder, normalised
from duanci.senses.inventory import Cluster, Inventory
from duanci.senses.ranker import Ranker, contested
from duanci.senses.vectors import TEMPERATURE, Vectors
from duanci.training.senses.material import Passage, Target

PULL = 0.3  # towards the vector that the fit starts from
ROUNDS = 30
SHARPNESSES = np.arange(4, 16.1, 0.5)


def labelled_words(
    passages: Iterable[Passage], terms: Iterable[Floats]
) -> Iterator[tuple[Target, Floats]]:
    """Each with its vector. `terms` has an array for each passage."""
    for passage, rows in zip(passages, terms, strict=True):
        for target in (target for target in passage.targets if target.right):
            yield target, rows[target.start : target.end].sum(0, np.float32)


def fit_vectors(
    start: Floats, clusters: Sequence[Cluster], labelled: Iterable[tuple[Target, Floats]]
) -> Floats:
    """Logistic regression for every word at once."""
    found, uses = defaultdict(list), np.ones((len(start), 1), np.float32)
    for target, context in labelled:
        right = [row in target.right for row in target.rows]
        found[target.rows].append((context, right, target.natural))
    priors, words = np.log([cluster.frequency for cluster in clusters], dtype=np.float32), []
    for word, items in found.items():
        contexts, rights, natural = map(np.array, zip(*items, strict=True))
        numbers = np.array(word)
        biases = natural[:, None] * priors[numbers]
        words.append((numbers, normalised(contexts) / TEMPERATURE, biases, rights))
        uses[numbers] += len(items) / 16
    step = uses**-0.5  # Evens out the curvature between common words and rare ones.

    moves = torch.zeros(start.shape)
    optimizer = torch.optim.LBFGS(
        [moves], max_iter=ROUNDS, history_size=8, line_search_fn="strong_wolfe"
    )

    def measure() -> float:
        offsets = step * moves.numpy()
        vectors, gradient = start + offsets, 2 * PULL * offsets
        loss = PULL * float(np.square(offsets).sum())
        for numbers, contexts, biases, rights in words:
            logits = contexts @ vectors[numbers].T + biases
            weights = np.exp(logits - logits.max(1, keepdims=True)) + 1e-30
            weights /= weights.sum(1, keepdims=True)
            likelihoods = (weights * rights).sum(1, keepdims=True)
            loss -= float(np.log(likelihoods).sum())
            gradient[numbers] += (weights - weights * rights / likelihoods).T @ contexts
        moves.grad = torch.from_numpy(step * gradient)
        return loss

    optimizer.step(measure)
    return start + step * moves.numpy()


def calibrate(
    vectors: Vectors, encoder: Encoder, dev: Iterable[Sequence[Context]], inventory: Inventory
) -> Vectors:
    """Set the sharpness that makes the labels of `dev` most likely."""
    ranker, losses = Ranker(encoder, vectors), np.zeros(len(SHARPNESSES))
    for context in (context for contexts in dev for context in contexts):
        clusters = contested(inventory.shown_for(context.word))
        if any(right := [context.is_shown_by(c.entry.pinyin, c.glosses) for c in clusters]):
            span = np.array([[0, len(context.word)]]) + len(context.before)
            (rivals,) = ranker.prepare([clusters])
            scores = rivals.vectors @ encoder.embed(context.text, span)[0] + rivals.biases
            weights = np.exp(np.outer(SHARPNESSES, scores))
            losses -= np.log(weights[:, right].sum(1) / weights.sum(1))
    return (
        replace(vectors, sharpness=float(SHARPNESSES[losses.argmin()])) if losses.any() else vectors
    )
