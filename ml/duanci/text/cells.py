"""Cut text into cells (graphemes), and mark the gaps that lie inside a number, URL or word."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import regex
from numba import njit
from numpy.typing import NDArray

from duanci.text.folding import Codes, fold, to_codes, to_text

Indices = NDArray[np.int64]
Flags = NDArray[np.bool_]

# What a gap between two cells allows.
FREE, JOINED, CUT = 0, 1, 2

LINE_FEED = ord("\n")
_KEYCAP = 0x20E3
# Alone, these start no run and no longer grapheme. The last slot stands for every higher code.
_PLAIN = np.zeros(0x10000, np.bool_)
_PLAIN[0x3400:0xA000] = _PLAIN[to_codes("，。、！？；：“”「」『』（）《》\n")] = True
_GRAPHEME = regex.compile(r"\X")
# Without one of these, every grapheme is one code point, or a CR LF within a run of spaces.
_CLUSTERING = regex.compile(r"[^\p{GCB=Other}\p{GCB=Control}\p{GCB=LV}\p{GCB=LVT}\r\n]")
_RUN = regex.compile(  # Matches folded text. Bounded repeats keep the search linear.
    r"""(?=[^\p{Han}，。])(?:
      (?:(?:https?|ftp)://|www\.) (?&url)* (?:\((?&url)*\)(?&url)*)* (?<![.,;:!?'])
    | [a-z0-9][a-z0-9._%+\-]{0,63} @ [a-z0-9\-]{1,63} (?:\.[a-z0-9\-]{1,63})+
    | (?: \d{1,3}(?:,\d{3})+(?!\d) | \d+ ) (?:[.:]\d+)* (?: [%‰] | (?&letter)(?&word)? )?
    | (?&letter)(?&word)?
    | [[\p{L}\p{M}]--[\p{Han}\p{Latin}]]+
    | \s+ | …+ | —+ | \.{3,}
    )
    (?(DEFINE)
      (?<letter> [\p{Latin}&&\p{L}] )
      (?<word> (?: [[\p{Latin}&&\p{L}]\d] | ['’](?=(?&letter)) | [\-_](?=[a-z\d])
                | (?<=\d)\.(?=\d) )++ )
      (?<url> [[!-~]--["<>()\[\]{}|\\^`]] )
    )""",
    regex.VERBOSE | regex.V1,
)


@dataclass(frozen=True)
class Cells:
    codes: Codes  # [n] the folded first code point of each cell
    offsets: Indices  # [n + 1] where each gap is in the text, in code points
    gaps: NDArray[np.int8]  # [n + 1] FREE, JOINED or CUT

    def __len__(self) -> int:
        return len(self.codes)

    @cached_property
    def folded(self) -> str:
        """One character for each cell."""
        return to_text(self.codes)

    def part(self, start: int, stop: int) -> "Cells":
        return Cells(
            self.codes[start:stop], self.offsets[start : stop + 1], self.gaps[start : stop + 1]
        )


def is_han(codes: Codes) -> Flags:
    basic = (codes >= 0x3400) & (codes <= 0x9FFF) | (codes == 0x3007)
    return basic | (codes >= 0x20000) & (codes <= 0x3FFFF)


def to_cells(text: str) -> Cells:
    """Patterns are slow, so they read only the parts that are not plain Chinese."""
    written, codes, offsets = to_codes(text), fold(text), np.arange(len(text) + 1)
    places = _unusual_places(written, _PLAIN)
    if len(places) and _CLUSTERING.search(excerpt := to_text(written[places])):
        ends = np.fromiter((match.end() for match in _GRAPHEME.finditer(excerpt)), np.int64)
        firsts = places[np.concatenate([[0], ends[:-1]])]
        # A keycap emoji starts with a digit, but is no part of a number.
        codes[firsts[written[places[ends - 1]] == _KEYCAP]] = 0xFFFD
        offsets = np.delete(offsets, np.setdiff1d(places, firsts, assume_unique=True))
        codes = codes[offsets[:-1]]
        places = _unusual_places(written[offsets[:-1]], _PLAIN)
    gaps = np.zeros(len(offsets), np.int8)
    if len(places):
        inside = np.zeros(len(places), np.bool_)
        for run in _RUN.finditer(to_text(codes[places])):
            inside[run.start() + 1 : run.end()] = True
        inside[1:] &= places[1:] == places[:-1] + 1
        gaps[places[inside]] = JOINED
    return Cells(codes, offsets, gaps)


@njit(cache=True, nogil=True)
def _unusual_places(codes: Codes, plain: Flags) -> Indices:
    """Where the text is not plain, with one character on each side."""
    places, count, done = np.empty(len(codes), np.int64), 0, 0
    for i, code in enumerate(codes):
        if not plain[min(code, len(plain) - 1)] or (
            code == LINE_FEED and i > 0 and codes[i - 1] == code
        ):
            for place in range(max(i - 1, done), min(i + 2, len(codes))):
                places[count], count, done = place, count + 1, place + 1
    return places[:count]
