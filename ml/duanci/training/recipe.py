"""A recipe: the TOML file that says how to train a model. docs/training.md lists the keys."""

import sys
import tomllib
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, get_args, get_origin

from duanci.dictionary.cedict import Dictionary
from duanci.errors import DuanciError, blaming
from duanci.litsea.languages import find_language, language_code
from duanci.litsea.learning import RATE_KINDS
from duanci.litsea.two_stage import DOMINANCE
from duanci.litsea.word_features import FEATURE_SETS
from duanci.segmentation.cnn import DILATIONS
from duanci.text.reading import read_lines


@dataclass(frozen=True)
class Sources:
    """The keys that every kind of model has."""

    path: Path
    data: Path

    base: str = ""
    teacher: str = ""
    dictionary: str = ""
    language: str = "zh"
    retag: str = ""
    labels: list[str] = field(default_factory=list)
    treebanks: list[str] = field(default_factory=list)
    dev: list[str] = field(default_factory=list)
    held_out: list[str] = field(default_factory=list)
    raw: list[str] = field(default_factory=list)
    distil: dict[str, int] = field(default_factory=dict)

    @property
    def language_code(self) -> str:
        return language_code(self.language)

    def read_dictionary(self) -> Dictionary:
        return Dictionary(self.find(self.dictionary)[0] if self.dictionary else None)

    def find(self, *patterns: str) -> list[Path]:
        """A pattern that starts with a dot is beside the recipe; others are in the data folder."""
        found = []
        for pattern in patterns:
            path = (self.path.parent if pattern.startswith(".") else self.data) / pattern
            if not (matches := [path] if path.exists() else sorted(path.parent.glob(path.name))):
                raise DuanciError(
                    f"{self.path}: nothing matches {path}; "
                    "run duanci download corpora, or name the data folder with --data"
                )
            found += matches
        return found


@dataclass(frozen=True)
class NetworkRecipe(Sources):
    layers: int = 0
    frozen_layers: int = -1
    feed_forward: int = 512
    dropout: float = 0.1
    optimizer: str = "adamw"
    epochs: int = 1
    label_repeats: int = 1
    batch_tokens: int = 2048
    encoder_rate: float = 5e-5
    head_rate: float = 5e-4
    weight_decay: float = 0.01
    warmup: float = 0.1
    temperature: float = 2.0
    state_weight: float = 1.0
    checkpoint_steps: int = 200
    seed: int = 0

    def rules(self) -> dict[str, object]:
        counts = (self.epochs, self.label_repeats, self.batch_tokens, self.checkpoint_steps)
        return {
            "give a base or a teacher": self.base or self.teacher,
            "a new student needs layers": self.base or self.layers > 0,
            "optimizer must be adamw or muon": self.optimizer in ("adamw", "muon"),
            "epochs, repeats, batch_tokens and checkpoint_steps must be over 0": min(counts) > 0,
        }


@dataclass(frozen=True)
class Recipe(NetworkRecipe):
    """For a span scorer."""

    loss: str = "path"
    variants: int = 0

    def rules(self) -> dict[str, object]:
        return super().rules() | {
            "give labels, treebanks or distil": self.labels or self.treebanks or self.distil,
            "distil needs a teacher and the path loss": not self.distil
            or (self.teacher and self.loss == "path"),
            "variants need distil": self.distil or not self.variants,
            "loss must be path or position": self.loss in ("path", "position"),
        }


@dataclass(frozen=True)
class SenseRecipe(NetworkRecipe):
    """`labels` show a word's clusters as often as real text does; `examples` show them evenly."""

    examples: list[str] = field(default_factory=list)
    readings: list[str] = field(default_factory=list)
    rare: list[str] = field(default_factory=list)
    gloss_encoder: str = "sentence-transformers/all-MiniLM-L6-v2"
    fit_vectors: bool = True
    frequency_weight: float = 0.08

    def rules(self) -> dict[str, object]:
        return super().rules() | {
            "give labels, examples or distil": self.labels or self.examples or self.distil,
            "distil needs a teacher": self.teacher or not self.distil,
            "rare needs fit_vectors": self.fit_vectors or not self.rare,
            "a sense model learns nothing from treebanks": not self.treebanks,
        }


@dataclass(frozen=True)
class TaggerRecipe(NetworkRecipe):
    """For a teacher of a treebank's words and tags, in any language."""

    def rules(self) -> dict[str, object]:
        return super().rules() | {
            "give a base and labels": self.base and self.labels,
            "a tagger learns from labels alone": not (self.distil or self.treebanks),
        }


@dataclass(frozen=True)
class CnnRecipe(NetworkRecipe):
    language: str = "th"
    layers: int = len(DILATIONS)
    channels: int = 64
    syllables: bool = True

    def rules(self) -> dict[str, object]:
        rules = super().rules()
        del rules["give a base or a teacher"]
        return rules | {
            "a CNN is for Thai": self.language_code == "th",
            f"a CNN has {len(DILATIONS)} layers": self.layers == len(DILATIONS),
            "channels must be over 0": self.channels > 0,
            "give labels, or distil with a teacher": self.labels or self.distil,
            "distil needs a teacher": self.teacher or not self.distil,
            "a CNN learns from labels, not treebanks; list them there": not self.treebanks,
        }


@dataclass(frozen=True)
class PerceptronRecipe(Sources):
    language: str = ""
    tag_free: bool = False
    epochs: list[int] = field(default_factory=lambda: [10])
    keep: list[int] = field(default_factory=lambda: [sys.maxsize])
    pruned_epochs: int = 0
    step: float = 2.0
    margin: float = 0.0
    whole_numbers: bool = False
    most_bytes: int = sys.maxsize
    lattice: bool = False
    shuffle: bool = False
    label_repeats: int = 1
    swapped_copies: int = 0
    rates: dict[str, float] = field(default_factory=dict)
    features: str = ""
    dominance: float = DOMINANCE
    tagger_epochs: int = 10
    tagger_keep: int = sys.maxsize

    def rules(self) -> dict[str, object]:
        tagging = self.tagger_epochs, self.tagger_keep
        chinese = find_language(self.language).code == "zh"
        return {
            "give labels, or distil with a teacher": self.labels or self.distil,
            "distil needs a teacher": self.teacher or not self.distil,
            "a perceptron learns from labels, not treebanks; list them there": not self.treebanks,
            f"the rates are {', '.join(RATE_KINDS)}": self.rates.keys() <= set(RATE_KINDS),
            "lattice is for Chinese": chinese or not self.lattice,
            f"features must be {', '.join(FEATURE_SETS)}": self.features in ("", *FEATURE_SETS),
            "a model with features has no lattice": not (self.features and self.lattice),
            "dominance must be over 0.5, and at most 1": 0.5 < self.dominance <= 1,
            "tagger_epochs and tagger_keep must be over 0": min(tagging) > 0,
            "epochs, keep and step must be over 0": min(
                *self.epochs or [0], *self.keep or [0], self.step
            )
            > 0,
            "lattice needs tag_free": self.tag_free or not self.lattice,
            "a sweep needs dev": self.dev or len(self.epochs) == len(self.keep) == 1,
        }


AnyRecipe = Recipe | SenseRecipe | TaggerRecipe | CnnRecipe | PerceptronRecipe
KINDS: dict[str, type[AnyRecipe]] = {
    "span": Recipe,
    "senses": SenseRecipe,
    "tagger": TaggerRecipe,
    "cnn": CnnRecipe,
    "perceptron": PerceptronRecipe,
}


def read_recipe(path: Path, data: Path) -> AnyRecipe:
    with blaming(path, "correct the recipe"):
        values = tomllib.loads("\n".join(read_lines(path)))
    if (name := str(values.pop("kind", "span"))) not in KINDS:
        raise DuanciError(f"{path}: kind is {name!r}; give one of {', '.join(KINDS)}")
    kind = KINDS[name]
    types: dict[str, Any] = {key.name: key.type for key in fields(kind)[2:]}
    for key, value in values.items():
        if key not in types:
            raise DuanciError(f"{path}: unknown key {key}; the keys are {', '.join(types)}")
        if get_origin(types[key]) is list and not isinstance(value, list):
            value = values[key] = [value]
        if not _has_type(value, types[key]):
            wanted = types[key] if get_origin(types[key]) else types[key].__name__
            raise DuanciError(f"{path}: {key} is {value!r}; give a {wanted}")
    recipe = kind(path, data, **values)
    for rule, holds in recipe.rules().items():
        if not holds:
            raise DuanciError(f"{path}: {rule}")
    return recipe


def _has_type(value: Any, wanted: Any) -> bool:
    if container := get_origin(wanted):
        items = value.values() if isinstance(value, dict) else value
        return type(value) is container and all(_has_type(i, get_args(wanted)[-1]) for i in items)
    return type(value) is wanted or (type(value), wanted) == (int, float)
