"""Read text files, plain or compressed, a line at a time."""

import bz2
import gzip
import io
import lzma
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import chardet

from duanci.errors import DuanciError, blaming

ENCODINGS = [
    "utf-8",
    "utf-8-sig",
    "utf-16",
    "utf-16-le",
    "utf-16-be",
    "utf-32",
    "gb18030",
    "big5hkscs",
]
SAMPLE_BYTES = 1 << 18
DECOMPRESSORS: dict[str, Callable[[Path], Any]] = {
    ".gz": gzip.open,
    ".xz": lzma.open,
    ".bz2": bz2.open,
}


def read_lines(path: str | Path, encoding: str | None = None) -> Iterator[str]:
    """Lines without their ends, from a plain, .gz, .xz or .bz2 file, or a .zip of one file."""
    path = Path(path)
    with blaming(path, "check that the file is there and whole"), ExitStack() as stack:
        if path.suffix.lower() == ".zip":
            archive = stack.enter_context(zipfile.ZipFile(path))
            names = [n for n in archive.namelist() if not n.endswith("/") and "__MACOSX" not in n]
            if len(names) != 1:
                raise DuanciError(f"{path}: holds {len(names)} files; unzip it and name one")
            stream: Any = archive.open(names[0])
        else:
            stream = DECOMPRESSORS.get(path.suffix.lower(), io.FileIO)(path)
        yield from stream_lines(stack.enter_context(stream), str(path), encoding)


def stream_lines(stream: Any, name: str, encoding: str | None = None) -> Iterator[str]:
    """Lines of a binary stream as they arrive. The first bytes decide the encoding."""
    buffered = io.BufferedReader(stream, SAMPLE_BYTES)
    encoding = (
        encoding
        or chardet.detect(
            buffered.peek(),
            include_encodings=ENCODINGS,
            compat_names=False,
            no_match_encoding="utf-8",
        )["encoding"]
    )
    try:
        for line in io.TextIOWrapper(buffered, encoding or "utf-8"):
            yield line.removesuffix("\n")
    except UnicodeError as error:
        raise DuanciError(f"{name}: not {encoding or 'utf-8'} text; save it as UTF-8") from error
