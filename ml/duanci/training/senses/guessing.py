"""Vectors for the words that the encoder has not trained on, whose labels are automatic.

Such a vector is a weighted sum of clues. One clue is the English gloss, mapped to our space by a
regression on the learned clusters. Another is the vector of the headword alone, which lies near
all of its contexts, and so carries a bias. Contexts of other rare words set the weights.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import torch

from duanci.evaluation.contexts import Context
from duanci.labelling.similarity import embed_texts, plain_english
from duanci.segmentation.head import Floats
from duanci.senses.encoder import Encoder
from duanci.senses.inventory import Cluster, Inventory
from duanci.senses.ranker import contested
from duanci.senses.vectors import Vectors, quantize_rows
from duanci.training.recipe import SenseRecipe
from duanci.training.senses.fitting import fit_vectors
from duanci.training.senses.material import SenseMaterial, Target

RIDGE = 3.0
NEIGHBOURS, NEIGHBOUR_TEMPERATURE = 32, 0.07
SHARPNESS = 6.0  # about what `calibrate` finds for the learned words
GUESS_LEVELS = 15  # Fine enough for a guess, and it compresses to half the size.
CHUNK = 2048


def with_guesses(
    vectors: Vectors,
    material: SenseMaterial,
    inventory: Inventory,
    encoder: Encoder,
    recipe: SenseRecipe,
) -> Vectors:
    """Keep the vectors of the words that had contexts, and guess all the others."""
    targets = (target for passage in material.passages for target in passage.targets)
    trained = sorted({row for target in targets if target.right for row in target.rows})
    keys = [material.clusters[row].key for row in trained]
    rows = [vectors.rows[key] for key in keys]
    kept = vectors.values[rows], vectors.scales[rows]
    learned = dict(zip(keys, kept[0] * kept[1], strict=True))
    guesses = _guess(learned, material.rare, inventory, encoder, recipe)
    rough = quantize_rows(np.array([*guesses.values()]), GUESS_LEVELS)
    values, scales = np.vstack([kept[0], rough[0]]), np.vstack([kept[1], rough[1]])
    numbers = {key: row for row, key in enumerate([*learned, *guesses])}
    return replace(vectors, rows=numbers, values=values, scales=scales)


def _guess(
    learned: Mapping[str, Floats],
    contexts: Sequence[Context],
    inventory: Inventory,
    encoder: Encoder,
    recipe: SenseRecipe,
) -> dict[str, Floats]:
    """By `Cluster.key`, for every ambiguous word that `learned` lacks."""
    words = {word: contested(inventory.shown_for(word)) for word in _headwords(inventory)}
    every = {cluster.key: cluster for word in words.values() for cluster in word}
    english = {key: plain_english(c.definition.replace("/", "; ")) for key, c in every.items()}
    embedded = embed_texts(recipe.gloss_encoder, [*english.values()])
    anchors, new = ([k for k in every if (k in learned) == side] for side in (True, False))
    glosses, known = (np.array([embedded[english[k]] for k in keys]) for keys in (new, anchors))
    clusters, rows = [every[key] for key in new], {key: row for row, key in enumerate(new)}

    own = encoder.embed_labels([cluster.entry.simplified for cluster in clusters])
    labels = encoder.embed_labels([cluster.label for cluster in clusters])
    clues = np.stack(
        [labels, *_translate(glosses, known, np.array([learned[k] for k in anchors]))], 1
    )
    traits = np.column_stack([_traits(clusters), np.einsum("ncw,nw->nc", clues, own)])

    labelled = _labelled(contexts, rows, inventory, encoder)
    priors = recipe.frequency_weight * np.log([cluster.frequency for cluster in clusters])
    weights = _fit_weights(labelled, clues, traits, own, priors.astype(np.float32))
    mixing, biasing = np.split(weights, [clues.shape[1]])
    vectors = mixing @ clues + (traits @ biasing)[:, None] * own
    return dict(zip(new, fit_vectors(vectors.astype(np.float32), clusters, labelled), strict=True))


def _headwords(inventory: Inventory) -> list[str]:
    return [*dict.fromkeys(word for entry in inventory.dictionary for word in entry[:2])]


def _translate(glosses: Floats, known: Floats, vectors: Floats) -> tuple[Floats, Floats]:
    """From the glosses of `known` and their `vectors`: by regression, and by neighbours."""
    vectors, centre = vectors - vectors.mean(0), known.mean(0)
    gram = (known - centre).T @ (known - centre) + RIDGE * np.eye(len(centre), dtype=np.float32)
    linear = (glosses - centre) @ np.linalg.solve(gram, (known - centre).T @ vectors)
    near = []
    for part in torch.from_numpy(glosses).split(CHUNK):
        likeness, rows = (part @ torch.from_numpy(known).T).topk(min(NEIGHBOURS, len(known)))
        shares = (likeness / NEIGHBOUR_TEMPERATURE).softmax(1).numpy()
        near.append(np.einsum("nk,nkw->nw", shares, vectors[rows]))
    return linear, np.concatenate(near)


def _traits(clusters: Sequence[Cluster]) -> Floats:
    """What tells, with no context, how likely a meaning is."""
    rows = []
    for cluster in clusters:
        senses = [s for s in cluster.entry.senses if not (s.is_trivial or s.is_classifier)]
        place = senses.index(cluster.senses[0])
        text, count = cluster.definition, sum(not s.is_classifier for s in cluster.senses)
        sizes = np.log([place + 1, count, len(cluster.glosses), len(text), cluster.frequency])
        marks = [text.startswith(mark) for mark in ("to ", "(", "lit.")]
        rows.append([*sizes, *marks, "fig." in text, not place, cluster.entry.pinyin[:1].isupper()])
    return np.array(rows, np.float32)


def _labelled(
    contexts: Sequence[Context], rows: Mapping[str, int], inventory: Inventory, encoder: Encoder
) -> list[tuple[Target, Floats]]:
    targets, texts, start = [], [], 0
    for context in contexts:
        clusters = contested(inventory.shown_for(context.word))
        right = [c for c in clusters if context.is_shown_by(c.entry.pinyin, c.glosses)]
        if right and all(cluster.key in rows for cluster in clusters):
            first = start + len(context.before)
            numbers = tuple(rows[c.key] for c in clusters), (rows[right[0].key],)
            targets.append(Target(first, first + len(context.word), *numbers))
            texts.append(context.text)
            start += len(context.text) + 1
    spans = np.array([target[:2] for target in targets], np.int64).reshape(-1, 2)
    return [*zip(targets, encoder.embed("\n".join(texts), spans), strict=True)]


def _fit_weights(
    labelled: Sequence[tuple[Target, Floats]],
    clues: Floats,
    traits: Floats,
    own: Floats,
    priors: Floats,
) -> Floats:
    """Logistic regression over each word's clusters, starting from the label alone."""
    most = max(len(target.rows) for target, _ in labelled)
    evidence = torch.zeros(len(labelled), most, clues.shape[1] + traits.shape[1])
    biases = torch.full(evidence.shape[:2], -1e4)
    for i, (target, context) in enumerate(labelled):
        rows = [*target.right, *(row for row in target.rows if row not in target.right)]
        parts = clues[rows] @ context, traits[rows] * (own[rows] @ context)[:, None]
        evidence[i, : len(rows)] = torch.from_numpy(np.hstack(parts))
        biases[i, : len(rows)] = torch.from_numpy(priors[rows])
    start = torch.eye(evidence.shape[2])[0]
    weights = start.clone().requires_grad_()
    optimizer = torch.optim.LBFGS([weights], max_iter=100, line_search_fn="strong_wolfe")

    def measure() -> torch.Tensor:
        optimizer.zero_grad()
        likelihood = (SHARPNESS * (evidence @ weights + biases)).log_softmax(1)[:, 0].sum()
        loss = ((weights - start).square().sum() - likelihood) / len(labelled)
        loss.backward()
        return loss

    optimizer.step(measure)
    return weights.detach().numpy()
