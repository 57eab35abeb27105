"""duanci label"""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from duanci.cli.arguments import Commands, add_command, add_dictionary, add_model, positive
from duanci.dictionary.cedict import Dictionary
from duanci.errors import DuanciError
from duanci.evaluation import contexts
from duanci.evaluation.corpora import list_files, read_corpus, read_texts
from duanci.evaluation.labels import format_label
from duanci.labelling import cluster_tasks, segment_tasks, sense_tasks
from duanci.labelling.answers import Record, read_answers
from duanci.labelling.queueing import make_queue
from duanci.loading import load, load_scorer
from duanci.senses.inventory import Inventory
from duanci.text.reading import read_lines
from duanci.text.writing import refuse_to_replace, write_new


def add_commands(commands: Commands) -> None:
    group = commands.add_parser("label", help="Write labelling tasks, and import their answers.")
    steps = group.add_subparsers(required=True, metavar="STEP")

    parser = add_command(steps, "segment", ask_segment)
    parser.add_argument("text", nargs="*", type=Path, help="files or folders of raw text")
    parser.add_argument("--gold", type=Path, action="append", default=[], help="a segmented corpus")
    parser.add_argument("--accepted", type=Path, help="a .labels file for what --gold settles")
    add_model(parser)
    parser.add_argument("--student", help="a second model; where the two differ comes first")
    _add_task_output(parser)

    for name, run in (("cluster", ask_cluster), ("examples", ask_examples)):
        parser = add_command(steps, name, run)
        parser.add_argument("words", type=Path, help="a file with a word on each line")
        add_dictionary(parser)
        _add_task_output(parser)
    parser.add_argument("--count", type=positive, default=4, help="sentences for each cluster")

    parser = add_command(steps, "senses", ask_senses)
    parser.add_argument("text", nargs="+", type=Path, help="files or folders of raw text")
    add_model(parser)
    _add_task_output(parser)

    parser = add_command(steps, "import", store)
    parser.add_argument("tasks", type=Path)
    parser.add_argument("answers", type=Path)
    add_dictionary(parser)
    parser.add_argument("--output", "-o", type=Path, required=True, help="a new file of labels")
    parser.add_argument("--with-text", action="store_true", help="store sentences, not hashes")


def _add_task_output(parser: ArgumentParser) -> None:
    parser.add_argument("--limit", type=positive, default=1000, help="default: %(default)s tasks")
    parser.add_argument("--output", "-o", type=Path, required=True, help="the tasks, as JSON Lines")


def ask_segment(options: Namespace) -> None:
    """Queue the ambiguous stretches of a text, the most useful first."""
    if not (options.text or options.gold) or bool(options.gold) != bool(options.accepted):
        raise DuanciError("name some raw text, or give both --gold and --accepted")
    refuse_to_replace(options.output, options.accepted)
    dictionary = Dictionary(options.dictionary)
    texts = [text for file in list_files(options.text) for text in read_texts(file)]
    student = load_scorer(options.student) if options.student else None
    queue, accepted = make_queue(
        texts, read_corpus(options.gold), dictionary, load_scorer(options.model), student
    )
    if options.accepted:
        _write_labels(options.accepted, accepted, pointers=False)
    _write_tasks(options, (segment_tasks.make_task(stretch, dictionary) for stretch in queue))


def ask_cluster(options: Namespace) -> None:
    """Ask for the sense clusters of each word that has several senses."""
    _write_tasks(options, cluster_tasks.make_tasks(_words(options), Dictionary(options.dictionary)))


def ask_examples(options: Namespace) -> None:
    """Ask for sentences that show each cluster of each word."""
    inventory = Inventory(Dictionary(options.dictionary))
    _write_tasks(options, sense_tasks.example_tasks(_words(options), inventory, options.count))


def ask_senses(options: Namespace) -> None:
    """Ask which meaning each ambiguous word of a text has."""
    dictionary = Dictionary(options.dictionary)
    texts = [text for file in list_files(options.text) for text in read_texts(file)]
    segmenter = load(options.model, dictionary=dictionary)
    _write_tasks(options, sense_tasks.choice_tasks(texts, segmenter, Inventory(dictionary)))


def store(options: Namespace) -> None:
    """Check the answers to tasks, and store them as labels. One bad answer stores nothing."""
    answers = read_answers(options.tasks, options.answers)
    if (kind := answers[0].task["task"]) == "segment":
        dictionary = Dictionary(options.dictionary)
        decisions = [segment_tasks.decide(answered, dictionary) for answered in answers]
        _write_labels(options.output, decisions, pointers=not options.with_text)
    elif kind == "cluster":
        _write(options.output, [line for item in answers for line in cluster_tasks.to_lines(item)])
    elif kind in ("examples", "senses"):
        pointers = kind == "senses" and not options.with_text
        lines = [c.line(pointers) for item in answers for c in sense_tasks.to_contexts(item)]
        _write(options.output, lines, contexts.SUFFIX)
    else:
        raise DuanciError(f"{options.tasks}: {kind} is no kind of task; write it with duanci label")


def _words(options: Namespace) -> list[str]:
    return [word for line in read_lines(options.words) for word in line.split()[:1]]


def _write_tasks(options: Namespace, tasks: Iterable[Record]) -> None:
    _write(
        options.output, [json.dumps(t, ensure_ascii=False) for t in islice(tasks, options.limit)]
    )


def _write_labels(path: Path, decisions: list[segment_tasks.Decision], pointers: bool) -> None:
    labels = segment_tasks.to_labels(decisions, "queued")
    _write(path, [format_label(label, pointers) for label in labels], ".labels")


def _write(path: Path, lines: list[str], suffix: str = "") -> None:
    if not path.name.endswith(suffix):
        raise DuanciError(f"{path}: it would be read as plain text; end its name with {suffix}")
    write_new(path, (line + "\n" for line in lines))
    print(f"wrote {len(lines)} lines to {path}")
