"""duanci train"""

from argparse import Namespace
from pathlib import Path
from typing import Any

from duanci.cli.arguments import Commands, add_command
from duanci.errors import require_extra
from duanci.places import PROJECT, corpora_folder, runs_folder
from duanci.training.recipe import (
    CnnRecipe,
    PerceptronRecipe,
    Recipe,
    SenseRecipe,
    TaggerRecipe,
    read_recipe,
)


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "train", run)
    parser.add_argument("recipe", help="a TOML file, or the name of one in ml/recipes")
    parser.add_argument("--data", type=Path, default=corpora_folder(), help="default: %(default)s")
    parser.add_argument("--output", "-o", type=Path, help="default: runs/RECIPE in the cache")


def run(options: Namespace) -> None:
    """Train a model from a recipe, going on from its last checkpoint."""
    require_extra("train")
    named = PROJECT / "ml" / "recipes" / f"{options.recipe}.toml"
    recipe = read_recipe(named if named.is_file() else Path(options.recipe), options.data)
    folder = options.output or runs_folder() / recipe.path.stem
    from duanci.training.characters.trainer import train_cnn, train_tagger
    from duanci.training.senses.trainer import train_senses
    from duanci.training.sweep import train_perceptron
    from duanci.training.trainer import train

    trainers: dict[type, Any] = {
        Recipe: train,
        SenseRecipe: train_senses,
        TaggerRecipe: train_tagger,
        CnnRecipe: train_cnn,
        PerceptronRecipe: train_perceptron,
    }
    if final := trainers[type(recipe)](recipe, folder):
        print(final)
