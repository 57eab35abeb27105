"""The export and bundle stages. Each does nothing if its output is current and intact."""

import logging
import shutil
from pathlib import Path

from duanci.dictionary.cedict import Dictionary
from duanci.export.database import write_database
from duanci.export.installing import REMEDY, installing, is_current, stamp
from duanci.export.options import Options
from duanci.manifest import read_manifest
from duanci.places import models_folder
from duanci.text.writing import checksums, sha256

LICENCES = Path(__file__).with_name("licences")

log = logging.getLogger(__name__)


def export_folder(model: Path) -> Path:
    model = model.resolve()
    return models_folder() / "coreml" / (model.parent if model.name == "final" else model).name


def export_span(model: Path, output: Path, dictionary: Dictionary, options: Options) -> None:
    inputs = stamp(checksums(model), sha256(dictionary.path), options)
    if is_current(output, inputs):
        log.info("%s is up to date", output)
        return
    from duanci.export.span import write_export  # PyTorch takes seconds to import.

    write_export(model, output, dictionary, options, inputs)


def make_bundle(model: Path, output: Path, dictionary: Dictionary, options: Options) -> None:
    exported = export_folder(model)
    export_span(model, exported, dictionary, options)
    export = read_manifest(exported, REMEDY)
    if is_current(output, export["inputs"]):
        log.info("%s is up to date", output)
        return
    facts = {"kind": "bundle", "inputs": export["inputs"], "span": export["span"]}
    with installing(output, facts | {"dictionary_sha256": sha256(dictionary.path)}) as new:
        for name in export["files"]:
            (new / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(exported / name, new / name)
        write_database(dictionary, new / "cedict.sqlite")
        shutil.copytree(LICENCES, new / "Licenses")
        if (model / "README.md").is_file():
            shutil.copyfile(model / "README.md", new / "Licenses" / "span-model-card.md")
    log.info("wrote %s", output)
