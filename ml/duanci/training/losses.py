"""Losses over a lattice, each summed over the batch."""

import numpy as np
import torch
from torch import Tensor

from duanci.segmentation.decoder import marginals
from duanci.segmentation.lattice import Lattice, Scores
from duanci.text.cells import Flags


def select(scores: Tensor, keep: Flags) -> Tensor:
    return scores.index_select(0, torch.from_numpy(np.flatnonzero(keep)).to(scores.device))


def log_partition(lattice: Lattice, scores: Tensor) -> Tensor:
    """Compiled code gives the value and its gradient, which is the probability of each edge."""
    value, shares = marginals(lattice, scores.detach().cpu().numpy())
    return value + (scores.new_tensor(shares) * (scores - scores.detach())).sum()


def path_loss(lattice: Lattice, scores: Tensor, agreeing: Flags) -> Tensor:
    """The negative log of the probability of all the paths that use only agreeing edges."""
    gold = log_partition(lattice.only(agreeing), select(scores, agreeing))
    return log_partition(lattice, scores) - gold


def position_loss(lattice: Lattice, scores: Tensor, agreeing: Flags) -> Tensor:
    """Cross-entropy over the candidates at each position where an agreeing edge starts."""
    columns = np.arange(len(scores)) - lattice.starts.searchsorted(lattice.starts)
    edges = np.full((lattice.starts[-1] + 1, columns.max() + 1), -1)  # [positions, candidates]
    edges[lattice.starts, columns] = np.arange(len(scores))
    edges = edges[np.unique(lattice.starts[agreeing])]
    table = scores[torch.from_numpy(edges).to(scores.device)]

    def total(mask: Flags) -> Tensor:
        hidden = torch.from_numpy(~mask).to(scores.device)
        return table.masked_fill(hidden, -torch.inf).logsumexp(1).sum()

    return total(edges >= 0) - total((edges >= 0) & agreeing[edges])


def distillation_loss(
    lattice: Lattice, scores: Tensor, teacher: Scores, temperature: float
) -> Tensor:
    """The KL divergence between the teacher's and the student's softened choices of path."""
    scores, teacher = scores / temperature, teacher / np.float32(temperature)
    teacher_total, shares = marginals(lattice, teacher)
    gap = (scores.new_tensor(shares) * (scores.new_tensor(teacher) - scores)).sum()
    return temperature * (gap + log_partition(lattice, scores) - teacher_total)
