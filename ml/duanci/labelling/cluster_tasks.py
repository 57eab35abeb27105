"""The task of grouping a word's senses, and giving each group a Chinese label and a frequency."""

from collections.abc import Iterable, Iterator
from math import ceil

from duanci.dictionary.cedict import Dictionary
from duanci.dictionary.entries import Entry
from duanci.errors import DuanciError, blaming
from duanci.labelling.answers import Answered, Record
from duanci.senses.cluster_files import StoredCluster
from duanci.senses.inventory import Inventory


def word_families(
    words: Iterable[str], dictionary: Dictionary
) -> Iterator[tuple[str, list[Entry]]]:
    """Each word with all the entries that compete for a tap on any spelling of it, once."""
    done: set[Entry] = set()
    for word in words:
        family = [
            entry for entry in dictionary.lookup(word) if entry not in done and meanings(entry)
        ]
        for entry in family:  # It grows: 着 brings in 著.
            rivals = (rival for form in entry[:2] for rival in dictionary.lookup(form))
            family += [
                rival for rival in dict.fromkeys(rivals) if rival not in family and meanings(rival)
            ]
        done.update(family)
        if sum(len(meanings(entry)) for entry in family) > 1:
            yield word, family


def meanings(entry: Entry) -> list[str]:
    return [sense.text for sense in entry.senses if not (sense.is_trivial or sense.is_classifier)]


def make_tasks(words: Iterable[str], dictionary: Dictionary) -> Iterator[Record]:
    for word, family in word_families(words, dictionary):
        senses = [[*entry[:3], text] for entry in family for text in meanings(entry)]
        yield {"id": word, "task": "cluster", "senses": dict(enumerate(senses, 1))}


def to_lines(answered: Answered) -> list[str]:
    place, task, answer = answered
    with blaming(place, 'give a list of {"senses": [1, 2], "label": "…", "frequency": 600}'):
        numbers = sorted(number for group in answer for number in group["senses"])
        if numbers != sorted(map(int, task["senses"])):
            raise DuanciError(f"{place}: the senses are {numbers}; put each in exactly one cluster")
        lines = []
        for group in answer:
            senses = [task["senses"][str(number)] for number in sorted(group["senses"])]
            if len({tuple(sense[:3]) for sense in senses}) != 1:
                raise DuanciError(f"{place}: {group['senses']} mixes entries; keep each apart")
            definition = "/".join(sense[3] for sense in senses)
            lines.append(_line(place, senses[0], group["frequency"], group["label"], definition))
    return lines


def translation_tasks(words: Iterable[str], inventory: Inventory) -> Iterator[Record]:
    for word, family in word_families(words, inventory.dictionary):
        clusters = [c for entry in family for c in inventory.of_entry(entry) if not c.is_trivial]
        total = sum(cluster.frequency for cluster in clusters)
        rows = [[*c.entry[:3], c.definition, ceil(1000 * (c.frequency / total))] for c in clusters]
        yield {"id": word, "task": "translate", "clusters": dict(enumerate(rows, 1))}


def relabel(answered: Answered) -> list[str]:
    place, task, answer = answered
    with blaming(place, 'give a label for every cluster, as in {"1": "派遣", "2": "消磨时间"}'):
        return [_line(place, row, row[4], answer[n], row[3]) for n, row in task["clusters"].items()]


def _line(place: str, entry: list[str], frequency: int, label: str, definition: str) -> str:
    label = "；".join(label.split())
    if label.isascii() or not 1 <= int(frequency) <= 1000:
        raise DuanciError(f"{place}: give a Chinese label, and a frequency from 1 to 1000")
    return StoredCluster(entry[0], entry[1], entry[2], int(frequency), label, definition).line()
