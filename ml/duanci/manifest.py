"""manifest.json: the files that duanci wrote in a folder, with their checksums and sizes."""

import json
from pathlib import Path
from typing import Any

from duanci.errors import DuanciError, blaming
from duanci.text.writing import checksums, sha256

MANIFEST = "manifest.json"
FORMAT = 1


def write_manifest(folder: Path, facts: dict[str, Any]) -> None:
    files = {
        name: {"sha256": digest, "bytes": (folder / name).stat().st_size}
        for name, digest in checksums(folder).items()
    }
    manifest = {"duanci_format": FORMAT, **facts, "files": files}
    (folder / MANIFEST).write_text(json.dumps(manifest, indent=2) + "\n", newline="\n")


def read_manifest(folder: Path, remedy: str) -> dict[str, Any]:
    path = folder / MANIFEST
    with blaming(path, remedy):
        manifest = dict(json.loads(path.read_bytes()))
        if "duanci_format" not in manifest:
            raise ValueError("not written by duanci")
        if manifest["duanci_format"] != FORMAT:
            raise DuanciError(
                f"{path}: format {manifest['duanci_format']} is unknown; upgrade duanci"
            )
        for name in manifest["files"]:
            if Path(name).is_absolute() or ".." in Path(name).parts:
                raise ValueError(f"{name} is outside the folder")
    return manifest


def damaged_files(folder: Path, manifest: dict[str, Any]) -> list[str]:
    return [
        name
        for name, facts in manifest["files"].items()
        if not (folder / name).is_file() or sha256(folder / name) != facts["sha256"]
    ]
