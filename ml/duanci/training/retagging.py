"""Repair a treebank's parts of speech by rule."""

from pathlib import Path
from typing import NamedTuple

from duanci.errors import DuanciError
from duanci.evaluation.sentences import Sentence
from duanci.litsea.two_stage import TAGS
from duanci.text.reading import read_lines


class Rule(NamedTuple):
    old: list[str]
    new: list[str]
    words: list[str]
    before: list[str] = [*TAGS, ""]  # noqa: RUF012


def read_rules(path: Path) -> list[Rule]:
    rules = []
    for number, line in enumerate(read_lines(path), 1):
        if line.strip() and not line.startswith("#"):
            fields = [field.split() for field in line.split(";")]
            tags = {tag for field in fields[:2] + fields[3:] for tag in field}
            if not (len(fields) in (3, 4) and len(fields[1]) == 1 and tags <= set(TAGS)):
                raise DuanciError(f"{path}:{number}: not a rule; write: VERB; AUX; 是 为; NOUN")
            rules.append(Rule(*fields))
    return rules


def retag(sentence: Sentence, rules: list[Rule], to_simplified: dict[int, str]) -> Sentence:
    tags = []
    for word, tag, before in zip(sentence.words, sentence.tags, ["", *sentence.tags], strict=False):
        word = word.translate(to_simplified)
        fitting = (r for r in rules if tag in r.old and word in r.words and before in r.before)
        tags.append(next((rule.new[0] for rule in fitting), tag))
    return sentence._replace(tags=tags)
