"""The lattice, the decoder and the losses, against brute force."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from duanci.dictionary.trie import word_trie
from duanci.evaluation.labels import parse_words
from duanci.segmentation.decoder import best_path
from duanci.segmentation.lattice import build_lattice
from duanci.text.cells import to_cells
from duanci.training.losses import distillation_loss, path_loss, position_loss
from duanci.training.targets import agreeing_edges

texts = st.text("甲乙丙", min_size=1, max_size=7)
word_sets = st.sets(st.text("甲乙丙", min_size=2, max_size=4), max_size=12)


@st.composite
def scored_lattices(draw):
    lattice = build_lattice(to_cells(draw(texts)), word_trie(draw(word_sets)), draw(st.booleans()))
    rng = np.random.default_rng(draw(st.integers(0, 999)))
    return lattice, rng.normal(0, 3, len(lattice.starts)).astype(np.float32), rng


def paths(lattice, start=0):
    if start == lattice.ends.max():
        return [[]]
    edges = np.flatnonzero(lattice.starts == start)
    return [[edge, *rest] for edge in edges for rest in paths(lattice, lattice.ends[edge])]


def totals(scores, covers):
    return torch.stack([scores[path].sum() for path in covers])


@given(texts, word_sets)
def test_edges_are_the_characters_and_the_headwords(text, words):
    lattice = build_lattice(to_cells(text), word_trie(words), names=False)
    spans = [(i, j) for i in range(len(text)) for j in range(i + 1, len(text) + 1)]
    expected = [(i, j) for i, j in spans if j == i + 1 or text[i:j] in words]
    assert list(zip(lattice.starts, lattice.ends, strict=True)) == expected


@given(scored_lattices())
def test_the_decoder_finds_the_best_cover(case):
    lattice, scores, _ = case
    best = max(paths(lattice), key=lambda path: scores[path].sum())
    assert best_path(lattice, scores).tolist() == lattice.ends[best].tolist()


@given(scored_lattices())
def test_path_loss_and_its_gradient(case):
    lattice, values, rng = case
    covers, agreeing = paths(lattice), rng.random(len(values)) < 0.5
    agreeing[covers[rng.integers(len(covers))]] = True
    scores = torch.tensor(values, requires_grad=True)
    gold = [path for path in covers if agreeing[path].all()]
    expected = totals(scores, covers).logsumexp(0) - totals(scores, gold).logsumexp(0)
    loss = path_loss(lattice, scores, agreeing)
    assert loss.item() == pytest.approx(expected.item(), abs=1e-4)
    gradients = (torch.autograd.grad(value, scores)[0] for value in (loss, expected))
    assert torch.allclose(*gradients, atol=1e-4)


@given(scored_lattices())
def test_position_loss_is_cross_entropy_at_each_gold_start(case):
    lattice, values, rng = case
    covers, scores = paths(lattice), torch.tensor(values)
    gold = covers[rng.integers(len(covers))]
    expected = sum(
        scores[lattice.starts == lattice.starts[e]].logsumexp(0) - scores[e] for e in gold
    )
    loss = position_loss(lattice, scores, np.isin(np.arange(len(values)), gold))
    assert loss.item() == pytest.approx(expected.item(), abs=1e-4)


@given(scored_lattices())
def test_distillation_loss_is_the_divergence_over_paths(case):
    lattice, teacher, rng = case
    scores = torch.tensor(rng.permutation(teacher))
    p, q = (totals(s / 2, paths(lattice)).log_softmax(0) for s in (torch.tensor(teacher), scores))
    expected = 2 * (p.exp() * (p - q)).sum().item()
    assert distillation_loss(lattice, scores, teacher, 2).item() == pytest.approx(
        expected, abs=1e-3
    )


@pytest.mark.parametrize(
    ("label", "exact", "expected"),
    [
        ("企业 界 人", 1, {"企业 界 人"}),
        ("企业 界 人", 0, {"企业 界 人", "企业界 人", "企业 界人"}),
        ("{企业界} 人", 1, {"企 业 界 人", "企业 界 人", "企 业界 人", "企业界 人"}),
        ("企业 {界人}", 1, {"企业 界 人", "企业 界人"}),
        ("企 业界人", 1, {"企 业 界 人", "企 业界 人", "企 业 界人"}),
    ],
)
def test_the_paths_that_agree_with_a_label(label, exact, expected):
    text, cells = "企业界人\n", to_cells("企业界人\n")
    lattice = build_lattice(cells, word_trie(["企业", "企业界", "业界", "界人"]), names=False)
    kept = lattice.only(agreeing_edges(cells, lattice, [parse_words(label.split())], exact))
    found = {
        " ".join(text[kept.starts[e] : kept.ends[e]] for e in path[:-1]) for path in paths(kept)
    }
    assert found == expected
