"""Thai character clusters and syllables, from spelling alone.

A syllable here is a cluster with any bare consonant after it. That is often wrong, but it is
wrong in the same way each time, so it serves as a feature, and it is a few lines to port.
"""

from typing import NamedTuple

import numpy as np

from duanci.text.cells import JOINED, Flags, Indices, to_cells
from duanci.text.folding import Codes, fold, to_codes, to_text

THAI, CHARACTERS, SYLLABLES = 0x0E00, 256, 16_381
PADDING, OTHER = 0, 1
HASH_FACTOR = 131
_CONSONANT, _LEADING, _FOLLOWING, _NEEDS_FINAL, _SILENCER, _SPACE = (1 << i for i in range(6))
_KINDS = np.zeros(CHARACTERS, np.uint8)
for _kind, _characters in {
    _CONSONANT: "".join(map(chr, range(0x0E01, 0x0E2F))),
    _LEADING: "เแโใไ",
    _FOLLOWING: "ะัาำิีึืฺุูๅ็่้๊๋์ํ๎",
    _NEEDS_FINAL: "ั",
    _SILENCER: "์",
}.items():
    _KINDS[to_codes(_characters) - THAI + 128] |= _kind
_KINDS[to_codes(" \t\n")] = _SPACE
_TONES = to_codes("่้๊๋") - THAI + 128


class Spelling(NamedTuple):
    ids: Indices  # [3, characters]: the character, its syllable, and that with the one before
    may_cut: Flags  # [characters] whether a word may start there
    must_cut: Flags  # [characters] at the edge of white space


def spell(text: str) -> Spelling:
    codes = fold(text)
    is_thai = codes >> 7 == THAI >> 7
    ids = np.where(is_thai, codes - THAI + 128, np.where(codes < 128, codes, OTHER)).astype(int)
    kinds = np.pad(_KINDS[ids], 2)
    before_last, last, own, after = (kinds[i : len(ids) + i] for i in range(4))
    after_tone = np.isin(np.pad(ids, 1)[:-2], _TONES)
    bound = (last & (_LEADING | _NEEDS_FINAL) > 0) | after_tone & (before_last & _NEEDS_FINAL > 0)
    bound |= after & _SILENCER > 0
    joined = (own & _FOLLOWING > 0) | bound & (own & _CONSONANT > 0)
    must_cut = (own ^ last) & _SPACE > 0
    may_cut = ~joined & _outside_runs(to_codes(text), is_thai) | must_cut

    is_final = (own & _CONSONANT > 0) & (after & _FOLLOWING == 0)
    is_final &= (last & _FOLLOWING > 0) | (before_last & _LEADING > 0)
    starts = may_cut & ~is_final | must_cut
    starts[:1] = True
    numbers = starts.cumsum() - 1
    hashes = _hashes(ids, np.flatnonzero(starts), numbers)
    # White space ends the context, so that a line is the same alone as after another.
    is_word = _KINDS[ids[starts]] != _SPACE
    hashes *= is_word
    pairs = (np.pad(hashes, (1, 0))[:-1] * HASH_FACTOR**2 + hashes * 7 + 1) % SYLLABLES * is_word
    return Spelling(np.stack([ids, hashes[numbers], pairs[numbers]]), may_cut, must_cut)


def _outside_runs(written: Codes, is_thai: Flags) -> Flags:
    """Not within a grapheme, number, URL or Latin word. Thai is masked, which is far quicker."""
    cells = to_cells(to_text(np.where(is_thai, ord("中"), written).astype(np.uint32)))
    outside = np.zeros(len(written) + 1, np.bool_)
    outside[cells.offsets[cells.gaps != JOINED]] = True
    return outside[:-1]


def _hashes(ids: Indices, starts: Indices, numbers: Indices) -> Indices:
    """Of each syllable: the sum of id × 131 ^ place, over its first 8 characters."""
    powers = np.array([pow(HASH_FACTOR, place, SYLLABLES) for place in range(8)] + [0])
    terms = ids * powers.take(np.arange(len(ids)) - starts[numbers], mode="clip")
    return np.add.reduceat(terms, starts) % SYLLABLES if len(ids) else starts
