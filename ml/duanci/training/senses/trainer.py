"""Train a sense model."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from accelerate import Accelerator

from duanci.downloads.hub import find_encoder
from duanci.errors import DuanciError
from duanci.evaluation.sense_metrics import compare_senses
from duanci.loading import FAST_MODEL
from duanci.segmentation.head import Floats
from duanci.segmentation.model_folder import VECTORS
from duanci.senses.encoder import WINDOW, normalised
from duanci.senses.inventory import Inventory
from duanci.senses.loading import find_sense_model
from duanci.senses.ranker import Ranker
from duanci.senses.reader import Reader
from duanci.senses.vectors import Vectors, quantize_rows
from duanci.text.writing import fingerprint
from duanci.training.loop import Course, fit, make_accelerator, prepare_encoder
from duanci.training.recipe import SenseRecipe
from duanci.training.senses.checkpoints import load_sense_network, save_sense_network
from duanci.training.senses.distillation import Teacher, read
from duanci.training.senses.fitting import calibrate, fit_vectors, labelled_words
from duanci.training.senses.guessing import with_guesses
from duanci.training.senses.lessons import LabelLearner, Learner, plan_lessons
from duanci.training.senses.material import Passage, SenseMaterial, gather_senses
from duanci.training.senses.network import SenseNetwork
from duanci.training.senses.starting import from_base, new_student
from duanci.training.senses.student import StudentLearner

SAMPLE = 600  # passages that a new projection or a new student is fitted to


def train_senses(recipe: SenseRecipe, folder: Path) -> Path | None:
    """Write `final/`, `state.pt` and `dev.jsonl` in `folder`. The main process returns `final/`."""
    accelerator, inventory = make_accelerator(), Inventory(recipe.read_dictionary())
    material = gather_senses(recipe, inventory)
    torch.manual_seed(recipe.seed)
    make = _student if recipe.teacher else _label_learner
    learner = make(recipe, material, inventory, accelerator)
    network, keys = learner.network, {c.key: row for row, c in enumerate(material.clusters)}
    prepare_encoder(network.encoder, recipe, accelerator)
    # Frozen, a traditional character keeps the embedding of its simplified form.
    network.encoder.get_input_embeddings().requires_grad_(False)

    def evaluate() -> dict[str, dict[str, float]]:
        vectors = Vectors(
            keys, *quantize_rows(learner.vectors.cpu().numpy()), prior=recipe.frequency_weight
        )
        ranker = Ranker(
            network.word_encoder(),
            vectors if recipe.teacher else Vectors(prior=recipe.frequency_weight),
        )
        reader = Reader(FAST_MODEL, inventory.dictionary, senses=ranker)
        return {name: compare_senses(gold, reader) for name, gold in material.dev.items()}

    def save(final: Path) -> None:
        vectors = Vectors(prior=recipe.frequency_weight)
        if recipe.fit_vectors:
            values = _fit_to_own_contexts(learner, recipe, material, accelerator)
            vectors = Vectors(keys, *quantize_rows(values), prior=recipe.frequency_weight)
        if material.rare:
            vectors = with_guesses(vectors, material, inventory, network.word_encoder(), recipe)
        vectors = calibrate(vectors, network.word_encoder(), material.dev.values(), inventory)
        save_sense_network(network.cpu(), vectors, final)

    plan = plan_lessons(learner.passages, recipe)
    course = Course(plan, fingerprint(learner.passages), evaluate, save)
    return fit(learner, course, recipe, folder, accelerator)


def _label_learner(
    recipe: SenseRecipe, material: SenseMaterial, inventory: Inventory, accelerator: Accelerator
) -> Learner:
    network = from_base(find_encoder(recipe.base), recipe, inventory.dictionary, _sample(material))
    vectors = torch.from_numpy(_label_vectors(network, material, accelerator))
    return LabelLearner(network, recipe, material.passages, material.clusters, vectors)


def _student(
    recipe: SenseRecipe, material: SenseMaterial, inventory: Inventory, accelerator: Accelerator
) -> Learner:
    """It learns to encode labels too, for the clusters that it stores no vector for."""
    if not ((source := find_sense_model(recipe.teacher)) / VECTORS).is_file():
        raise DuanciError(f"{source}: reads a sentence whole; give it as base, and train a teacher")
    if recipe.base:
        network = from_base(
            find_encoder(recipe.base), recipe, inventory.dictionary, _sample(material)
        )
    else:
        network = new_student(load_sense_network(source), recipe, _sample(material))
    teacher = Teacher(source, accelerator)
    taught = teacher.teach([passage.text for passage in material.passages])
    labels = teacher.teach(_labels(material))
    start = normalised(np.array([terms.sum(0, np.float32) for terms in labels]))
    labelled = labelled_words(material.passages, taught)
    vectors = torch.from_numpy(fit_vectors(start, material.clusters, labelled))
    passages = material.passages + [Passage(label, []) for label in _labels(material)]
    learner = StudentLearner(network, recipe, passages, material.clusters, vectors)
    learner.taught = taught + labels
    return learner


def _fit_to_own_contexts(
    learner: Learner, recipe: SenseRecipe, material: SenseMaterial, accelerator: Accelerator
) -> Floats:
    if recipe.teacher:
        start = learner.vectors.cpu().numpy()
    else:
        start = _label_vectors(learner.network, material, accelerator)
    passages = [p for p in material.passages if any(target.right for target in p.targets)]
    terms = read(learner.network, accelerator, [passage.text for passage in passages])
    return fit_vectors(start, material.clusters, labelled_words(passages, terms))


def _label_vectors(
    network: SenseNetwork, material: SenseMaterial, accelerator: Accelerator
) -> Floats:
    sums = [terms.sum(0) for terms in read(network, accelerator, _labels(material))]
    return normalised(np.array(sums))


def _labels(material: SenseMaterial) -> list[str]:
    return [cluster.label[:WINDOW] for cluster in material.clusters]


def _sample(material: SenseMaterial) -> Sequence[str]:
    step = max(len(material.passages) // SAMPLE, 1)
    return [passage.text for passage in material.passages[::step]]
