"""Train a character teacher, or a Thai CNN."""

import random
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from accelerate import Accelerator
from torch import Tensor, nn

from duanci.downloads.hub import find_encoder
from duanci.evaluation.metrics import compare, judge
from duanci.evaluation.sentences import Sentence
from duanci.loading import find_model
from duanci.segmentation.cnn import lay_out
from duanci.text.thai import spell
from duanci.text.writing import fingerprint, replacing
from duanci.training.batches import group_by_length
from duanci.training.characters.cnn import Cnn, load_cnn
from duanci.training.characters.teacher import (
    LONGEST,
    CharacterTeacher,
    teach,
    to_classes,
    to_sentences,
)
from duanci.training.loop import Course, fit, make_accelerator, prepare_encoder
from duanci.training.material import Material, gather
from duanci.training.recipe import CnnRecipe, TaggerRecipe


class Learner(nn.Module):
    def __init__(self, network: nn.Module, loss: Callable[[list[int]], Tensor]) -> None:
        super().__init__()
        self.network, self._loss = network, loss

    def forward(self, rows: list[int], progress: float) -> Tensor:
        return self._loss(rows)


def train_tagger(recipe: TaggerRecipe, folder: Path) -> Path | None:
    accelerator, material = make_accelerator(), gather(recipe, recipe.read_dictionary())
    torch.manual_seed(recipe.seed)
    network = CharacterTeacher(find_encoder(recipe.base))
    if recipe.layers:
        network.encoder.encoder.layer = network.encoder.encoder.layer[: recipe.layers]
        network.encoder.config.num_hidden_layers = len(network.encoder.encoder.layer)
    prepare_encoder(network.encoder, recipe, accelerator)
    gold = [sentence for sentence in material.labels if len(sentence.text) <= LONGEST]

    def loss(rows: list[int]) -> Tensor:
        logits = network([gold[row].text for row in rows])
        classes = np.concatenate([to_classes(gold[row]) for row in rows])
        return nn.functional.cross_entropy(logits, torch.as_tensor(classes, device=logits.device))

    def figures(sentences: list[Sentence]) -> dict[str, float]:
        sentences = [sentence for sentence in sentences if len(sentence.text) <= LONGEST]
        texts = [sentence.text for sentence in sentences]
        found = to_sentences(texts, network.classify(texts, accelerator))
        report = compare(sentences, [s.words for s in found], set(), chinese=False)
        report.count_tags(sentences, [[*zip(s.words, s.tags, strict=True)] for s in found])
        return report.figures()

    rng, plan = random.Random(recipe.seed), []
    lengths = network.count_tokens([sentence.text for sentence in gold])
    for _ in range(recipe.epochs):
        groups = group_by_length(lengths, recipe.batch_tokens, rng)
        plan += rng.sample(groups, len(groups))
    course = Course(plan, fingerprint(gold), lambda: _each(material, figures), network.save)
    return fit(Learner(network, loss), course, recipe, folder, accelerator)


def train_cnn(recipe: CnnRecipe, folder: Path) -> Path | None:
    accelerator, material = make_accelerator(), gather(recipe, recipe.read_dictionary())
    sentences = material.labels * recipe.label_repeats + _taught(recipe, material, accelerator)
    torch.manual_seed(recipe.seed)
    network = Cnn(recipe.channels, recipe.syllables, recipe.dropout)
    if recipe.base:
        base = load_cnn(find_model(recipe.base))
        network = Cnn(**base.settings, dropout=recipe.dropout)
        network.load_state_dict(base.state_dict())

    def loss(rows: list[int]) -> Tensor:
        text = "\n".join(sentences[row].text for row in rows)
        starts = np.concatenate([[*to_classes(sentences[row]), 1] for row in rows])[:-1] > 0
        ids, may_cut, must_cut = spell(text)
        (padded, places), device = lay_out(ids), accelerator.device
        # One length for every batch, as bfloat16 compiles a kernel for each shape.
        padded = np.pad(padded, ((0, 0), (0, -padded.shape[1] % 1024)))
        open_gaps = may_cut & ~must_cut
        logits = network(torch.as_tensor(padded, device=device))[places[open_gaps]]
        wanted = torch.as_tensor(starts[open_gaps], device=device).float()
        total = nn.functional.binary_cross_entropy_with_logits(logits, wanted, reduction="sum")
        return total / len(text)

    def figures(gold: list[Sentence]) -> dict[str, float]:
        return judge(network.segmenter(), gold, set()).figures()

    def save(final: Path) -> None:
        with replacing(final) as new:
            new.mkdir()
            network.describe(new)
            torch.save(network.cpu().state_dict(), new / "cnn.pt")

    rng, plan = np.random.default_rng(recipe.seed), []
    lengths = np.array([len(sentence.text) for sentence in sentences])
    for _ in range(recipe.epochs):
        order = rng.permutation(len(sentences))
        cuts = np.flatnonzero(np.diff(lengths[order].cumsum() // recipe.batch_tokens)) + 1
        plan += [rows.tolist() for rows in np.split(order, cuts)]
    course = Course(plan, fingerprint(sentences), lambda: _each(material, figures), save)
    return fit(Learner(network, loss), course, recipe, folder, accelerator)


def _taught(recipe: CnnRecipe, material: Material, accelerator: Accelerator) -> list[Sentence]:
    return teach(find_model(recipe.teacher), material.raw, accelerator) if material.raw else []


def _each(
    material: Material, figures: Callable[[list[Sentence]], dict[str, float]]
) -> dict[str, dict[str, float]]:
    return {name: figures(gold) for name, gold in material.dev.items()}
