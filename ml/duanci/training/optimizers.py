"""Optimisers, with separate rates for the encoder and the heads."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn

from duanci.training.recipe import NetworkRecipe


class Muon(torch.optim.Optimizer):
    """Momentum, orthogonalised, at AdamW's step size. It suits a student's untrained layers.

    torch.optim.Muon always works in bfloat16, which is far too slow on a processor without it.
    """

    MOMENTUM = 0.9
    POLYNOMIAL = (3.4445, -4.775, 2.0315)  # Five rounds push every singular value near 1.

    def __init__(
        self, matrices: Iterable[Tensor], rate: float, weight_decay: float, bf16: bool
    ) -> None:
        super().__init__(matrices, {"lr": rate, "weight_decay": weight_decay})
        self._dtype = torch.bfloat16 if bf16 else torch.float32

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        (group,) = self.param_groups
        by_shape = defaultdict(list)
        for matrix in group["params"]:
            by_shape[matrix.shape].append(matrix)
        for shape, matrices in by_shape.items():  # Stacked, since a GPU pays for each call.
            gradients = torch.stack([matrix.grad for matrix in matrices])
            averages = self.state[matrices[0]].setdefault("averages", torch.zeros_like(gradients))
            averages.lerp_(gradients, 1 - self.MOMENTUM)
            updates = self._orthogonalise(gradients.lerp(averages, self.MOMENTUM))
            for matrix, update in zip(matrices, updates, strict=True):
                matrix.mul_(1 - group["lr"] * group["weight_decay"])
                matrix.sub_(update, alpha=0.2 * group["lr"] * max(shape) ** 0.5)

    def _orthogonalise(self, matrices: Tensor) -> Tensor:
        if matrices.shape[1] > matrices.shape[2]:
            return self._orthogonalise(matrices.mT).mT
        a, b, c = self.POLYNOMIAL
        matrices = (matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-12)).to(self._dtype)
        for _ in range(5):
            gram = matrices @ matrices.mT
            matrices = matrices.baddbmm(gram.baddbmm(gram, gram, beta=b, alpha=c), matrices, beta=a)
        return matrices


def make_optimizers(
    model: nn.Module, recipe: NetworkRecipe, bf16: bool
) -> list[torch.optim.Optimizer]:
    matrices, others = [], defaultdict(list)
    for name, weights in model.named_parameters():
        if not weights.requires_grad:
            continue
        if recipe.optimizer == "muon" and ".layer." in name and weights.ndim == 2:
            matrices.append(weights)
        else:
            rate = recipe.encoder_rate if "encoder." in name else recipe.head_rate
            decays = weights.ndim == 2 and "embed" not in name
            others[rate, recipe.weight_decay * decays].append(weights)
    groups = [
        {"params": p, "lr": rate, "weight_decay": decay} for (rate, decay), p in others.items()
    ]
    adamw = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)
    return (
        [adamw, Muon(matrices, recipe.encoder_rate, recipe.weight_decay, bf16)]
        if matrices
        else [adamw]
    )


def rate_factor(step: int, steps: int, warmup: float) -> float:
    """Up in a line during the warm-up, then down in a line to zero."""
    rise = max(warmup * steps, 1)
    return min((step + 1) / rise, (steps - step) / max(steps - rise, 1), 1)
