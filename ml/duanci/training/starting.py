"""The network that training starts from."""

import math
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from transformers import ElectraConfig, ElectraModel

from duanci.dictionary.cedict import Dictionary
from duanci.segmentation.vocabulary import SEP, Vocabulary
from duanci.text.folding import fold, to_text
from duanci.text.windows import WINDOW
from duanci.training.checkpoints import has_head, load_encoder, load_network
from duanci.training.network import SpanNetwork
from duanci.training.recipe import Recipe

HIDDEN = 256  # The app's constant.
POSITION_SIZE = 32  # A new student keeps positions in its last dimensions, apart from characters.
NEIGHBOURS = (-1, 1, -2, 2)  # Where each attention head of a new student looks at first.
EMBEDDING_SCALE = 0.2
# BERT's vocabulary lacks the marks on the left.
MARKS = {"“": "「", "”": "」", "‘": "『", "’": "』", "…": "⋯", "—": "─"}


def from_base(folder: Path, recipe: Recipe, dictionary: Dictionary) -> SpanNetwork:
    """A pretrained encoder with new heads, or a span model to train further."""
    local = recipe.loss == "position"
    trained = load_network(folder) if has_head(folder) else None
    encoder = trained.encoder if trained else load_encoder(folder)
    vocabulary = cut_down(encoder, folder, recipe.layers, dictionary)
    network = SpanNetwork(encoder, vocabulary, names=not local, local=local)
    network.ties = _equal_rows(encoder.get_input_embeddings().weight.data)
    if trained:
        network.span_head = trained.span_head
        if network.finds_names and trained.finds_names:
            network.name_head = trained.name_head
    return network


def cut_down(encoder: Any, folder: Path, layers: int, dictionary: Dictionary) -> Vocabulary:
    """Keep the first layers (all, for 0), and the embeddings of single characters."""
    if layers:
        encoder.encoder.layer = encoder.encoder.layer[:layers]
        encoder.config.num_hidden_layers = len(encoder.encoder.layer)

    sources = character_sources(Vocabulary.read(folder / "vocab.txt").tokens, dictionary)
    rows = encoder.get_input_embeddings().weight.data[list(sources.values())]
    encoder.set_input_embeddings(nn.Embedding.from_pretrained(rows, freeze=False, padding_idx=0))
    encoder.config.vocab_size = len(sources)
    return Vocabulary(list(sources))


def character_sources(tokens: list[str], dictionary: Dictionary) -> dict[str, int]:
    """Our tokens, in order, each with the id of the base token whose embedding it takes.

    We read a character at a time, so word pieces go, but for the single letters and digits that
    the app's WordPiece needs. A traditional character shares its simplified form's embedding,
    so whatever is learned in one script holds in the other.
    """
    ids = {token: i for i, token in enumerate(tokens)}
    kept = tokens[: SEP + 1] + [t for t in tokens[SEP + 1 :] if len(t) == 1 and not t.isspace()]
    sources = {token: ids[token] for token in kept}
    for old, new in sorted((MARKS | dictionary.simplifications).items()):
        if new in ids or old in ids:
            sources[old] = sources[new] = ids.get(new) or ids[old]
    for token in list(sources)[SEP + 1 :]:
        sources[token] = sources.get(to_text(fold(token)), sources[token])
        if token.isascii() and token.isalnum():
            sources[f"##{token}"] = sources[token]
    return sources


def _equal_rows(rows: Tensor) -> np.ndarray:
    """For each row, the first row that equals it."""
    firsts: dict[bytes, int] = {}
    return np.array([firsts.setdefault(row.tobytes(), i) for i, row in enumerate(rows.numpy())])


def principal_axes(rows: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """The mean of `rows`, and a projection [width, count] to unit mean variance.

    The axes are half whitened, so the first few do not drown the rest.
    """
    mean = rows.mean(0)
    variances, axes = torch.linalg.eigh(torch.cov(rows.T).double())
    axes = (axes * variances.clamp(min=1e-8) ** -0.25).float().flip(1)[:, :count]
    axes = nn.functional.pad(axes, (0, count - axes.shape[1]))
    return mean, axes / ((rows - mean) @ axes).std()


@torch.no_grad()
def new_student(teacher: SpanNetwork, recipe: Recipe) -> SpanNetwork:
    """An ELECTRA with the teacher's embeddings projected down, that attends to its neighbours."""
    config = ElectraConfig(
        vocab_size=len(teacher.vocabulary.tokens),
        embedding_size=HIDDEN,
        hidden_size=HIDDEN,
        num_hidden_layers=recipe.layers,
        num_attention_heads=len(NEIGHBOURS),
        intermediate_size=recipe.feed_forward,
        hidden_act="relu",
        max_position_embeddings=WINDOW + 2,
        type_vocab_size=1,
        layer_norm_eps=1e-5,  # Representable in float16.
        initializer_range=0.03,
    )
    encoder = ElectraModel(config)
    rows = teacher.encoder.get_input_embeddings().weight[: config.vocab_size].cpu()
    mean, axes = principal_axes(rows, HIDDEN - POSITION_SIZE)
    characters = nn.functional.layer_norm((rows - mean) @ axes, (HIDDEN - POSITION_SIZE,))
    speeds = 2.4 * 0.75 ** torch.arange(POSITION_SIZE // 2)  # radians for each step
    angles = torch.arange(WINDOW + 2)[:, None] * speeds
    positions = math.sqrt(2) * torch.stack([angles.cos(), angles.sin()], 2).flatten(1)

    embeddings = encoder.embeddings
    embeddings.word_embeddings.weight.zero_()[:, :-POSITION_SIZE] = EMBEDDING_SCALE * characters
    embeddings.position_embeddings.weight.zero_()[:, -POSITION_SIZE:] = EMBEDDING_SCALE * positions
    embeddings.token_type_embeddings.weight.zero_()
    for depth, layer in enumerate(encoder.encoder.layer):
        _look_at_neighbours(layer.attention.self, speeds, sharpness=1.7 if depth < 2 else 1.1)

    network = SpanNetwork(
        encoder, teacher.vocabulary, teacher.finds_names, recipe.loss == "position"
    )
    network.ties = _equal_rows(rows)
    return network


def _look_at_neighbours(attention: ElectraModel, speeds: Tensor, sharpness: float) -> None:
    """A key is its position, and a query is its position turned on to the neighbour's."""
    for head, offset in enumerate(NEIGHBOURS):
        cos, sin = (offset * speeds).cos(), (offset * speeds).sin()
        turn = torch.block_diag(*torch.stack([cos, -sin, sin, cos], 1).view(-1, 2, 2))
        first = head * HIDDEN // len(NEIGHBOURS)
        block = (slice(first, first + POSITION_SIZE), slice(-POSITION_SIZE, None))
        attention.query.weight[block] += sharpness * turn
        attention.key.weight[block] += sharpness * torch.eye(POSITION_SIZE)
