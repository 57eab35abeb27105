"""A recipe: the TOML file that says how to train a model. docs/training.md lists the keys."""

import tomllib
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import get_origin

from duanci.errors import DuanciError, blaming
from duanci.text.reading import read_lines


@dataclass(frozen=True)
class Recipe:
    path: Path
    data: Path

    base: str = ""
    teacher: str = ""
    layers: int = 0
    frozen_layers: int = -1
    feed_forward: int = 512
    dropout: float = 0.1

    dictionary: str = ""
    labels: list[str] = field(default_factory=list)
    treebanks: list[str] = field(default_factory=list)
    dev: list[str] = field(default_factory=list)
    held_out: list[str] = field(default_factory=list)
    raw: list[str] = field(default_factory=list)
    distil: dict[str, int] = field(default_factory=dict)

    loss: str = "path"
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


def read_recipe(path: Path, data: Path) -> Recipe:
    with blaming(path, "correct the recipe"):
        values = tomllib.loads("\n".join(read_lines(path)))
    kinds = {key.name: get_origin(key.type) or key.type for key in fields(Recipe)[2:]}
    for key, value in values.items():
        if key not in kinds:
            raise DuanciError(f"{path}: unknown key {key}; the keys are {', '.join(kinds)}")
        if type(value) is not kinds[key] and (type(value), kinds[key]) != (int, float):
            raise DuanciError(f"{path}: {key} is {value!r}; give a value like {kinds[key]()!r}")  # type: ignore[operator]
    recipe = Recipe(path, data, **values)
    counts = (recipe.epochs, recipe.label_repeats, recipe.batch_tokens, recipe.checkpoint_steps)
    rules = {
        "give a base or a teacher": recipe.base or recipe.teacher,
        "a new student needs layers": recipe.base or recipe.layers > 0,
        "give labels, treebanks or distil": recipe.labels or recipe.treebanks or recipe.distil,
        "distil needs a teacher and the path loss": not recipe.distil
        or (recipe.teacher and recipe.loss == "path"),
        "loss must be path or position": recipe.loss in ("path", "position"),
        "optimizer must be adamw or muon": recipe.optimizer in ("adamw", "muon"),
        "epochs, label_repeats, batch_tokens and checkpoint_steps must be over 0": min(counts) > 0,
    }
    for rule, holds in rules.items():
        if not holds:
            raise DuanciError(f"{path}: {rule}")
    return recipe
