"""Gather the text that a recipe names, clean it, and keep test sentences out."""

import logging
import random
import re
import sys
from bisect import bisect
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import accumulate, chain

from duanci.dictionary.cedict import Dictionary
from duanci.errors import DuanciError
from duanci.evaluation.corpora import index_sentences, list_texts, read_corpus
from duanci.evaluation.sentences import Sentence
from duanci.text.folding import fold, to_text
from duanci.text.windows import WINDOW
from duanci.training.recipe import Sources
from duanci.training.retagging import read_rules, retag

SHARED_RUN = 10  # A sentence that shares this many Han characters with a test sentence is dropped.
FEWEST_HAN = 3
_NOT_HAN = re.compile(r"[^\u3400-\u9fff\U00020000-\U0003ffff]+")
_GARBLED = re.compile(r"[\x00-\x08\x0b-\x1f\ufffd]")

log = logging.getLogger(__name__)


class Sieve:
    """Compares sentences by their Han characters alone, in simplified form."""

    def __init__(self, dictionary: Dictionary, held_out: Iterable[str]) -> None:
        self._to_simplified = str.maketrans(dictionary.simplifications)
        self._runs = {run for text in held_out for run in _runs(self.key(text))}

    def key(self, text: str) -> str:
        return _NOT_HAN.sub("", to_text(fold(text))).translate(self._to_simplified)

    def drops(self, text: str) -> bool:
        return self._overlaps(self.key(text))

    def _overlaps(self, key: str) -> bool:
        return not self._runs.isdisjoint(_runs(key))

    def clean(self, texts: Iterable[str], characters: int, seen: set[str]) -> list[str]:
        """New, mostly Chinese sentences that fit a window, up to a total length."""
        kept = []
        for text in texts:
            key = self.key(text)
            usable = max(FEWEST_HAN, len(text) / 2) <= len(key) and len(text) <= WINDOW
            if usable and key not in seen and not _GARBLED.search(text) and not self._overlaps(key):
                if (characters := characters - len(text)) < 0:
                    break
                seen.add(key)
                kept.append(text)
        return kept


def _runs(key: str) -> list[str]:
    return [key[i : i + SHARED_RUN] for i in range(max(len(key) - SHARED_RUN, 0) + 1)]


@dataclass(frozen=True)
class Material:
    labels: list[Sentence]  # in the reader's standard
    treebanks: list[Sentence]  # in any finer standard
    raw: list[str]
    dev: dict[str, list[Sentence]]
    variants: list[str] = field(default_factory=list)  # of the raw text


def gather(recipe: Sources, dictionary: Dictionary) -> Material:
    """In another language, only the held-out sentences themselves are dropped."""
    public = index_sentences(recipe.find(*recipe.raw))
    lost: list[str] = []
    chinese = recipe.language_code == "zh"

    def read(*patterns: str) -> list[Sentence]:
        return read_corpus(recipe.find(*patterns), public, lost, recipe.language_code)

    dev = {pattern: read(pattern) for pattern in recipe.dev}
    held_out = {sentence.text for sentence in chain(read(*recipe.held_out), *dev.values())}
    sieve = Sieve(dictionary, held_out if chinese else ())
    labels, treebanks = (
        [s for s in read(*patterns) if not (s.text in held_out or sieve.drops(s.text))]
        for patterns in (recipe.labels, recipe.treebanks)
    )
    if lost:
        log.warning("%d labels point to text that is not in `raw`, first %s", len(lost), lost[0])

    if recipe.retag:
        rules = read_rules(recipe.find(recipe.retag)[0])
        to_simplified = str.maketrans(dictionary.simplifications)
        labels = [retag(sentence, rules, to_simplified) for sentence in labels]

    seen = set() if chinese else held_out
    raw = gather_raw(recipe, sieve.clean if chinese else _new_lines, seen)
    if recipe.distil and chinese:  # The teacher fills in what partial labels leave open.
        raw += sieve.clean((sentence.text for sentence in labels + treebanks), sys.maxsize, seen)
    if (recipe.labels or recipe.treebanks or recipe.distil) and not (labels or treebanks or raw):
        raise DuanciError(
            f"{recipe.path}: every sentence is held out or unusable; add training text"
        )
    log.info("sentences: %d labelled, %d treebank, %d raw", len(labels), len(treebanks), len(raw))
    return Material(labels, treebanks, raw, dev)


def _new_lines(texts: Iterable[str], characters: int, seen: set[str]) -> list[str]:
    new = [text for text in texts if text not in seen and not _GARBLED.search(text)]
    kept = new[: bisect([*accumulate(map(len, new))], characters)]
    seen.update(kept)
    return kept


def gather_raw(recipe: Sources, clean: Callable[..., list[str]], seen: set[str]) -> list[str]:
    """The text that a teacher is to label."""
    raw: list[str] = []
    for pattern, characters in recipe.distil.items():
        texts = list_texts(recipe.find(pattern))
        random.Random(0).shuffle(texts)
        raw += clean(texts, characters, seen)
    return raw
