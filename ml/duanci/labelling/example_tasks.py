"""The task of writing sentences for each of a word's sense clusters."""

import re
from collections.abc import Iterable, Iterator

from duanci.dictionary.entries import Entry
from duanci.errors import DuanciError, blaming
from duanci.labelling.answers import Answered, Record
from duanci.labelling.cluster_tasks import word_families
from duanci.senses.inventory import Inventory

_MARKED = re.compile(r"[^★\t\r\n]*★([^★]+)★[^★\t\r\n]*")


def make_tasks(words: Iterable[str], inventory: Inventory, count: int) -> Iterator[Record]:
    for word, family in word_families(words, inventory.dictionary):
        clusters = [c for entry in family for c in inventory.of_entry(entry) if not c.is_trivial]
        rows = [
            [*c.entry[:3], "/".join(s.text for s in c.senses if not s.is_classifier), c.label]
            for c in clusters
        ]
        if len(rows) > 1:
            yield {
                "id": word,
                "task": "examples",
                "count": count,
                "clusters": dict(enumerate(rows, 1)),
            }


def to_lines(answered: Answered) -> list[str]:
    """Traditional form, pinyin, the cluster's first sense, and the sentence, with tabs between."""
    place, task, answer = answered
    lines = []
    with blaming(place, 'give sentences for the numbers of clusters, as {"1": ["…★word★…"]}'):
        for number, sentences in answer.items():
            entry = Entry(*task["clusters"][number][:4])
            for sentence in dict.fromkeys(sentences):
                if not (match := _MARKED.fullmatch(sentence)) or match[1] not in entry.spellings:
                    raise DuanciError(f"{place}: in {sentence!r}, mark one ★{entry.simplified}★")
                lines.append(
                    "\t".join([entry.traditional, entry.pinyin, entry.senses[0].text, sentence])
                )
    return lines
