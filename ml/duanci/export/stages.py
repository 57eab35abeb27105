"""The export and bundle stages. Each does nothing if its output is current and intact."""

import logging
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any

from duanci.dictionary.cedict import Dictionary
from duanci.errors import DuanciError
from duanci.export.checking import sample_sentences, write_vectors
from duanci.export.database import write_database
from duanci.export.installing import REMEDY, installing, is_current, stamp
from duanci.export.options import WINDOWS, Options
from duanci.loading import FAST_MODEL, SHIPPED, load
from duanci.manifest import read_manifest
from duanci.places import SENSE_CLUSTERS, models_folder
from duanci.senses.inventory import Inventory
from duanci.senses.loading import load_ranker
from duanci.text.writing import checksums, sha256

FALLBACK, FALLBACK_VECTORS = "chinese_fallback.model", "fallback_test_vectors.json"
LICENCES = Path(__file__).with_name("licences")

log = logging.getLogger(__name__)


def export_folder(model: Path) -> Path:
    model = model.resolve()
    return models_folder() / "coreml" / (model.parent if model.name == "final" else model).name


def export_model(
    kind: str, model: Path, output: Path, dictionary: Dictionary, options: Options
) -> None:
    """`kind` is span, wsd or cnn."""
    if not model.is_dir():
        raise DuanciError(f"{model}: only a neural model goes to Core ML; see bundle --lite")
    inputs = stamp(kind, checksums(model), sha256(dictionary.path), options)
    if is_current(output, inputs):
        log.info("%s is up to date", output)
        return
    # PyTorch takes seconds to import.
    exporter = import_module(f"duanci.export.{'senses' if kind == 'wsd' else kind}")
    exporter.write_export(model, output, dictionary, options, inputs)


def make_bundle(
    models: dict[str, Path],
    added: Sequence[str],
    output: Path,
    dictionary: Dictionary,
    options: Options,
) -> None:
    """`models` is by kind. With none, the bundle has no Core ML. `added` names litsea files."""
    facts: dict[str, Any] = {"kind": "bundle", "dictionary_sha256": sha256(dictionary.path)}
    copies = {
        FALLBACK: SHIPPED[FAST_MODEL],
        "Licenses/fallback-model-card.md": SHIPPED[FAST_MODEL].with_suffix(".md"),
    }
    copies |= {f"Licenses/{path.name}": path for path in sorted(LICENCES.iterdir())}
    for name in added:
        copies[f"{name}.model"] = SHIPPED[name]
        copies[f"Licenses/{name}-model-card.md"] = SHIPPED[name].with_suffix(".md")
    for kind, model in models.items():
        own = options if kind == "span" else replace(options, window=WINDOWS[kind])
        export_model(kind, model, exported := export_folder(model), dictionary, own)
        export = read_manifest(exported, REMEDY)
        facts[kind] = export[kind] | {"inputs": export["inputs"]}
        copies |= {name: exported / name for name in export["files"]}
        if (model / "README.md").is_file():
            copies[f"Licenses/{kind}-model-card.md"] = model / "README.md"
    facts["inputs"] = stamp(facts, [*map(sha256, copies.values())], checksums(SENSE_CLUSTERS))
    if is_current(output, facts["inputs"]):
        log.info("%s is up to date", output)
        return
    with installing(output, facts) as new:
        for name, source in copies.items():
            (new / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, new / name)
        log.info("writing the dictionary")
        ranker = load_ranker(models["wsd"]) if "wsd" in models else None
        write_database(Inventory(dictionary), new / "cedict.sqlite", ranker)
        write_vectors(new / FALLBACK_VECTORS, _fallback_vectors(new / FALLBACK, dictionary))
        for name in added:
            write_vectors(new / f"{name}_test_vectors.json", _treebank_vectors(name))
    log.info("wrote %s", output)


def _fallback_vectors(path: Path, dictionary: Dictionary) -> Iterator[dict[str, Any]]:
    bare, fast = load(path, language="zh"), load(FAST_MODEL, dictionary=dictionary)
    for text in sample_sentences():
        yield {"text": text, "bare_words": bare.segment(text), "words": fast.segment(text)}


def _treebank_vectors(name: str) -> Iterator[dict[str, Any]]:
    segmenter = load(name)
    for text in sample_sentences(segmenter.language):
        tags = (
            {"pos": [token.pos for token in segmenter.tokens(text)]} if segmenter.has_tags else {}
        )
        yield {"text": text, "words": segmenter.segment(text), **tags}
