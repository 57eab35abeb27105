"""Have an Anthropic model answer tasks. A run that stops goes on from its file of answers."""

import json
import logging
from collections.abc import Iterator
from pathlib import Path

import anthropic
from tqdm import tqdm

from duanci.dictionary.cedict import Dictionary
from duanci.errors import DuanciError, blaming
from duanci.labelling.answers import Answered, Record, read_records
from duanci.labelling.importing import to_lines

MOST_TOKENS = 16_000
# For each kind of task: how many go in one request, and what is wanted.
KINDS = {
    "segment": (
        40,
        "Cut `text`, which stands between `before` and `after`, into the longest `headwords` that "
        'are words here. Put a name that is no headword in brackets. Answer as "才 能".',
    ),
    "cluster": (
        15,
        "Group the numbered `senses` into meanings, merging only near-synonyms of one entry. Give "
        "each a short Chinese definition, and its share of 1,000 uses of the word. "
        'Answer as [{"senses": [1, 2], "label": "派遣", "frequency": 600}].',
    ),
    "translate": (
        25,
        "Write a short Chinese definition for each of the numbered `clusters`. "
        'Answer as {"1": "派遣"}.',
    ),
    "examples": (
        4,
        "Write `count` natural, varied sentences for each of the numbered `clusters`, with a star "
        'on each side of the word. Answer as {"1": ["把他★打发★走了。"]}.',
    ),
    "senses": (
        40,
        "Answer with the number of the cluster that the starred word means in `sentence`.",
    ),
}
FORM = (
    "Each line of the message is a task. Reply with a line of JSON for each, and nothing else: "
    '{"id": …, "answer": …}. The answer null skips a task that has no good answer.'
)

log = logging.getLogger(__name__)


class Job:
    """The requests for the tasks that `answers` does not have yet."""

    def __init__(self, tasks: Path, answers: Path, guide: str) -> None:
        asked = {record["id"]: record for _, record in read_records(tasks, "task")}
        kinds = {str(task["task"]) for task in asked.values()}
        if len(kinds) != 1 or not kinds <= KINDS.keys():
            raise DuanciError(f"{tasks}: give tasks of one kind, as duanci label writes them")
        for place, record in read_records(answers, "answer") if answers.exists() else ():
            if record["id"] not in asked:
                raise DuanciError(f"{place}: answers another file's tasks; give another --output")
            asked[record["id"]] = {}
        size, instructions = KINDS[kinds.pop()]
        self.tasks = [task for task in asked.values() if task]
        self._batches = [self.tasks[i : i + size] for i in range(0, len(self.tasks), size)]
        self._system, self._answers = f"{guide}\n\n{instructions} {FORM}".strip(), answers

    def describe(self) -> str:
        characters = sum(len(self._system) + len(_message(batch)) for batch in self._batches)
        return (
            f"{len(self.tasks):,} tasks left: {len(self._batches):,} requests, "
            f"{characters:,} characters to send"
        )

    def run(self, model: str, dictionary: Dictionary) -> int:
        """Returns the number of tasks that got no valid answer; another run asks them again."""
        left, client = len(self.tasks), anthropic.Anthropic()
        self._answers.parent.mkdir(parents=True, exist_ok=True)
        for batch in tqdm(self._batches, "asking"):
            with blaming(model, "check ANTHROPIC_API_KEY and the network, then run again to go on"):
                reply = client.messages.create(
                    model=model,
                    max_tokens=MOST_TOKENS,
                    system=self._system,
                    messages=[{"role": "user", "content": _message(batch)}],
                )
            text = "".join(block.text for block in reply.content if block.type == "text")
            valid = {record["id"]: record for record in _valid_answers(text, batch, dictionary)}
            with self._answers.open("a", encoding="utf-8") as file:
                # The line end comes first too, in case an editor left none.
                file.write(f"\n{_message([*valid.values()])}\n")
            left -= len(valid)
        return left


def _message(records: list[Record]) -> str:
    return "\n".join(json.dumps(record, ensure_ascii=False) for record in records)


def _valid_answers(text: str, batch: list[Record], dictionary: Dictionary) -> Iterator[Record]:
    tasks = {task["id"]: task for task in batch}
    for line in (line for line in map(str.strip, text.split("\n")) if line.startswith("{")):
        try:
            with blaming("the reply", "it will be asked again"):
                record = json.loads(line)
                task, answer = tasks[str(record["id"])], record["answer"]
                if answer is not None:
                    to_lines([Answered(task["id"], task, answer)], dictionary, pointers=False)
        except DuanciError as error:
            log.warning("%s", error)
        else:
            yield {"id": task["id"], "answer": answer}
