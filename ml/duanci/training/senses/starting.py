"""The sense network that training starts from."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from duanci.dictionary.cedict import Dictionary
from duanci.segmentation.model_folder import VECTORS
from duanci.senses.encoder import WIDTH
from duanci.training.checkpoints import load_encoder
from duanci.training.recipe import SenseRecipe
from duanci.training.senses.checkpoints import load_sense_network
from duanci.training.senses.network import SenseNetwork
from duanci.training.starting import cut_down, principal_axes


@torch.no_grad()
def from_base(
    folder: Path, recipe: SenseRecipe, dictionary: Dictionary, sample: Sequence[str]
) -> SenseNetwork:
    """One of our sense models, or a pretrained encoder projected on its states' main axes."""
    if (folder / VECTORS).exists():
        return load_sense_network(folder)
    encoder = load_encoder(folder)
    network = SenseNetwork(encoder, cut_down(encoder, folder, recipe.layers, dictionary))
    (states,) = _inputs(network, [network.projection], sample)
    mean, axes = principal_axes(states, WIDTH)
    network.projection.load_state_dict({"weight": axes.T, "bias": -mean @ axes})
    return network


@torch.no_grad()
def new_student(teacher: SenseNetwork, recipe: SenseRecipe, sample: Sequence[str]) -> SenseNetwork:
    """Cut `teacher` down to its first layers, each with the feed-forward units that matter most."""
    encoder = teacher.encoder
    layers = encoder.encoder.layer = encoder.encoder.layer[: recipe.layers]
    encoder.config.num_hidden_layers = len(layers)
    units = min(recipe.feed_forward, encoder.config.intermediate_size)
    encoder.config.intermediate_size = units
    activations = _inputs(teacher, [layer.output.dense for layer in layers], sample)
    for layer, values in zip(layers, activations, strict=True):
        _narrow(layer, values, units)
    return teacher


def _narrow(layer: Any, activations: Tensor, units: int) -> None:
    """The kept units take over what they can of the others' output, by ridge regression."""
    widen, output = layer.intermediate.dense, layer.output.dense
    kept = (activations.std(0) * output.weight.norm(dim=0)).topk(units).indices
    mean, covariance = activations.mean(0), torch.cov(activations.T)
    ridge = 0.05 * covariance[kept, kept].diag() + 1e-6 * torch.eye(units)
    lost = covariance[kept] @ output.weight.T - covariance[kept][:, kept] @ output.weight.T[kept]
    weight = output.weight[:, kept] + torch.linalg.solve(covariance[kept][:, kept] + ridge, lost).T
    layer.intermediate.dense = _linear(widen.weight[kept], widen.bias[kept])
    layer.output.dense = _linear(weight, output(mean) - weight @ mean[kept])


def _linear(weight: Tensor, bias: Tensor) -> nn.Linear:
    layer = nn.Linear(*weight.shape[::-1])
    layer.load_state_dict({"weight": weight, "bias": bias})
    return layer


def _inputs(network: SenseNetwork, layers: list[Any], texts: Sequence[str]) -> list[Tensor]:
    """What each of these layers is given on `texts`, as [tokens, width]."""
    seen: list[Tensor] = []
    hooks = [
        layer.register_forward_pre_hook(lambda _, given: seen.append(given[0].flatten(0, -2)))
        for layer in layers
    ]
    network.eval()(texts)
    for hook in hooks:
        hook.remove()
    return seen
