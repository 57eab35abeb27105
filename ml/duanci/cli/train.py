"""duanci train"""

from argparse import Namespace
from pathlib import Path

from duanci.cli.arguments import Commands, add_command
from duanci.places import PROJECT, corpora_folder, runs_folder


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "train", run)
    parser.add_argument("recipe", help="a TOML file, or the name of one in ml/recipes")
    parser.add_argument("--data", type=Path, default=corpora_folder(), help="default: %(default)s")
    parser.add_argument("--output", "-o", type=Path, help="default: runs/RECIPE in the cache")


def run(options: Namespace) -> None:
    """Train a model from a recipe, going on from its last checkpoint."""
    from duanci.training.recipe import read_recipe

    named = PROJECT / "ml" / "recipes" / f"{options.recipe}.toml"
    recipe = read_recipe(named if named.is_file() else Path(options.recipe), options.data)

    from duanci.training.trainer import train

    if final := train(recipe, options.output or runs_folder() / recipe.path.stem):
        print(final)
