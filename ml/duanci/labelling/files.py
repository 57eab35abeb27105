"""The files that duanci label reads and writes."""

from pathlib import Path

from duanci.errors import DuanciError
from duanci.text.writing import refuse_to_replace, write_new


def check_output(path: Path, suffix: str = "") -> None:
    refuse_to_replace(path)
    if not path.name.endswith(suffix):
        raise DuanciError(f"{path}: it would be read as plain text; end its name with {suffix}")


def write_labels(path: Path, lines: list[str], suffix: str = "") -> None:
    check_output(path, suffix)
    write_new(path, (line + "\n" for line in lines))
    print(f"wrote {len(lines)} lines to {path}")
