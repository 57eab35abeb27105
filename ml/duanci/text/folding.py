"""Map look-alike code points to one form, for matching only. Output text is never folded."""

import codecs
import sys
import unicodedata
from itertools import chain

import numpy as np
from numpy.typing import NDArray

Codes = NDArray[np.uint32]

# Pairs of (look-alike, usual form) that Unicode normalisation does not cover.
RADICALS = "⺁厂⺇几⺌小⺎兀⺏尢⺐尢⺒巳⺓幺⺛旡⺝月⺟母⺠民⻁虎⻄西⻅见⻆角⻉贝⻋车⻑長⻒长⻓长⻔门⻘青⻙韦⻚页⻛风⻜飞⻝食⻢马⻣骨⻤鬼⻥鱼⻦鸟⻧卤⻨麦⻩黄⻬齐⻮齿⻰龙⻳龟"  # noqa: E501
GLYPHS = "爲為裏裡説說衆眾麽麼綫線啓啟牀床羣群峯峰敎教眞真靑青淸清絶絕戸戶"
MARKS = "・·･·‧·•·∙·﹐，︐，﹑、︑、､、︒。｡。﹔；︔；﹕：︓：︰：﹖？︖？﹗！︕！﹁「﹂」﹃『﹄』｢「｣」︵（︶）︽《︾》⋯…︙…―—︱—．.％%"  # noqa: E501
LINE_ENDS = "\r\n\x85\n\u2028\n\u2029\n"


def _build_table() -> Codes:
    table = np.arange(sys.maxunicode + 1, dtype=np.uint32)
    for pairs in (RADICALS, GLYPHS, MARKS, LINE_ENDS):
        table[[ord(c) for c in pairs[::2]]] = [ord(c) for c in pairs[1::2]]
    latin = chain(
        range(0x41, 0x5B), range(0xFF10, 0xFF1A), range(0xFF21, 0xFF3B), range(0xFF41, 0xFF5B)
    )
    ideographs = chain(range(0x2F00, 0x2FD6), range(0xF900, 0xFB00), range(0x2F800, 0x2FA1E))
    for code in chain(latin, ideographs):
        table[code] = table[ord(unicodedata.normalize("NFKC", chr(code)).lower())]
    return table


_TABLE = _build_table()


def to_codes(text: str) -> Codes:
    return np.frombuffer(codecs.utf_32_le_encode(text, "surrogatepass")[0], np.uint32)


def to_text(codes: Codes) -> str:
    return codecs.utf_32_le_decode(codes.data, "surrogatepass")[0]


def fold(text: str) -> Codes:
    """One folded code for each code point."""
    return _TABLE.take(to_codes(text))
