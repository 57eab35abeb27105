"""Cut text into cells (graphemes), and mark the gaps that lie inside a number, URL or word."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import regex
from numpy.typing import NDArray

from duanci.text.folding import Codes, fold, to_text

Indices = NDArray[np.int64]
Flags = NDArray[np.bool_]

# What a gap between two cells allows.
FREE, JOINED, CUT = 0, 1, 2

_KEYCAP = 0x20E3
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
    codes = fold(text)
    if _CLUSTERING.search(text):
        ends = np.fromiter((match.end() for match in _GRAPHEME.finditer(text)), np.int64)
        offsets = np.concatenate([[0], ends])
        # A keycap emoji starts with a digit, but is no part of a number.
        codes = np.where(codes[ends - 1] == _KEYCAP, 0xFFFD, codes[offsets[:-1]]).astype(np.uint32)
    else:
        offsets = np.arange(len(text) + 1)
    cells = Cells(codes, offsets, np.zeros(len(offsets), np.int8))
    for run in _RUN.finditer(cells.folded):
        cells.gaps[run.start() + 1 : run.end()] = JOINED
    return cells
