"""The feature templates, and their keys as text and as numbers.

A part is the character (c), type (y) or tag (t) at an offset from the character that may start
a word. As a number, a key holds its template in the lowest bits, then each part's value.
"""

import re
from functools import cache
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numba import njit, uintp
from numpy.typing import NDArray

from duanci.litsea.languages import FIRST_PAD, PADS, Language, find_language
from duanci.text.folding import Codes
from duanci.text.hash_table import Keys

# In the order in which litsea adds their weights.
_TEMPLATES = """
    UW1=c-3 UC1=y-3 UW2=c-2 UC2=y-2 UW3=c-1 UC3=y-1 UW4=c0 UC4=y0 UW5=c1 UC5=y1 UW6=c2 UC6=y2
    TC1=y-3,y-2,y-1 BW1=c-2,c-1 BC1=y-2,y-1 TC2=y-2,y-1,y0 BW2=c-1,c0 BC2=y-1,y0
    TC3=y-1,y0,y1 BW3=c0,c1 BC3=y0,y1 TC4=y0,y1,y2
    WC1=c-1,y0 WC3=c-1,y-1 WC2=y-1,c0 WC4=c0,y0
    UP1=t-3 UP2=t-2 UP3=t-1 BP1=t-3,t-2 BP2=t-2,t-1 UQ1=t-3,y-3 UQ2=t-2,y-2 UQ3=t-1,y-1
    BQ1=t-2,y-2,y-1 BQ2=t-2,y-1,y0 BQ3=t-1,y-2,y-1 BQ4=t-1,y-1,y0
    TQ1=t-2,y-3,y-2,y-1 TQ2=t-2,y-2,y-1,y0 TQ3=t-1,y-3,y-2,y-1 TQ4=t-1,y-2,y-1,y0
"""
FIRST_MIXED, FIRST_TAGGED = 22, 26  # Only Chinese and Japanese use the four that start with WC.
TAGS = ("O", "B", "U")
TEMPLATE_BITS, PART_BITS = 6, {"c": 21, "y": 4, "t": 2}
# The last three decisions are the low bits of a state, under a leading 1. Before them, all is U.
FIRST_STATE, STATES = 1, 16


class Part(NamedTuple):
    kind: str
    offset: int
    shift: int

    def of(self, keys: Keys) -> Keys:
        return keys >> self.shift & (1 << PART_BITS[self.kind]) - 1


def _parts(text: str) -> list[Part]:
    names = text.split(",")
    shifts = accumulate((PART_BITS[name[0]] for name in names), initial=TEMPLATE_BITS)
    return [Part(name[0], int(name[1:]), shift) for name, shift in zip(names, shifts, strict=False)]


NAMES = [item.partition("=")[0] for item in _TEMPLATES.split()]
TEMPLATES = [_parts(item.partition("=")[2]) for item in _TEMPLATES.split()]
# [templates, 4, 2]: each part's place in a window of 6 characters, 6 types, 3 tags and a zero;
# then its shift.
_LAYOUT = np.array(
    [
        [(6 * "cyt".index(p.kind) + p.offset + 3, p.shift) for p in parts]
        + [(15, 0)] * (4 - len(parts))
        for parts in TEMPLATES
    ]
)


def templates_of(language: Language, tag_free: bool = False) -> list[int]:
    text = range(FIRST_TAGGED if language.code in ("zh", "ja") else FIRST_MIXED)
    return [*text, *(() if tag_free else range(FIRST_TAGGED, len(TEMPLATES)))]


class KeyNames:
    """Turns the key `BW1:B1a` into its number, and back."""

    def __init__(self, language: Language) -> None:
        self._values = {"y": language.type_names, "t": TAGS}
        forms = {"c": "[BE][123]|.", "y": "|".join(language.type_names), "t": "|".join(TAGS)}
        self._patterns = {
            NAMES[t]: (
                t,
                re.compile("".join(f"({forms[p.kind]})" for p in TEMPLATES[t]), re.DOTALL),
            )
            for t in templates_of(language)
        }

    def number(self, key: str) -> int | None:
        """None if the key can never fire."""
        name, _, text = key.partition(":")
        if name not in self._patterns or not (match := self._patterns[name][1].fullmatch(text)):
            return None
        number = self._patterns[name][0]
        for (kind, _offset, shift), value in zip(TEMPLATES[number], match.groups(), strict=True):
            if kind != "c":
                number |= self._values[kind].index(value) << shift
            else:
                number |= (
                    ord(value) if len(value) == 1 else FIRST_PAD + PADS.index(value)
                ) << shift
        return number

    def name(self, number: int) -> str:
        template = number & (1 << TEMPLATE_BITS) - 1
        text = NAMES[template] + ":"
        for kind, _, shift in TEMPLATES[template]:
            value = number >> shift & (1 << PART_BITS[kind]) - 1
            if kind != "c":
                text += self._values[kind][value]
            else:
                text += chr(value) if value < FIRST_PAD else PADS[value - FIRST_PAD]
        return text


@cache
def key_names(language: str) -> KeyNames:
    return KeyNames(find_language(language))


@njit(cache=True, forceinline=True)
def code_at(codes: Codes, start: int, stop: int, i: int) -> int:
    """The character at `i` of the text `codes[start:stop]`, or a pad."""
    if i < start:
        return FIRST_PAD + start - 1 - i
    return codes[uintp(i)] if i < stop else FIRST_PAD + 3 + i - stop


@njit(cache=True, forceinline=True)
def next_state(state: int, starts_word: bool) -> int:
    return (state << 1 | starts_word) & 15 | state & 8


@njit(cache=True, forceinline=True)
def tag_in(state: int, offset: int) -> int:
    return state >> (-1 - offset) & 1 if state >> -offset else 2


@njit(cache=True)
def write_keys(
    codes: Codes,
    start: int,
    stop: int,
    i: int,
    state: int,
    types: NDArray[np.int32],
    window: Keys,
    keys: Keys,
) -> None:
    """Fill `keys` [templates] for the decision at `i`. `window` is 16 zeros to work in."""
    for place in range(6):
        window[place] = code_at(codes, start, stop, i + place - 3)
        window[place + 6] = types[window[place]] & 15
    for place in range(3):
        window[place + 12] = tag_in(state, place - 3)
    for template in range(len(_LAYOUT)):
        key = template
        for part in range(4):
            key |= window[_LAYOUT[template, part, 0]] << _LAYOUT[template, part, 1]
        keys[template] = key
