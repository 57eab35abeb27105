"""Tasks and their answers, as JSON Lines. docs/labels.md gives the fields."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from duanci.errors import DuanciError, blaming
from duanci.text.reading import read_lines

Record = dict[str, Any]


class Answered(NamedTuple):
    place: str  # the file and line of the answer
    task: Record
    answer: Any


def read_answers(tasks: Path, answers: Path) -> list[Answered]:
    """The last answer to a task wins, and null skips it."""
    asked = {record["id"]: record for _, record in read_records(tasks, "task")}
    latest = {}
    for place, record in read_records(answers, "answer"):
        if record["id"] not in asked:
            raise DuanciError(f"{place}: no task has the id {record['id']}; name the right tasks")
        latest[record["id"]] = Answered(place, asked[record["id"]], record["answer"])
    answered = [item for item in latest.values() if item.answer is not None]
    if len({item.task["task"] for item in answered}) != 1:
        raise DuanciError(f"{answers}: has no answers, or answers of several kinds; give one kind")
    return answered


def read_records(path: Path, key: str) -> Iterator[tuple[str, Record]]:
    for number, line in enumerate(read_lines(path), 1):
        if line.strip():
            with blaming(f"{path}:{number}", f"write a JSON object with id and {key}"):
                record = json.loads(line)
                record |= {"id": str(record["id"]), key: record[key]}
            yield f"{path}:{number}", record
