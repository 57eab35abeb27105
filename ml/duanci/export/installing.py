"""Put a set of files in a folder that may hold other people's, all at once or not at all."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock

import duanci
from duanci.errors import DuanciError
from duanci.manifest import MANIFEST, damaged_files, read_manifest, write_manifest
from duanci.places import cache_folder
from duanci.text.writing import checksums, fingerprint, sha256

REMEDY = "move it away, or choose another --output"


def stamp(*inputs: object) -> str:
    """A name for these inputs, and for the code that works on them."""
    package = Path(duanci.__file__).parent
    code = sorted(sha256(path) for kind in ("*.py", "*.txt") for path in package.rglob(kind))
    return fingerprint(inputs, code)


def is_current(folder: Path, inputs: str) -> bool:
    manifest = _manifest(folder)
    return manifest.get("inputs") == inputs and not damaged_files(folder, manifest)


@contextmanager
def installing(target: Path, facts: dict[str, Any]) -> Iterator[Path]:
    """Yield an empty folder. If the block succeeds, its files and a manifest move to `target`.

    `facts` go in the manifest. Their `kind` keeps a bundle from being put over a model.
    """
    if (kind := _manifest(target).get("kind", facts["kind"])) != facts["kind"]:
        raise DuanciError(f"{target}: holds a {kind}, not a {facts['kind']}; {REMEDY}")
    target.mkdir(parents=True, exist_ok=True)
    lock = FileLock(cache_folder() / "locks" / fingerprint(target.resolve()))
    with tempfile.TemporaryDirectory(prefix=".duanci-", dir=target) as scratch:
        new, old = Path(scratch, "new"), Path(scratch, "old")
        new.mkdir()
        old.mkdir()
        yield new
        write_manifest(new, facts)
        with lock:
            _swap(new, old, target)


def _manifest(folder: Path) -> dict[str, Any]:
    return read_manifest(folder, REMEDY) if (folder / MANIFEST).exists() else {"files": {}}


def _swap(new: Path, old: Path, target: Path) -> None:
    previous, incoming = _manifest(target), checksums(new)
    for name, digest in incoming.items():
        path, ours = target / name, name == MANIFEST or name in previous["files"]
        if path.is_dir() or (path.exists() and not ours and sha256(path) != digest):
            raise DuanciError(f"{path}: duanci did not write it, and will not replace it; {REMEDY}")
    outdated = previous["files"].keys() - incoming.keys() - set(damaged_files(target, previous))

    with ExitStack() as undo:
        # The manifest goes first: after a power cut it tells the next run which files to mend.
        for number, name in enumerate([MANIFEST, *(incoming.keys() - {MANIFEST}), *outdated]):
            path, kept = target / name, old / str(number)
            if path.exists():
                shutil.copy2(path, kept)
                undo.callback(kept.replace, path)
            else:
                undo.callback(path.unlink, missing_ok=True)
            if name in incoming:
                path.parent.mkdir(parents=True, exist_ok=True)
                (new / name).chmod(0o644)  # coremltools writes one file for its owner only.
                (new / name).replace(path)
            else:
                path.unlink()
        undo.pop_all()
    for name in outdated:
        for folder in Path(name).parents[:-1]:
            with suppress(OSError):  # It is not empty.
                (target / folder).rmdir()
