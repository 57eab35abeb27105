"""One line of a .labels file. docs/labels.md gives the format."""

import re
from collections.abc import Mapping, Sequence
from itertools import accumulate

from duanci.errors import DuanciError
from duanci.evaluation.sentences import Sentence, sentence_hash
from duanci.text.tokens import cut

_POINTER = re.compile(r"@([0-9a-f]{16})", re.IGNORECASE)
_MARKED = re.compile(r"\[(.+)\]|\{(.+)\}")


class LostSentenceError(DuanciError):
    """A label points to a public sentence that is not at hand."""


def parse_words(items: Sequence[str], genre: str = "") -> Sentence:
    """Words, with `[…]` around a name and `{…}` around a stretch that is not labelled."""
    marks = [_MARKED.fullmatch(item) for item in items]
    words = [mark[1] or mark[2] if mark else item for mark, item in zip(marks, items, strict=True)]
    names, unknown = (frozenset(i for i, m in enumerate(marks) if m and m[k]) for k in (1, 2))
    return Sentence(words, names, genre, unknown)


def find_public(public: Mapping[str, str], digest: str, place: str) -> str:
    if (text := public.get(digest.lower())) is None:
        raise LostSentenceError(
            f"{place}: points to a public sentence that was not found; "
            "name the folder of raw text (--raw, or `raw` in a recipe)"
        )
    return text


def parse_label(line: str, public: Mapping[str, str], place: str) -> Sentence:
    genre, *items = line.split()
    if not items or not genre.isascii():
        raise DuanciError(f"{place}: not a label; write a genre, a tab, then the words")
    if not (pointer := _POINTER.fullmatch(items[0])):
        return parse_words(items, genre.lower())
    text = find_public(public, pointer[1], place)
    lengths = parse_words(items[1:], genre.lower())
    sizes = [int(length) if length.isdecimal() else 0 for length in lengths.words]
    if not all(sizes) or sum(sizes) != len(text):
        raise DuanciError(f"{place}: give word lengths that add up to {len(text)}")
    return lengths._replace(words=cut(text, accumulate(sizes)))


def format_label(sentence: Sentence, pointer: bool) -> str:
    """A `pointer` gives the hash and the word lengths, and none of the text."""
    items = [f"@{sentence_hash(sentence.text)}"] * pointer
    for i, word in enumerate(sentence.words):
        form = "[{}]" if i in sentence.names else "{{{}}}" if i in sentence.unknown else "{}"
        items.append(form.format(len(word) if pointer else word))
    return f"{sentence.genre}\t{' '.join(items)}"
