"""Decide which stretches need no labeller, and queue the rest."""

from collections.abc import Sequence
from itertools import accumulate

from duanci.dictionary.cedict import Dictionary
from duanci.dictionary.trie import headword_trie
from duanci.evaluation.metrics import longest_match
from duanci.evaluation.sentences import Sentence
from duanci.labelling.ranking import rank
from duanci.labelling.segment_tasks import Decision
from duanci.labelling.stretches import Stretch, find_stretches
from duanci.segmentation.segmenter import LatticeSegmenter, Scorer

Cuts = dict[str, set[int]]


def make_queue(
    texts: Sequence[str],
    gold: Sequence[Sentence],
    dictionary: Dictionary,
    teacher: Scorer,
    student: Scorer | None = None,
) -> tuple[list[Stretch], list[Decision]]:
    """The stretches to ask about, best first, and those where the gold is the dictionary match."""
    trie, headwords = headword_trie(dictionary), dictionary.headwords()
    texts = list(dict.fromkeys([*texts, *(sentence.text for sentence in gold)]))
    gold_cuts = _cuts([sentence.words for sentence in gold])
    student_cuts = _cuts(LatticeSegmenter(student, trie).segment_batch(texts)) if student else {}
    asked, accepted, disputed = [], [], set()
    for stretch in find_stretches(texts, teacher, trie):
        match = longest_match(stretch.text, headwords)
        if stretch.sentence in gold_cuts and _agrees(gold_cuts, stretch, match):
            accepted.append(Decision(stretch.sentence, stretch.start, Sentence(match)))
            continue
        asked.append(stretch)
        if student and not _agrees(student_cuts, stretch, stretch.words):
            disputed.add((stretch.sentence, stretch.start))
    return rank(asked, headwords, disputed), accepted


def _cuts(sentences: Sequence[list[str]]) -> Cuts:
    return {"".join(words): set(accumulate(map(len, words), initial=0)) for words in sentences}


def _agrees(cuts: Cuts, stretch: Stretch, words: list[str]) -> bool:
    inside = cuts[stretch.sentence].intersection(range(stretch.start, stretch.end + 1))
    return inside == set(accumulate(map(len, words), initial=stretch.start))
