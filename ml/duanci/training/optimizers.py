"""Optimisers, with separate rates for the encoder and the heads."""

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
        for matrix in group["params"]:
            average = self.state[matrix].setdefault("average", torch.zeros_like(matrix))
            average.lerp_(matrix.grad, 1 - self.MOMENTUM)
            update = self._orthogonalise(matrix.grad.lerp(average, self.MOMENTUM))
            matrix.mul_(1 - group["lr"] * group["weight_decay"])
            matrix.sub_(update, alpha=0.2 * group["lr"] * max(matrix.shape) ** 0.5)

    def _orthogonalise(self, matrix: Tensor) -> Tensor:
        if len(matrix) > matrix.shape[1]:
            return self._orthogonalise(matrix.T).T
        a, b, c = self.POLYNOMIAL
        matrix = (matrix / (matrix.norm() + 1e-12)).to(self._dtype)
        for _ in range(5):
            gram = matrix @ matrix.T
            matrix = matrix.addmm(gram.addmm(gram, gram, beta=b, alpha=c), matrix, beta=a)
        return matrix


def make_optimizers(
    model: nn.Module, recipe: NetworkRecipe, bf16: bool
) -> list[torch.optim.Optimizer]:
    matrices, groups = [], []
    for name, weights in model.named_parameters():
        if not weights.requires_grad:
            continue
        if recipe.optimizer == "muon" and ".layer." in name and weights.ndim == 2:
            matrices.append(weights)
        else:
            rate = recipe.encoder_rate if "encoder." in name else recipe.head_rate
            decays = weights.ndim == 2 and "embed" not in name
            groups.append(
                {"params": [weights], "lr": rate, "weight_decay": recipe.weight_decay * decays}
            )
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
