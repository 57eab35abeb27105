"""The export and bundle stages. Each does nothing if its output is current and intact."""

import logging
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from duanci.dictionary.cedict import Dictionary
from duanci.errors import DuanciError
from duanci.export.checking import sample_sentences, write_vectors
from duanci.export.database import write_database
from duanci.export.installing import REMEDY, installing, is_current, stamp
from duanci.export.options import Options
from duanci.loading import FAST_MODEL, SHIPPED, load
from duanci.manifest import read_manifest
from duanci.places import SENSE_CLUSTERS, models_folder
from duanci.senses.inventory import Inventory
from duanci.text.writing import checksums, sha256

FALLBACK, FALLBACK_VECTORS = "chinese_fallback.model", "fallback_test_vectors.json"
LICENCES = Path(__file__).with_name("licences")

log = logging.getLogger(__name__)


def export_folder(model: Path) -> Path:
    model = model.resolve()
    return models_folder() / "coreml" / (model.parent if model.name == "final" else model).name


def export_span(model: Path, output: Path, dictionary: Dictionary, options: Options) -> None:
    if not model.is_dir():
        raise DuanciError(f"{model}: only a span model goes to Core ML; see bundle --lite")
    inputs = stamp(checksums(model), sha256(dictionary.path), options)
    if is_current(output, inputs):
        log.info("%s is up to date", output)
        return
    from duanci.export.span import write_export  # PyTorch takes seconds to import.

    write_export(model, output, dictionary, options, inputs)


def make_bundle(model: Path | None, output: Path, dictionary: Dictionary, options: Options) -> None:
    """With no `model`, the bundle has no Core ML."""
    facts: dict[str, Any] = {"kind": "bundle", "dictionary_sha256": sha256(dictionary.path)}
    copies = {
        FALLBACK: SHIPPED[FAST_MODEL],
        "Licenses/fallback-model-card.md": SHIPPED[FAST_MODEL].with_suffix(".md"),
    }
    copies |= {f"Licenses/{path.name}": path for path in sorted(LICENCES.iterdir())}
    if model:
        export_span(model, exported := export_folder(model), dictionary, options)
        export = read_manifest(exported, REMEDY)
        facts["span"] = export["span"]
        copies |= {name: exported / name for name in export["files"]}
        if (model / "README.md").is_file():
            copies["Licenses/span-model-card.md"] = model / "README.md"
    facts["inputs"] = stamp(facts, [*map(sha256, copies.values())], checksums(SENSE_CLUSTERS))
    if is_current(output, facts["inputs"]):
        log.info("%s is up to date", output)
        return
    with installing(output, facts) as new:
        for name, source in copies.items():
            (new / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, new / name)
        write_database(Inventory(dictionary), new / "cedict.sqlite")
        write_vectors(new / FALLBACK_VECTORS, _fallback_vectors(new / FALLBACK, dictionary))
    log.info("wrote %s", output)


def _fallback_vectors(path: Path, dictionary: Dictionary) -> Iterator[dict[str, Any]]:
    bare, fast = load(path, language="zh"), load(FAST_MODEL, dictionary=dictionary)
    for text in sample_sentences():
        yield {"text": text, "bare_words": bare.segment(text), "words": fast.segment(text)}
