"""The batches of a training run, and the loss of each."""

import random

import datasets
import numpy as np
import torch
from torch import Tensor, nn

from duanci.dictionary.trie import Trie
from duanci.training.batches import group_by_length, make_batch
from duanci.training.distillation import STATE_SIZE, unpack
from duanci.training.losses import distillation_loss, path_loss, position_loss, select
from duanci.training.material import Material
from duanci.training.network import SpanNetwork, in_float32
from duanci.training.recipe import Recipe
from duanci.training.targets import agreeing_edges


def plan_lessons(material: Material, recipe: Recipe) -> list[list[int]]:
    """Every batch of the run. Rows count through labels, treebanks, raw text, variants."""
    rng = random.Random(recipe.seed)
    gold = [len(sentence.text) for sentence in material.labels + material.treebanks]
    lengths = gold + [len(text) for text in material.raw + material.variants]
    rows = [*range(len(material.labels))] * (recipe.label_repeats - 1) + [*range(len(lengths))]
    plan = []
    for _ in range(recipe.epochs):
        groups = group_by_length([lengths[row] for row in rows], recipe.batch_tokens, rng)
        rng.shuffle(groups)
        plan += [sorted(rows[i] for i in group) for group in groups]
    return plan


class Learner(nn.Module):
    """The network, with all that it needs to turn a list of rows into a loss."""

    def __init__(
        self,
        network: SpanNetwork,
        recipe: Recipe,
        material: Material,
        taught: datasets.Dataset | None,
        headwords: Trie,
    ) -> None:
        super().__init__()
        self.network, self._recipe, self._taught, self._headwords = (
            network,
            recipe,
            taught,
            headwords,
        )
        self._gold, self._exact = material.labels + material.treebanks, len(material.labels)
        self._texts = [sentence.text for sentence in self._gold] + material.raw + material.variants
        self.to_teacher = nn.Linear(network.encoder.config.hidden_size, STATE_SIZE)

    def forward(self, rows: list[int], progress: float) -> Tensor:
        """The loss for each cell. `rows` is sorted, so the labelled sentences come first."""
        network, recipe = self.network, self._recipe
        texts = [self._texts[row] for row in rows]
        batch = make_batch(texts, network.vocabulary, self._headwords, network.finds_names)
        scores, states = network(batch)
        gold = [self._gold[row] for row in rows if row < len(self._gold)]
        exact = sum(row < self._exact for row in rows)
        border = int(batch.cells.offsets.searchsorted(sum(len(s.text) + 1 for s in gold)))
        is_raw = batch.lattice.starts >= border

        loss = scores.new_zeros(())
        teacher = np.zeros(len(scores), np.float32)
        if self._taught is not None and len(gold) < len(rows):
            taught = self._taught[[row - len(self._gold) for row in rows[len(gold) :]]]
            teacher[is_raw] = unpack(taught["scores"])
            wanted = torch.from_numpy(unpack(taught["states"])).to(scores.device)
            wanted, first = wanted.view(-1, STATE_SIZE), (batch.tokens[:border] >= 0).sum()
            own = in_float32(self.to_teacher, states[first : first + len(wanted)])
            error = (own - wanted).square().sum() / STATE_SIZE
            # The states teach a lot early on, and take up room that the scores need later.
            loss = loss + recipe.state_weight * (1 - progress) ** 2 * error

        # Our lattice, then the app's, which has no names.
        for keep in [np.ones_like(is_raw), ~batch.lattice.is_name][: 1 + network.finds_names]:
            if (raw := keep & is_raw).any():
                lattice = batch.lattice.only(raw)
                loss = loss + distillation_loss(
                    lattice, select(scores, raw), teacher[raw], recipe.temperature
                )
            if (labelled := keep & ~is_raw).any():
                lattice = batch.lattice.only(labelled)
                agreeing = agreeing_edges(batch.cells.part(0, border), lattice, gold, exact)
                criterion = position_loss if network.local else path_loss
                loss = loss + criterion(lattice, select(scores, labelled), agreeing)
        return loss / len(batch.cells)
