"""The tagger's feature templates, and their keys as text and as numbers.

As a number, a key holds its template in the lowest bits, then its parts, each 21 bits wide.
"""

import re
from collections.abc import Sequence

import numpy as np
from numba import njit
from numpy.typing import NDArray

from duanci.litsea.languages import FIRST_PAD, Language
from duanci.text.folding import Codes
from duanci.text.hash_table import MISSING

# In the order in which litsea adds their weights. A part is a character (c) or a type (y), at an
# offset from the word's start (s) or end (e). The word, its length and its types have none.
_TEMPLATES = """
    WS= WL= ft=ys0 lt=ye-1 FC=cs0 LC=ce-1 TS= L1=cs-1 R1=ce0 cl1=ys-1 cr1=ye0
    L2=cs-2 R2=ce1 cl2=ys-2 cr2=ye1 L3=cs-3 R3=ce2 cl3=ys-3 cr3=ye2
    LB=cs-2,cs-1 RB=ce0,ce1 P2=cs0,cs1 S2=ce-2,ce-1
"""
NAMES = [item.partition("=")[0] for item in _TEMPLATES.split()]
_PARTS = [re.findall(r"([cy])([se])(-?\d)", item.partition("=")[2]) for item in _TEMPLATES.split()]
WORD, LENGTH, TYPES, PREFIX = map(NAMES.index, ("WS", "WL", "TS", "P2"))
_FAST = ["WS", "WL", "ft", "lt", "P2", "S2", "L1", "R1", "cl1", "cr1"]
FEATURE_SETS = {"fast": _FAST, "balanced": [*_FAST, "FC", "LC", "TS"], "full": NAMES}
TEMPLATE_BITS, PART_BITS, TYPE_BITS = 5, 21, 4
LONGEST, MOST_TYPES = 4, 8  # the caps of WL and TS
# What stands before and after the text, as written, as a character and as a type.
EDGES, EDGE_TYPE = "\x01\x02", 14
# [templates, 2, 3]: whether each part is absent (0), a character or a type; its end; its offset.
_LAYOUT = np.array(
    [
        [(1 + (kind == "y"), end == "e", int(offset)) for kind, end, offset in parts]
        + [(0, 0, 0)] * (2 - len(parts))
        for parts in _PARTS
    ]
)


class WordKeys:
    """Turns the key `LB:ab` into its number, and back. `words` numbers the values of WS."""

    def __init__(self, language: Language, words: Sequence[str]) -> None:
        self._words, self._numbers = words, {word: i for i, word in enumerate(words)}
        self._types = dict(enumerate(language.type_names)) | dict(enumerate(EDGES, EDGE_TYPE))
        self._type_numbers = {name: number for number, name in self._types.items()}
        self._type = re.compile("|".join(language.type_names))

    def number(self, key: str) -> int | None:
        """None if the key can never fire."""
        name, _, text = key.partition(":")
        if name not in NAMES:
            return None
        template, value = NAMES.index(name), None
        if template == WORD:
            value = self._numbers.get(text)
        elif template == LENGTH:
            value = {str(n + 1): n + 1 for n in range(LONGEST)}.get(text)
        elif template == TYPES:
            if "".join(found := self._type.findall(text)[:MOST_TYPES]) == text:
                value = int("1" + "".join(f"{self._type_numbers[t]:x}" for t in found), 16)
        elif _PARTS[template][0][0] == "y":
            value = self._type_numbers.get(text)
        elif len(text) == len(_PARTS[template]):
            codes = (FIRST_PAD + EDGES.index(c) if c in EDGES else ord(c) for c in text)
            value = sum(code << PART_BITS * i for i, code in enumerate(codes))
        return None if value is None else value << TEMPLATE_BITS | template

    def name(self, number: int) -> str:
        value, template = divmod(number, 1 << TEMPLATE_BITS)
        if template in (WORD, LENGTH):
            text = self._words[value] if template == WORD else str(value)
        elif template == TYPES:
            text = "".join(self._types[int(digit, 16)] for digit in f"{value:x}"[1:])
        elif _PARTS[template][0][0] == "y":
            text = self._types[value]
        else:
            codes = divmod(value, 1 << PART_BITS)[::-1][: len(_PARTS[template])]
            text = "".join(chr(c) if c < FIRST_PAD else EDGES[c - FIRST_PAD] for c in codes)
        return f"{NAMES[template]}:{text}"


@njit(cache=True, forceinline=True)
def word_key(
    template: int, line: Codes, start: int, end: int, word: int, types: NDArray[np.int32]
) -> int:
    """For `line[start:end]`, whose number is `word`; MISSING if the template gives no key."""
    value = 0
    if template == WORD:
        if word == MISSING:
            return MISSING
        value = word
    elif template == LENGTH:
        value = min(end - start, LONGEST)
    elif template == TYPES:
        value = 1
        for i in range(start, min(end, start + MOST_TYPES)):
            value = value << TYPE_BITS | types[line[i]]
    elif template >= PREFIX and end - start == 1:
        return MISSING
    for part in range(2):
        kind = _LAYOUT[template, part, 0]
        if kind:
            place = _LAYOUT[template, part, 2] + (end if _LAYOUT[template, part, 1] else start)
            if 0 <= place < len(line):
                found = np.int64(line[place] if kind == 1 else types[line[place]])
            else:
                found = np.int64((FIRST_PAD if kind == 1 else EDGE_TYPE) + (place >= 0))
            value |= int(found) << PART_BITS * part
    return value << TEMPLATE_BITS | template
