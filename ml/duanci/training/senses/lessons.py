"""The batches of a sense model's run, and the loss of each."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from duanci.senses.encoder import WINDOW
from duanci.senses.inventory import Cluster
from duanci.senses.vectors import TEMPERATURE
from duanci.training.recipe import SenseRecipe
from duanci.training.senses.material import Passage, Target
from duanci.training.senses.network import SenseNetwork, pool

GROUP = 16  # The most passages of one word that stay together.
LABEL_SHARE = 0.35  # of a batch's tokens: the most that is spent on encoding labels


def plan_lessons(passages: Sequence[Passage], recipe: SenseRecipe) -> list[list[int]]:
    """Every batch of the run. Without a teacher, a word's passages stay together."""
    rng, words = random.Random(recipe.seed), defaultdict(list)
    plan: list[list[int]] = []
    for row, passage in enumerate(passages):
        repeats = recipe.label_repeats if any(t.right and t.natural for t in passage.targets) else 1
        for turn in range(repeats):
            words[turn, row if recipe.teacher else passage.targets[0].rows].append(row)
    for _ in range(recipe.epochs):
        groups = []
        for rows in words.values():
            rng.shuffle(rows)
            groups += [rows[start : start + GROUP] for start in range(0, len(rows), GROUP)]
        rng.shuffle(groups)
        tokens = recipe.batch_tokens
        for group in groups:
            if tokens >= recipe.batch_tokens:
                plan.append([])
                tokens = 0
            plan[-1] += group
            tokens += sum(len(passages[row].text) + 2 for row in group)
    return plan


class Choices:
    """The words of a batch, each with its clusters, padded to [words, most clusters]."""

    def __init__(self, passages: Sequence[Passage], device: torch.device) -> None:
        targets: list[Target] = [target for passage in passages for target in passage.targets]
        lengths = np.array([len(passage.text) for passage in passages])
        firsts = np.repeat(lengths.cumsum() - lengths, [len(p.targets) for p in passages])
        self.spans = np.array([t[:2] for t in targets], np.int64).reshape(-1, 2) + firsts[:, None]
        rows = np.full((len(targets), max((len(t.rows) for t in targets), default=1)), -1)
        right = np.zeros(rows.shape, np.bool_)
        for i, target in enumerate(targets):
            rows[i, : len(target.rows)] = target.rows
            right[i, [target.rows.index(row) for row in target.right]] = True
        self.rows, self.right, self.natural = (
            torch.as_tensor(a, device=device) for a in (rows, right, [t.natural for t in targets])
        )

    def logits(self, contexts: Tensor, vectors: Tensor) -> Tensor:
        words, places = (self.rows >= 0).nonzero(as_tuple=True)
        cosines = (contexts[words] * vectors[self.rows[words, places]]).sum(1)
        return contexts.new_full(self.rows.shape, -1e4).index_put(
            (words, places), cosines / TEMPERATURE
        )

    def cross_entropy(self, logits: Tensor, priors: Tensor) -> Tensor:
        """Summed over the labelled words.

        Frequency explains what it can of real text, so the vectors learn only the evidence.
        """
        logits = logits + priors[self.rows] * self.natural[:, None]
        losses = logits.logsumexp(1) - logits.masked_fill(~self.right, -1e4).logsumexp(1)
        return losses[self.right.any(1)].sum()


class Learner(nn.Module):
    """`vectors` [clusters, WIDTH] holds what each cluster is compared by."""

    vectors: Tensor
    priors: Tensor

    def __init__(
        self,
        network: SenseNetwork,
        recipe: SenseRecipe,
        passages: Sequence[Passage],
        clusters: Sequence[Cluster],
        vectors: Tensor,
    ) -> None:
        super().__init__()
        self.network, self._recipe, self.passages = network, recipe, passages
        self._labels = [cluster.label[:WINDOW] for cluster in clusters]
        self.register_buffer("vectors", vectors)
        self.register_buffer("priors", torch.tensor([c.frequency for c in clusters]).float().log())


class LabelLearner(Learner):
    """Learns from labels alone. A word's labels are encoded once for all its contexts.

    The words that a batch has least of keep the vectors from their last turn.
    """

    def forward(self, rows: list[int], progress: float) -> Tensor:
        passages = [self.passages[row] for row in rows]
        fresh: dict[int, str] = {}
        room = LABEL_SHARE * self._recipe.batch_tokens
        for word, _ in Counter(t.rows for p in passages for t in p.targets).most_common():
            if room > 0:
                fresh |= {row: self._labels[row] for row in word}
                room -= sum(len(self._labels[row]) + 2 for row in word)
        passages += [Passage(label, []) for label in fresh.values()]
        terms = self.network([passage.text for passage in passages])
        ends = np.cumsum([len(passage.text) for passage in passages])[-len(fresh) - 1 :]
        labels = pool(terms, np.stack([ends[:-1], ends[1:]], 1))
        vectors = self.vectors.index_copy(0, self.network.tensor([*fresh]), labels)
        self.vectors = vectors.detach()

        choices = Choices(passages, terms.device)
        logits = choices.logits(pool(terms, choices.spans), vectors)
        return choices.cross_entropy(logits, self.priors) / len(logits)
