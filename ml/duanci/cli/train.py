"""duanci train"""

from argparse import Namespace
from pathlib import Path

from duanci.cli.arguments import Commands, add_command
from duanci.errors import require_extra
from duanci.places import PROJECT, corpora_folder, runs_folder
from duanci.training.recipe import PerceptronRecipe, Recipe, read_recipe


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
    if isinstance(recipe, PerceptronRecipe):
        from duanci.training.sweep import train_perceptron

        print(train_perceptron(recipe, folder))
        return
    from duanci.training.senses.trainer import train_senses
    from duanci.training.trainer import train

    final = train(recipe, folder) if isinstance(recipe, Recipe) else train_senses(recipe, folder)
    if final:
        print(final)
