"""Read and write litsea's boundary and multi-class files. What litsea refuses, we refuse."""

import math
import re
from collections.abc import Iterable
from decimal import Decimal
from functools import reduce
from operator import add
from pathlib import Path
from typing import NamedTuple

from duanci.errors import DuanciError, blaming

# Python's own idea of whitespace is wider.
WHITESPACE = "\t\n\v\f\r \x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(
    map(chr, range(0x2000, 0x200B))
)
REMEDY = "download or train the model again"
_NUMBER = re.compile(r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?")
_COUNT = re.compile(r"\+?[0-9]{1,19}")


class BoundaryModel(NamedTuple):
    """A word starts where the bias and the weights of the keys add up to 0 or more."""

    weights: dict[str, float]
    bias: float = 0

    def pruned(self, count: int) -> "BoundaryModel":
        """The largest weights; of equals, the first in the file."""
        ranked = sorted(self.weights.items(), key=lambda item: (-abs(item[1]), item[0]))
        return BoundaryModel(dict(ranked[:count]), self.bias)

    def text(self) -> str:
        lines = [
            f"{key}\t{write_number(weight)}\n"
            for key, weight in sorted(self.weights.items())
            if weight
        ]
        # A whole number on the first line would mark a multi-class file.
        return (
            "".join(lines)
            + (write_number(self.bias) if lines or self.bias % 1 else f"{self.bias:.1f}")
            + "\n"
        )


class ClassModel(NamedTuple):
    classes: list[str]
    weights: dict[tuple[str, str], float]  # by key and class

    def collapsed(self) -> BoundaryModel:
        """The same decisions from one weight for each key: a tie goes to B, and splits."""
        if self.classes != ["B", "O"]:
            raise DuanciError(f"the classes are {self.classes[:5]}; only B and O can be collapsed")
        weight = self.weights.get
        return BoundaryModel(
            {k: weight((k, "B"), 0) - weight((k, "O"), 0) for k, _ in self.weights}
        )

    def text(self) -> str:
        weights = (
            f"{k}\t{c}\t{write_number(weight)}"
            for (k, c), weight in sorted(self.weights.items())
            if weight
        )
        return "\n".join([str(len(self.classes)), *self.classes, *weights]) + "\n"


def model_lines(path: Path) -> list[str]:
    with blaming(path, REMEDY):
        content = path.read_bytes()
    try:
        return content.decode().replace("\r\n", "\n").removesuffix("\n").split("\n")
    except UnicodeDecodeError as error:
        raise fault(path, content.count(b"\n", 0, error.start) + 1, "not UTF-8") from error


def is_two_stage(lines: list[str]) -> bool:
    return lines[0].startswith("litsea-two-stage ")


def read_model(path: Path, lines: list[str] | None = None) -> BoundaryModel | ClassModel:
    """`lines` are the file's, if they have been read already."""
    if is_two_stage(lines := lines or model_lines(path)):
        raise DuanciError(f"{path}:1: a two-stage model; name a boundary model here")
    is_multi_class = _COUNT.fullmatch(lines[0].strip(WHITESPACE))
    return parse_classes(path, lines) if is_multi_class else parse_boundary(path, lines)


def read_collapsed(path: Path) -> BoundaryModel:
    """A boundary file, or a multi-class one with the classes B and O."""
    model = read_model(path)
    return model.collapsed() if isinstance(model, ClassModel) else model


def read_boundary_model(path: Path, lines: list[str] | None = None) -> BoundaryModel:
    if isinstance(model := read_model(path, lines), ClassModel):
        raise DuanciError(f"{path}:1: a multi-class file; convert it with duanci litsea collapse")
    return model


def parse_boundary(path: Path, lines: list[str], first: int = 1) -> BoundaryModel:
    weights: dict[str, float] = {}
    written_bias, before = None, 0.0
    for number, line in enumerate(lines, first):
        key, *fields = line.split("\t")
        if not line:
            raise fault(path, number, "an empty line")
        if not fields:
            if written_bias is not None:
                raise fault(path, number, "a second bias line")
            written_bias, before = parse_number(path, number, line), _sum(weights.values(), 0)
        elif key in weights or (not key and written_bias is not None):
            raise fault(path, number, f"the key {key[:20]!r} is repeated or reserved")
        else:
            weights[key] = parse_number(path, number, fields[0])
    if written_bias is None:
        raise fault(path, first + len(lines) - 1, "the bias line is missing")
    weights.pop("", None)
    # The same sums in the same order as litsea's, since rounding decides ties.
    return BoundaryModel(
        weights, -_sum(map(weights.__getitem__, sorted(weights)), -2 * written_bias - before) / 2
    )


def parse_classes(path: Path, lines: list[str], first: int = 1) -> ClassModel:
    lines = [line.strip(WHITESPACE) for line in lines]
    if not (lines and _COUNT.fullmatch(lines[0])):
        raise fault(path, first, "not the number of classes")
    if (count := int(lines[0])) >= len(lines):
        raise fault(path, first + len(lines) - 1, f"fewer than {count} classes")
    classes, weights = set(lines[1 : count + 1]), {}
    for number, line in enumerate(lines[count + 1 :], first + count + 1):
        if line:
            if len(fields := line.split("\t")) != 3 or fields[1] not in classes:
                raise fault(path, number, "not a key, a listed class and a weight")
            weights[fields[0], fields[1]] = parse_number(path, number, fields[2])
    return ClassModel(sorted(classes), weights)


def _sum(values: Iterable[float], first: float) -> float:
    """The built-in `sum` of Python 3.12 rounds differently."""
    return reduce(add, values, first)


def parse_number(path: Path, line: int, text: str) -> float:
    if not _NUMBER.fullmatch(text) or not math.isfinite(value := float(text)):
        raise fault(path, line, f"{text[:20]!r} is not a finite number")
    return value


def write_number(value: float) -> str:
    """The shortest decimal that reads back exactly, with no exponent."""
    return format(Decimal(repr(float(value) + 0.0)), "f").removesuffix(".0")


def fault(path: Path, line: int, what: str) -> DuanciError:
    return DuanciError(f"{path}:{line}: {what}; correct this litsea file, or {REMEDY}")
