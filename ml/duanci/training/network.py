"""The span scorer in PyTorch."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from duanci.dictionary.trie import LONGEST_WORD
from duanci.segmentation.head import Floats
from duanci.segmentation.span_scorer import SpanScorer
from duanci.segmentation.vocabulary import PAD, Vocabulary
from duanci.text.cells import Indices
from duanci.training.batches import Batch

WIDTH_SIZE, SPAN_UNITS, NAME_UNITS = 64, 256, 64


def in_float32(layer: nn.Module, rows: Tensor) -> Tensor:
    """For a number of rows that changes each batch: bfloat16 compiles a kernel for every shape."""
    with torch.autocast(rows.device.type, enabled=False):
        return layer(rows.float())


class SpanHead(nn.Module):
    """score = w2 · relu(W1 · [first; last; width] + b1) + b2, with the published weights' names."""

    def __init__(
        self, hidden: int, units: int, longest: int = LONGEST_WORD, width: int = WIDTH_SIZE
    ) -> None:
        super().__init__()
        self.width_embed = nn.Embedding(longest, width)
        self.mlp = nn.ModuleDict(
            {"0": nn.Linear(2 * hidden + width, units), "3": nn.Linear(units, 1)}
        )

    def term_weights(self) -> Tensor:
        """[2 * units, hidden]: the start rows of W1, then its end rows."""
        return torch.cat(self._first_layer.weight[:, : -self.width_embed.embedding_dim].chunk(2, 1))

    def forward(self, states: Tensor, first: Tensor, last: Tensor, lengths: Tensor) -> Tensor:
        """`states` is [tokens, hidden]; the others and the result are [edges]."""
        starts, ends = (states @ self.term_weights().T).chunk(2, 1)
        projection = self._first_layer.weight[:, -self.width_embed.embedding_dim :]
        widths = self.width_embed.weight @ projection.T + self._first_layer.bias
        units = starts.index_select(0, first) + ends.index_select(0, last)
        units = units + widths.index_select(0, lengths.clamp(max=len(widths)) - 1)
        return in_float32(self.mlp["3"], units.relu())[:, 0]

    @property
    def _first_layer(self) -> Any:
        return self.mlp["0"]


class SpanNetwork(nn.Module):
    """Names have a head of their own, so the app's head scores only what the app's lattice holds.

    `ties` maps each id to the id whose embedding it shares while training.
    """

    def __init__(self, encoder: Any, vocabulary: Vocabulary, names: bool, local: bool) -> None:
        super().__init__()
        self.encoder, self.vocabulary, self.local = encoder, vocabulary, local
        self.span_head = SpanHead(encoder.config.hidden_size, SPAN_UNITS)
        self.name_head = SpanHead(encoder.config.hidden_size, NAME_UNITS) if names else None
        self.ties = np.arange(len(vocabulary.tokens))

    @property
    def finds_names(self) -> bool:
        return self.name_head is not None

    def encode(self, ids: Indices) -> Tensor:
        """[windows, tokens] to [windows, tokens, hidden]."""
        tied = self._tensor(self.ties[ids])
        return self.encoder(input_ids=tied, attention_mask=tied != PAD).last_hidden_state

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """The score of each edge, and the state of each cell that was read."""
        states = self.encode(batch.ids).flatten(0, 1)
        starts, ends, is_name = batch.lattice
        scores = states.new_zeros(len(starts), dtype=torch.float32)
        for head, own in ((self.span_head, ~is_name), (self.name_head, is_name)):
            if head is not None:
                edges = np.flatnonzero(own & (batch.first >= 0))
                inputs = (self._tensor(a[edges]) for a in (batch.first, batch.last, ends - starts))
                scores = scores.index_copy(0, self._tensor(edges), head(states, *inputs))
        return scores, states.index_select(0, self._tensor(batch.tokens[batch.tokens >= 0]))

    def term_weights(self) -> Tensor:
        return torch.cat([head.term_weights() for head in (self.span_head, self.name_head) if head])

    def head_arrays(self) -> dict[str, Floats]:
        state = self.state_dict()
        return {k: v.cpu().numpy() for k, v in state.items() if not k.startswith("encoder.")}

    def scorer(self) -> SpanScorer:
        """The runtime's scorer, with PyTorch in place of ONNX Runtime."""
        self.eval()
        weights = self.term_weights().detach()

        @torch.no_grad()
        def encode(ids: Indices) -> Floats:
            return (self.encode(ids) @ weights.T).float().cpu().numpy()

        return SpanScorer(encode, self.vocabulary, self.head_arrays(), self.local)

    def _tensor(self, indices: Any) -> Tensor:
        return torch.from_numpy(indices).long().to(self.span_head.width_embed.weight.device)
