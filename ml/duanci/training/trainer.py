"""Train a span scorer."""

from dataclasses import replace
from pathlib import Path

import torch
from accelerate import Accelerator

from duanci.dictionary.cedict import Dictionary
from duanci.dictionary.trie import Trie, headword_trie
from duanci.downloads.hub import find_encoder
from duanci.evaluation.metrics import judge
from duanci.loading import find_model
from duanci.places import cache_folder
from duanci.segmentation.segmenter import LatticeSegmenter
from duanci.text.writing import checksums, fingerprint, sha256
from duanci.training.checkpoints import load_network, save_network
from duanci.training.distillation import label_raw_text
from duanci.training.lessons import Learner, plan_lessons
from duanci.training.loop import Course, fit, make_accelerator, prepare_encoder
from duanci.training.material import Material, gather
from duanci.training.network import SpanNetwork
from duanci.training.recipe import Recipe
from duanci.training.starting import from_base, new_student
from duanci.training.variants import make_variants


def train(recipe: Recipe, folder: Path) -> Path | None:
    """Write `final/`, `state.pt` and `dev.jsonl` in `folder`. The main process returns `final/`."""
    accelerator, dictionary = make_accelerator(), recipe.read_dictionary()
    headwords, material = headword_trie(dictionary), gather(recipe, dictionary)
    variants = make_variants(material.raw, dictionary, recipe.variants, recipe.seed)
    material = replace(material, variants=variants)
    torch.manual_seed(recipe.seed)
    learner = _make_learner(recipe, material, dictionary, headwords, accelerator)
    course = Course(
        plan_lessons(material, recipe),
        fingerprint(material.labels, material.treebanks, material.raw),
        evaluate=lambda: _evaluate(learner.network, material, dictionary, headwords),
        save=lambda final: save_network(learner.network.cpu(), final),
    )
    return fit(learner, course, recipe, folder, accelerator)


def _make_learner(
    recipe: Recipe,
    material: Material,
    dictionary: Dictionary,
    headwords: Trie,
    accelerator: Accelerator,
) -> Learner:
    taught = None
    if recipe.teacher:
        source = find_model(recipe.teacher)
        teacher = load_network(source)
    if recipe.base:
        network = from_base(find_encoder(recipe.base), recipe, dictionary)
    else:
        network = new_student(teacher, recipe)
    if material.raw:
        if not teacher.finds_names:
            network.name_head = None
        cache = cache_folder() / "taught" / fingerprint(checksums(source), sha256(dictionary.path))
        taught = label_raw_text(
            teacher, material.raw, material.variants, headwords, cache, accelerator
        )

    prepare_encoder(network.encoder, recipe, accelerator)
    return Learner(network, recipe, material, taught, headwords)


def _evaluate(
    network: SpanNetwork, material: Material, dictionary: Dictionary, headwords: Trie
) -> dict[str, dict[str, float]]:
    segmenter, known = LatticeSegmenter(network.scorer(), headwords), dictionary.headwords()
    return {name: judge(segmenter, gold, known).figures() for name, gold in material.dev.items()}
