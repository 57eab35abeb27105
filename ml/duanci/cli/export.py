"""duanci export and duanci bundle"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from duanci.cli.arguments import Commands, add_command, add_model, add_senses
from duanci.dictionary.cedict import Dictionary
from duanci.errors import DuanciError, require_extra
from duanci.export.options import IOS_TARGETS, TOLERANCES, WINDOWS, Options
from duanci.loading import (
    DEFAULT_MODEL,
    SENSE_MODEL,
    THAI_MODEL,
    TREEBANK_MODELS,
    find_model,
    is_cnn,
    is_sense_model,
)
from duanci.places import PROJECT
from duanci.senses.loading import find_sense_model
from duanci.senses.reader import BY_FREQUENCY


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "export", export)
    parser.add_argument("kind", nargs="?", choices=("span", "wsd", "cnn", "onnx"))
    parser.add_argument("--output", "-o", type=Path, help="default: models/coreml/NAME")
    _add_options(parser)
    parser = add_command(commands, "bundle", bundle)
    parser.add_argument("--output", "-o", type=Path, default=PROJECT / "app_resources")
    parser.add_argument(
        "--lite", action="store_true", help="only the perceptron and the dictionary"
    )
    parser.add_argument(
        "--add",
        action="append",
        default=[],
        choices=(*TREEBANK_MODELS, THAI_MODEL),
        help="another shipped model",
    )
    add_senses(parser, SENSE_MODEL)
    _add_options(parser)


def _add_options(parser: ArgumentParser) -> None:
    add_model(parser, default=None)
    default = "(default: %(default)s)"
    windows = ", ".join(f"{kind} {window}" for kind, window in WINDOWS.items())
    parser.add_argument("--window", type=int, help=f"in tokens (default: {windows})")
    parser.add_argument("--precision", choices=TOLERANCES, default=Options.precision, help=default)
    parser.add_argument("--ios", type=int, choices=IOS_TARGETS, default=Options.ios, help=default)


def _settings(options: Namespace, kind: str) -> Options:
    window = WINDOWS.get(kind, Options.window)
    return Options(
        window if options.window is None else options.window, options.precision, options.ios
    )


def export(options: Namespace) -> None:
    """Make checked Core ML packages (span, wsd, cnn), or an int8 folder for Python (onnx)."""
    require_extra("export")
    dictionary = Dictionary(options.dictionary)
    usual = {"wsd": SENSE_MODEL, "cnn": THAI_MODEL}.get(options.kind, DEFAULT_MODEL)
    model = find_model(options.model or usual)
    own_kind = "wsd" if is_sense_model(model) else "cnn" if is_cnn(model) else "span"
    kind = options.kind or own_kind
    if kind == "onnx":
        if not options.output or _settings(options, kind) != Options():
            raise DuanciError(
                "export onnx needs --output, and takes no --window, --precision or --ios"
            )
        from duanci.export.cnn import quantize_cnn
        from duanci.export.quantizing import quantize_senses, quantize_span

        quantizers = {"span": quantize_span, "wsd": quantize_senses, "cnn": quantize_cnn}
        quantizers[own_kind](model, options.output, dictionary)
        return
    from duanci.export.stages import export_folder, export_model

    models = {kind: find_sense_model(model) if kind == "wsd" else model}
    if not (options.kind or options.model or options.output or options.window):
        models["wsd"] = find_sense_model(SENSE_MODEL)
    for kind, model in models.items():
        output = options.output or export_folder(model)
        export_model(kind, model, output, dictionary, _settings(options, kind))


def bundle(options: Namespace) -> None:
    """Write all that the iOS app loads, exporting first if need be."""
    require_extra("export")
    from duanci.export.stages import make_bundle

    models = {} if options.lite else {"span": find_model(options.model or DEFAULT_MODEL)}
    if models and options.senses != BY_FREQUENCY:
        models["wsd"] = find_sense_model(options.senses)
    if THAI_MODEL in options.add:
        models["cnn"] = find_model(THAI_MODEL)
    added = [name for name in TREEBANK_MODELS if name in options.add]
    make_bundle(
        models, added, options.output, Dictionary(options.dictionary), _settings(options, "span")
    )
