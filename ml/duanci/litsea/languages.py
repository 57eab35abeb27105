"""The type of each character, in each of litsea's languages."""

import sys
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from duanci.errors import DuanciError

NAMES = {"zh": "chinese", "ja": "japanese", "ko": "korean", "en": "english"}
PADS = ("B1", "B2", "B3", "E1", "E2", "E3")  # They stand before and after the text.
FIRST_PAD = sys.maxunicode + 1


def _ranges(hexadecimal: str) -> str:
    bounds = ([int(bound, 16) for bound in item.split("-")] for item in hexadecimal.split())
    return "".join(chr(code) for pair in bounds for code in range(pair[0], pair[-1] + 1))


def _rows(code: str) -> list[tuple[str, str]]:
    """The first row that has a character gives its type."""
    shared = [
        ("P", _ranges("3000-303F FF01-FF0F FF1A-FF20 FF3B-FF40 FF5B-FF65")),
        ("A", _ranges("41-5A 61-7A FF21-FF3A FF41-FF5A")),
        ("N", _ranges("30-39 FF10-FF19")),
    ]
    han, hangul = _ranges("4E00-9FFF"), _ranges("AC00-D7AF")
    own = {
        "ja": [
            ("M", "一二三四五六七八九十百千万億兆"),
            ("H", han + "々〆ヵヶ"),
            ("I", _ranges("3041-3093")),
            ("K", _ranges("30A1-30F4 30FC FF71-FF9F")),
        ],
        "zh": [
            ("F", "的地得了着过吗呢吧啊嘛和与或但而且及在从到把被对向给是有不也都就要会能可"),
            ("C", han),
            ("X", _ranges("3400-4DBF")),
            ("R", _ranges("2E80-2FDF")),
            ("B", _ranges("3100-312F 31A0-31BF")),
        ],
        "ko": [
            ("E", "은는을를의에"),
            ("SN", hangul[::28]),
            ("SF", hangul),
            ("J", _ranges("1100-11FF")),
            ("G", _ranges("3130-318F")),
            ("H", han),
        ],
        "en": [
            ("U", _ranges("41-5A FF21-FF3A")),
            ("W", "\t \xa0"),
            ("Q", "'’"),
            ("P", _ranges("21-2F 3A-40 5B-60 7B-7E 2010-2027")),
        ],
    }
    return own[code] + shared


class Language(NamedTuple):
    code: str
    type_names: tuple[str, ...]  # "O", for all other characters, is type 0
    types: NDArray[np.int32]  # for each code point, then for each pad


def language_code(name: str) -> str:
    """Thai is ours alone, so it has no character types."""
    return "th" if name.lower() in ("th", "thai") else find_language(name).code


@cache
def find_language(name: str | None) -> Language:
    for code, full_name in NAMES.items():
        if str(name).lower() in (code, full_name):
            rows = _rows(code)
            type_names = tuple(dict.fromkeys(["O", *(kind for kind, _ in rows)]))
            types = np.zeros(FIRST_PAD + len(PADS), np.int32)
            for kind, characters in reversed(rows):
                types[list(map(ord, characters))] = type_names.index(kind)
            return Language(code, type_names, types)
    given = f", not {name}" if name else ""
    raise DuanciError(f"a litsea file does not record its language; give {', '.join(NAMES)}{given}")
