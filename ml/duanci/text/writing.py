"""Write files and folders so that an interruption leaves the last good one in place."""

import hashlib
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from duanci.errors import DuanciError


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Yield a path to make a file or folder at; it becomes `target` if the block succeeds."""
    target = target.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    scratch = Path(tempfile.mkdtemp(prefix=f".{target.name}.", dir=target.parent))
    new, old = scratch / target.name, scratch / f"{target.name}.old"
    try:
        yield new
        if new.is_dir() and target.is_dir():  # A rename cannot overwrite a folder.
            target.rename(old)
        new.replace(target)
    finally:
        if old.exists() and not target.exists():
            old.rename(target)
        shutil.rmtree(scratch)


@contextmanager
def replacing_text(path: Path) -> Iterator[TextIO]:
    with replacing(path) as new, new.open("w", encoding="utf-8", newline="") as file:
        yield file


def write_new(path: Path, lines: Iterable[str]) -> None:
    """Each of `lines` has its own line end."""
    refuse_to_replace(path)
    with replacing_text(path) as file:
        file.writelines(lines)


def refuse_to_replace(*paths: Path | None) -> None:
    for path in paths:
        if path and path.exists():
            raise DuanciError(f"{path}: exists, and may hold work; delete it or give another name")


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def checksums(folder: Path) -> dict[str, str]:
    """The SHA-256 of every file under a folder, by relative path."""
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): sha256(path) for path in files}


def fingerprint(*parts: object) -> str:
    """A short name for a result that is made from these inputs."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]
