"""Tasks on a word's clusters: write sentences for each, or choose the one that a sentence means."""

import random
from bisect import bisect
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate

from duanci.dictionary.entries import Entry
from duanci.errors import DuanciError, blaming
from duanci.evaluation.contexts import Context, split_starred
from duanci.evaluation.sentences import sentence_hash
from duanci.labelling.answers import Answered, Record
from duanci.labelling.cluster_tasks import word_families
from duanci.segmentation.base import Segmenter
from duanci.senses.inventory import Cluster, Inventory
from duanci.senses.reader import Reader

REPEAT_PENALTY = 0.15
Tap = tuple[str, int, int]  # a sentence, and the start and end of a word


def _choices(clusters: Iterable[Cluster]) -> dict[int, list[str]]:
    """Traditional, simplified, pinyin, senses and label. The order gives no hint of frequency."""
    meanings = [cluster for cluster in clusters if not cluster.is_trivial]
    meanings.sort(key=lambda c: (c.entry, c.entry.senses.index(c.senses[0])))
    return {n: [*c.entry[:3], c.definition, c.label] for n, c in enumerate(meanings, 1)}


def example_tasks(words: Iterable[str], inventory: Inventory, count: int) -> Iterator[Record]:
    for word, family in word_families(words, inventory.dictionary):
        if len(clusters := _choices(c for e in family for c in inventory.of_entry(e))) > 1:
            yield {"id": word, "task": "examples", "count": count, "clusters": clusters}


def sampled_words(texts: Iterable[str], segmenter: Segmenter) -> Iterator[Tap]:
    """Each word of sentences taken at random."""
    sentences = [*texts]
    random.Random(0).shuffle(sentences)
    return ((text, t.start, t.end) for text in sentences for t in segmenter.tokens(text))


def unsure_words(texts: Sequence[str], reader: Reader) -> list[Tap]:
    """The most doubt first. Each further use of a word counts for less."""
    starts = [0, *accumulate(len(text) + 1 for text in texts)]
    doubts = []
    for word in reader.annotate("\n".join(texts)):
        if len(senses := word.senses) > 1 and senses[1].score:
            row = bisect(starts, word.start) - 1
            tap = texts[row], word.start - starts[row], word.end - starts[row]
            doubts.append((1 - senses[0].score, senses[0].simplified, tap))
    uses: Counter[str] = Counter()
    worth = {}
    for doubt, headword, tap in sorted(doubts, reverse=True):
        uses[headword] += 1
        worth[tap] = doubt / uses[headword] ** REPEAT_PENALTY
    return sorted(worth, key=lambda tap: -worth[tap])


def choice_tasks(taps: Iterable[Tap], inventory: Inventory) -> Iterator[Record]:
    """For those of `taps` that have several clusters."""
    for text, start, end in taps:
        word = text[start:end]
        if "★" not in text and len(clusters := _choices(inventory.shown_for(word))) > 1:
            sentence, key = f"{text[:start]}★{word}★{text[end:]}", f"{sentence_hash(text)}:{start}"
            yield {"id": key, "task": "senses", "sentence": sentence, "clusters": clusters}


def to_contexts(answered: Answered) -> list[Context]:
    place, task, answer = answered
    examples = task["task"] == "examples"
    form = '{"1": ["…★word★…"]}' if examples else "1"
    contexts = []
    with blaming(place, f"use the number of one of the task's clusters, as in {form}"):
        for number, sentences in answer.items() if examples else [(answer, [task["sentence"]])]:
            entry = Entry(*task["clusters"][str(number)][:4])
            for sentence in dict.fromkeys(sentences):
                parts = split_starred(sentence)
                if not parts or (examples and parts[1] not in entry.spellings):
                    raise DuanciError(f"{place}: in {sentence!r}, mark one ★{entry.simplified}★")
                contexts.append(
                    Context(entry.traditional, entry.pinyin, entry.senses[0].text, *parts)
                )
    return contexts
