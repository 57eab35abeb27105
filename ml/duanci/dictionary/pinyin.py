"""CC-CEDICT's numbered pinyin."""

import re
import unicodedata

_TONE_MARKS = {"1": "\u0304", "2": "\u0301", "3": "\u030c", "4": "\u0300", "5": ""}
_SYLLABLE = re.compile(r"([a-zü]+)([1-5])", re.IGNORECASE)
# The mark goes on a or e, on the o of ou, else on the last vowel; m and n can stand alone.
_MARKED = re.compile(r".*?(?:[ae]|o(?=u))|.*[iouü]|.*?[mn]", re.IGNORECASE)


def space_syllables(joined: str) -> str:
    """Version 2 pinyin (`[[yi1dian3r5]]`, `[[{e}ren2]]`) in version 1 form (`yi1 dian3 r5`)."""
    pieces = re.findall(r"\{[^}]*\}|[^\W\d_][a-zü:]*[1-5]?|\d+|[,·]", joined)
    return " ".join(piece.strip("{}") for piece in pieces)


def with_tone_marks(numbered: str) -> str:
    """`nu:3 hai2 r5` becomes `nǚ háir`."""
    text = numbered.replace("u:", "ü").replace("U:", "Ü").replace(" r5", "r")
    return unicodedata.normalize("NFC", _SYLLABLE.sub(_mark, text))


def _mark(syllable: re.Match[str]) -> str:
    letters, tone = syllable.groups()
    head = _MARKED.match(letters)
    return head[0] + _TONE_MARKS[tone] + letters[head.end() :] if head else letters
