"""The task of cutting an ambiguous stretch into words."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from duanci.dictionary.cedict import Dictionary
from duanci.dictionary.trie import LONGEST_WORD
from duanci.errors import DuanciError, blaming
from duanci.evaluation.labels import parse_words
from duanci.evaluation.sentences import Sentence, sentence_hash
from duanci.labelling.answers import Answered, Record
from duanci.labelling.stretches import Stretch
from duanci.text.cells import is_han, to_cells
from duanci.text.folding import fold


class Decision(NamedTuple):
    sentence: str
    start: int
    cut: Sentence  # the words from `start` on


def make_task(stretch: Stretch, dictionary: Dictionary) -> Record:
    """The model's own choice is left out, so that it cannot sway the answer."""
    text, sentence = stretch.text, stretch.sentence
    spans = (text[i : i + n] for i in range(len(text)) for n in range(2, LONGEST_WORD + 1))
    entries = {word: dictionary.lookup(word) for word in spans if len(word) > 1}
    return {
        "id": f"{sentence_hash(sentence)}:{stretch.start}",
        "task": "segment",
        "before": sentence[: stretch.start],
        "text": text,
        "after": sentence[stretch.end :],
        "headwords": {w: [e.definition for e in found] for w, found in entries.items() if found},
    }


def decide(answered: Answered, dictionary: Dictionary) -> Decision:
    """An answer may take in characters on either side, as a name often needs."""
    place, task, answer = answered
    with blaming(place, "give the words as one string, with spaces between them"):
        before, text, after, cut = (
            task["before"],
            task["text"],
            task["after"],
            parse_words(answer.split()),
        )
    sentence = before + text + after
    start = sentence.find(cut.text, max(len(before) + len(text) - len(cut.text), 0))
    if not 0 <= start <= len(before):
        raise DuanciError(f"{place}: the words do not spell {text}; copy it and add spaces")
    for i, word in enumerate(cut.words):
        needs_entry = len(to_cells(word)) > 1 and is_han(fold(word)).any()
        if needs_entry and i not in cut.names | cut.unknown and not dictionary.lookup(word):
            raise DuanciError(
                f"{place}: {word} is no headword; cut it, or write [{word}] if a name"
            )
    return Decision(sentence, start, cut)


def to_labels(decisions: Iterable[Decision], genre: str) -> list[Sentence]:
    """One partial label for each sentence. Of two decisions that overlap, the first is kept."""
    by_sentence = defaultdict(list)
    for decision in decisions:
        by_sentence[decision.sentence].append(decision)
    labels = []
    for text, found in by_sentence.items():
        words: list[str] = []
        names, unknown, done = set(), set(), 0
        for _, start, cut in [
            *sorted(found, key=lambda d: d.start),
            (text, len(text), Sentence([])),
        ]:
            if start > done:
                unknown.add(len(words))
                words.append(text[done:start])
            if start >= done:
                names |= {len(words) + i for i in cut.names}
                unknown |= {len(words) + i for i in cut.unknown}
                words += cut.words
                done = start + len(cut.text)
        labels.append(Sentence(words, frozenset(names), genre, frozenset(unknown)))
    return labels
