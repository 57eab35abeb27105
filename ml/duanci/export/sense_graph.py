"""The sense encoder as the app calls it: a starred window in, one unit vector out."""

from typing import Any

import torch
from torch import Tensor, nn

from duanci.export.coreml import MASKED, Masking
from duanci.export.sense_blobs import APP_WIDTH, SHARE
from duanci.segmentation.vocabulary import PAD, SEP
from duanci.senses.encoder import WIDTH
from duanci.senses.window import STAR
from duanci.training.senses.network import SenseNetwork


class BetweenStars(nn.Module):
    """Pools the tokens after the first star, up to the second or the end.

    The stars are masked and take no position, so the encoder sees what it sees in Python.
    """

    running: Tensor
    steps: Tensor
    tail: Tensor

    def __init__(self, network: SenseNetwork, tokens: int) -> None:
        super().__init__()
        self.encoder, self.projection = network.encoder, network.projection
        self._star = network.vocabulary.tokens.index(STAR)
        self.register_buffer("running", torch.ones(tokens, tokens).triu())
        self.register_buffer("steps", torch.arange(tokens).float()[None])
        self.register_buffer("tail", SHARE * torch.eye(1, APP_WIDTH - WIDTH))

    def forward(self, input_ids: Tensor) -> Tensor:
        stars, padding, end = ((input_ids == i).float() for i in (self._star, PAD, SEP))
        count = stars @ self.running
        states = self.encoder(
            input_ids=input_ids,
            position_ids=(self.steps - count).int(),
            attention_mask=(stars + padding)[:, None, None, :] * MASKED,
        ).last_hidden_state
        inside = (count == 1).float() * (1 - stars - padding - end)
        mean = (inside / (inside.sum(1, keepdim=True) + 1e-4)) @ states[0]
        return torch.cat([SHARE * _unit(self.projection(mean)), self.tail], 1)


class FirstState(nn.Module):
    """A published checkpoint's embedding is its [CLS] state."""

    def __init__(self, encoder: Any) -> None:
        super().__init__()
        self.states = Masking(encoder)

    def forward(self, input_ids: Tensor) -> Tensor:
        return _unit(self.states(input_ids)[:, 0])


def _unit(vectors: Tensor) -> Tensor:
    vectors = vectors / 16  # So that the sum of squares fits in float16.
    return vectors * (vectors * vectors).sum(1, keepdim=True).rsqrt()
