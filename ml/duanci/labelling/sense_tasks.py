"""Tasks on a word's clusters: write sentences for each, or choose the one that a sentence means."""

import random
from collections.abc import Iterable, Iterator

from duanci.dictionary.entries import Entry
from duanci.errors import DuanciError, blaming
from duanci.evaluation.contexts import Context, split_starred
from duanci.evaluation.sentences import sentence_hash
from duanci.labelling.answers import Answered, Record
from duanci.labelling.cluster_tasks import word_families
from duanci.segmentation.base import Segmenter
from duanci.senses.inventory import Inventory


def _choices(entries: Iterable[Entry], inventory: Inventory) -> dict[int, list[str]]:
    """Traditional, simplified, pinyin, senses and label. The order gives no hint of frequency."""
    rows = [
        [*entry[:3], "/".join(s.text for s in cluster.senses if not s.is_classifier), cluster.label]
        for entry in entries
        for cluster in sorted(
            inventory.of_entry(entry), key=lambda c: entry.senses.index(c.senses[0])
        )
        if not cluster.is_trivial
    ]
    return dict(enumerate(rows, 1))


def example_tasks(words: Iterable[str], inventory: Inventory, count: int) -> Iterator[Record]:
    for word, family in word_families(words, inventory.dictionary):
        if len(clusters := _choices(family, inventory)) > 1:
            yield {"id": word, "task": "examples", "count": count, "clusters": clusters}


def choice_tasks(
    texts: Iterable[str], segmenter: Segmenter, inventory: Inventory
) -> Iterator[Record]:
    """Each word that has several clusters, in sentences taken at random."""
    sentences = [text for text in dict.fromkeys(texts) if "★" not in text]
    random.Random(0).shuffle(sentences)
    for text in sentences:
        for token in segmenter.tokens(text):
            if len(clusters := _choices(inventory.dictionary.lookup(token.text), inventory)) > 1:
                sentence = f"{text[: token.start]}★{token.text}★{text[token.end :]}"
                key = f"{sentence_hash(text)}:{token.start}"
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
