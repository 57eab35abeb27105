"""Compare predicted words with gold words."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from typing import NamedTuple

from duanci.dictionary.trie import LONGEST_WORD
from duanci.errors import DuanciError
from duanci.evaluation.sentences import Sentence
from duanci.segmentation.base import Segmenter

_HAN = re.compile(r"[\u3400-\u9fff\U00020000-\U0003ffff]+")
_NEED_CEDICT = ("wrong_popups", "names", "names_whole", "unknown_right")
Span = tuple[int, int]


class Mistake(NamedTuple):
    kind: str  # "over-split" if every gold cut was made, else "wrong"
    gold: list[str]
    predicted: list[str]
    wrong_popups: list[str]


@dataclass
class Report:
    chinese: bool
    counts: Counter[str] = field(default_factory=Counter)
    mistakes: list[Mistake] = field(default_factory=list)

    def figures(self) -> dict[str, float]:
        """Percentages, but for the two counts and for wrong pop-ups per 1,000 gold Han words."""

        def rate(part: str, whole: str, scale: int = 100) -> float:
            return round(scale * self.counts[part] / max(self.counts[whole], 1), 2)

        figures = {
            "sentences": self.counts["sentences"],
            "word_f1": rate("right words", "words", 200),
            "boundary_f1": rate("right cuts", "cuts", 200),
            "wrong_popups": rate("wrong pop-ups", "Han words", 1000),
            "exact": rate("exact", "sentences"),
            "over_split": rate("over-split", "sentences"),
            "wrong": rate("wrong", "sentences"),
            "names": self.counts["names"],
            "names_whole": rate("whole names", "names"),
            "unknown_right": rate("right unknown", "unknown"),
        }
        if self.counts["tagged words"]:
            figures["tagged_f1"] = rate("right tags", "tagged words", 200)
        return {k: v for k, v in figures.items() if self.chinese or k not in _NEED_CEDICT}

    def count_tags(
        self, gold: Sequence[Sentence], predicted: Sequence[list[tuple[str, str]]]
    ) -> None:
        """A tagged word is right if its place and its tag both are."""

        def items(words: Sequence[str], tags: Sequence[str]) -> set[tuple[Span, str]]:
            found = zip(words, spans(words), tags, strict=True)
            return {(span, tag) for word, span, tag in found if not word.isspace()}

        for sentence, pairs in zip(gold, predicted, strict=True):
            if sentence.tags:
                want, got = items(sentence.words, sentence.tags), items(*zip(*pairs, strict=True))
                self.counts["right tags"] += len(want & got)
                self.counts["tagged words"] += len(want) + len(got)


def compare(
    gold: Sequence[Sentence],
    predicted: Sequence[list[str]],
    headwords: set[str],
    chinese: bool = True,
) -> Report:
    """Spaces are not words. In Chinese, a sentence is judged only by the cuts beside Han text."""
    report = Report(chinese)
    for sentence, words in zip(gold, predicted, strict=True):
        text = sentence.text
        if sentence.unknown:
            raise DuanciError(f"{text[:20]}: is labelled only in part; evaluate on whole sentences")
        if "".join(words) != text:
            raise ValueError(f"the predicted words do not spell {text!r}")
        want = [(a, b) for a, b in spans(sentence.words) if not text[a:b].isspace()]
        got = {(a, b) for a, b in spans(words) if not text[a:b].isspace()}
        want_cuts, got_cuts = (
            {start for start, _ in want if start},
            {start for start, _ in got if start},
        )
        differing = want_cuts ^ got_cuts
        if chinese:  # How a corpus cuts "12.5%" or "……" is no concern of a reader's.
            differing = {cut for cut in differing if _HAN.search(text, cut - 1, cut + 1)}
        kind = "wrong" if differing & want_cuts else "over-split" if differing else "exact"
        popups = wrong_popups(sentence.words, words, headwords) if chinese else []
        names = [
            spans(sentence.words)[i] for i in sentence.names if sentence.words[i] not in headwords
        ]
        unknown = {
            (a, b)
            for a, b in got
            if b - a > 1 and _HAN.fullmatch(text, a, b) and text[a:b] not in headwords
        }
        report.counts.update(
            {
                "sentences": 1,
                kind: 1,
                "words": len(want) + len(got),
                "right words": len(got.intersection(want)),
                "cuts": len(want_cuts) + len(got_cuts),
                "right cuts": len(want_cuts & got_cuts),
                "Han words": sum(bool(_HAN.fullmatch(word)) for word in sentence.words),
                "wrong pop-ups": len(popups),
                "unknown": len(unknown),
                "right unknown": len(unknown.intersection(want)),
                "names": len(names),
                "whole names": len(got.intersection(names)),
            }
        )
        if differing:
            report.mistakes.append(Mistake(kind, sentence.words, words, popups))
    return report


def judge(segmenter: Segmenter, gold: Sequence[Sentence], headwords: set[str]) -> Report:
    texts, chinese = [sentence.text for sentence in gold], segmenter.language == "zh"
    report = compare(gold, segmenter.segment_batch(texts), headwords, chinese)
    if segmenter.has_tags:
        report.count_tags(gold, segmenter.tag_batch(texts))
    return report


def spans(words: Sequence[str]) -> list[Span]:
    return list(pairwise(accumulate(map(len, words), initial=0)))


def longest_match(text: str, headwords: set[str]) -> list[str]:
    words, start = [], 0
    while start < len(text):
        size = min(LONGEST_WORD, len(text) - start)
        while size > 1 and text[start : start + size] not in headwords:
            size -= 1
        words.append(text[start : start + size])
        start += size
    return words


def wrong_popups(gold: list[str], predicted: list[str], headwords: set[str]) -> list[str]:
    """The gold Han words on which a tap shows the wrong dictionary word.

    Right are: the gold word, a headword made of whole gold words, and the pieces of a gold word
    that the dictionary lacks. An app cuts any other unknown word into headwords, and so do we.
    """
    want = spans(gold)
    gold_spans, gold_cuts = set(want), {0, *(end for _, end in want)}
    shown: list[str] = []
    for word, span in zip(predicted, spans(predicted), strict=True):
        shown += (
            [word] if span in gold_spans or word in headwords else longest_match(word, headwords)
        )
    under_tap = [span for span in spans(shown) for _ in range(*span)]

    def is_right(word: str, start: int, end: int) -> bool:
        left, right = under_tap[start], under_tap[end - 1]
        if left == right:
            return gold_cuts.issuperset(left)
        return word not in headwords and (left[0], right[1]) == (start, end)

    pairs = zip(gold, want, strict=True)
    return [word for word, span in pairs if _HAN.fullmatch(word) and not is_right(word, *span)]
