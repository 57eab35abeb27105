"""duanci export and duanci bundle"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from duanci.cli.arguments import Commands, add_command, add_model
from duanci.dictionary.cedict import Dictionary
from duanci.errors import DuanciError, require_extra
from duanci.export.options import IOS_TARGETS, TOLERANCES, Options
from duanci.loading import find_model
from duanci.places import PROJECT


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "export", export)
    parser.add_argument("kind", nargs="?", choices=("span", "onnx"), default="span")
    parser.add_argument("--output", "-o", type=Path, help="default for span: models/coreml/NAME")
    _add_options(parser)
    parser = add_command(commands, "bundle", bundle)
    parser.add_argument("--output", "-o", type=Path, default=PROJECT / "app_resources")
    parser.add_argument(
        "--lite", action="store_true", help="only the perceptron and the dictionary"
    )
    _add_options(parser)


def _add_options(parser: ArgumentParser) -> None:
    add_model(parser)
    default = "(default: %(default)s)"
    parser.add_argument("--window", type=int, default=Options.window, help=f"in tokens {default}")
    parser.add_argument("--precision", choices=TOLERANCES, default=Options.precision, help=default)
    parser.add_argument("--ios", type=int, choices=IOS_TARGETS, default=Options.ios, help=default)


def _inputs(options: Namespace) -> tuple[Path, Dictionary, Options]:
    require_extra("export")
    settings = Options(options.window, options.precision, options.ios)
    return find_model(options.model), Dictionary(options.dictionary), settings


def export(options: Namespace) -> None:
    """Make a checked Core ML package (span), or an int8 folder for duanci.load (onnx)."""
    model, dictionary, settings = _inputs(options)
    if options.kind == "span":
        from duanci.export.stages import export_folder, export_span

        export_span(model, options.output or export_folder(model), dictionary, settings)
    elif options.output and settings == Options():
        from duanci.export.quantizing import export_onnx

        export_onnx(model, options.output, dictionary)
    else:
        raise DuanciError("export onnx needs --output, and takes no --window, --precision or --ios")


def bundle(options: Namespace) -> None:
    """Write all that the iOS app loads, exporting first if need be."""
    model, dictionary, settings = _inputs(options)
    from duanci.export.stages import make_bundle

    make_bundle(None if options.lite else model, options.output, dictionary, settings)
