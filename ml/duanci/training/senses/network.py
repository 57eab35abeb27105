"""The bi-encoder, as a sentence-transformers model."""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.modules import (
    Dense,
    Normalize,
    Pooling,
    Transformer,
)
from torch import Tensor, nn
from transformers import BertTokenizer

from duanci.segmentation.head import Floats
from duanci.segmentation.vocabulary import CLS, PAD, SEP, Vocabulary
from duanci.senses.encoder import WIDTH, WINDOW, WordEncoder
from duanci.text.cells import Indices
from duanci.text.folding import fold
from duanci.training.network import in_float32

ROW = WINDOW + 2


class SenseNetwork(nn.Module):
    """Transformer, mean pooling, a linear layer, and normalisation.

    The mean of a label is over all of it, and that of a word in context over its own tokens.
    """

    def __init__(self, encoder: Any, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.encoder, self.vocabulary = encoder, vocabulary
        self.projection = nn.Linear(encoder.config.hidden_size, WIDTH)

    def forward(self, texts: Sequence[str]) -> Tensor:
        """[characters of all the texts, WIDTH]. Texts share rows, so that little is padding."""
        lengths = np.array([len(text) for text in texts])
        firsts = _pack(lengths + 2)
        size = (firsts.max() // ROW + 1) * ROW
        ids, positions, owners = np.full(size, PAD), np.zeros(size, np.int64), np.full(size, -1)
        for number, (first, length) in enumerate(zip(firsts, lengths + 2, strict=True)):
            positions[first : first + length] = np.arange(length)
            owners[first : first + length] = number
        ids[firsts], ids[firsts + lengths + 1] = CLS, SEP
        places = np.repeat(firsts + 1 - (lengths.cumsum() - lengths), lengths)
        places += np.arange(len(places))
        ids[places] = self.vocabulary.ids(fold("".join(texts)))

        rows = self.tensor(owners).view(-1, 1, ROW)
        mask = (rows[..., None] != rows[..., None, :]) * -1e4
        states = self.encoder(
            input_ids=self.tensor(ids).view(-1, ROW),
            position_ids=self.tensor(positions).view(-1, ROW),
            attention_mask=mask.to(self.encoder.dtype),
        ).last_hidden_state
        return in_float32(self.projection, states.flatten(0, 1)[self.tensor(places)])

    def word_encoder(self) -> WordEncoder:
        """The runtime's encoder, with PyTorch in place of ONNX Runtime."""
        self.eval()

        @torch.no_grad()
        def encode(ids: Indices) -> Floats:
            states = self.encoder(input_ids=self.tensor(ids)).last_hidden_state
            return in_float32(self.projection, states).cpu().numpy()

        return WordEncoder(encode, self.vocabulary)

    def sentence_transformer(self) -> SentenceTransformer:
        with tempfile.TemporaryDirectory() as folder:  # A Transformer comes only from a folder.
            self.encoder.save_pretrained(folder)
            tokens = {token: i for i, token in enumerate(self.vocabulary.tokens)}
            BertTokenizer(tokens).save_pretrained(Path(folder))
            transformer = Transformer(folder, max_seq_length=ROW)
        dense = Dense(*self.projection.weight.shape[::-1], activation_function=None)
        dense.linear = self.projection
        pooling = Pooling(self.projection.in_features, "mean")
        return SentenceTransformer(modules=[transformer, pooling, dense, Normalize()], device="cpu")

    def tensor(self, indices: Any) -> Tensor:
        return torch.as_tensor(indices, device=self.projection.weight.device)


def pool(terms: Tensor, spans: Indices) -> Tensor:
    """A unit vector for each of `spans` [words, 2], which count through `terms`."""
    lengths = spans[:, 1] - spans[:, 0]
    offsets = lengths.cumsum() - lengths
    places = np.repeat(spans[:, 0] - offsets, lengths) + np.arange(lengths.sum())
    bags = (torch.as_tensor(a, device=terms.device) for a in (places, offsets))
    return nn.functional.normalize(nn.functional.embedding_bag(next(bags), terms, next(bags)))


def _pack(lengths: Indices) -> Indices:
    """Where each text starts, counting through the rows: longest first, in the first with room."""
    used, firsts = np.zeros(len(lengths), np.int64), np.zeros(len(lengths), np.int64)
    for text in (-lengths).argsort(kind="stable"):
        row = (used + lengths[text] <= ROW).argmax()
        firsts[text] = row * ROW + used[row]
        used[row] += lengths[text]
    return firsts
