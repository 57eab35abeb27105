"""Keep arrays that take a second or more to build, so that only the first start pays."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from duanci.errors import blaming
from duanci.places import cache_folder
from duanci.text.writing import fingerprint, replacing, sha256

MOST_FILES = 32


def cached_arrays(name: str, source: Path, build: Callable[[], Sequence[Any]]) -> list[Any]:
    """What `build` makes of the file `source`. With no usable cache, it is built each time."""
    with blaming(source, "check that the file is there and whole"):
        path = cache_folder() / "tables" / f"{fingerprint(name, sha256(source), _code())}.npz"
    # A zip has checksums, so a damaged copy never reaches compiled code.
    with suppress(Exception), np.load(path, allow_pickle=False) as stored:
        return [*stored.values()]
    arrays = [*map(np.asarray, build())]
    with suppress(OSError):
        with replacing(path) as new:
            np.savez(new, *arrays)
        for old in sorted(path.parent.glob("*.npz"), key=lambda p: -p.stat().st_mtime)[MOST_FILES:]:
            old.unlink()
    return arrays


@cache
def _code() -> str:
    """Another version of the code may build other arrays."""
    files = sorted(Path(__file__).parents[1].rglob("*.py"))
    return fingerprint([*map(sha256, files)])
