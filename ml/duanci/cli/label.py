"""duanci label"""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from duanci.cli import label_tools
from duanci.cli.arguments import (
    Commands,
    add_command,
    add_dictionary,
    add_model,
    add_senses,
    positive,
)
from duanci.dictionary.cedict import Dictionary
from duanci.errors import DuanciError
from duanci.evaluation.corpora import list_texts, read_corpus
from duanci.labelling import cluster_tasks, segment_tasks, sense_tasks
from duanci.labelling.answers import Record, read_answers
from duanci.labelling.files import write_labels
from duanci.labelling.importing import SUFFIXES, decision_lines, to_lines
from duanci.labelling.queueing import make_queue
from duanci.loading import load, load_scorer
from duanci.senses.inventory import Inventory
from duanci.senses.reader import Reader
from duanci.text.word_lists import read_word_list
from duanci.text.writing import refuse_to_replace


def add_commands(commands: Commands) -> None:
    group = commands.add_parser("label")
    steps = group.add_subparsers(required=True, metavar="STEP")

    parser = add_command(steps, "segment", ask_segment)
    parser.add_argument("text", nargs="*", type=Path, help="files or folders of raw text")
    parser.add_argument("--gold", type=Path, action="append", default=[], help="a segmented corpus")
    parser.add_argument("--accepted", type=Path, help="a .labels file for what --gold settles")
    add_model(parser)
    parser.add_argument("--student", help="a second model; where the two differ comes first")
    _add_task_output(parser)

    for name, run in (
        ("cluster", ask_cluster),
        ("translate", ask_translate),
        ("examples", ask_examples),
    ):
        parser = add_command(steps, name, run)
        parser.add_argument("words", type=Path, help="a file with a word on each line")
        add_dictionary(parser)
        _add_task_output(parser)
    parser.add_argument("--count", type=positive, default=4, help="sentences for each cluster")

    parser = add_command(steps, "senses", ask_senses)
    parser.add_argument("text", nargs="+", type=Path, help="files or folders of raw text")
    add_model(parser)
    parser.add_argument(
        "--unsure", action="store_true", help="where --senses is unsure comes first"
    )
    add_senses(parser)
    _add_task_output(parser)

    parser = add_command(steps, "import", store)
    parser.add_argument("tasks", type=Path)
    parser.add_argument("answers", type=Path)
    add_dictionary(parser)
    parser.add_argument("--output", "-o", type=Path, required=True, help="a new file of labels")
    parser.add_argument("--with-text", action="store_true", help="store sentences, not hashes")
    label_tools.add_commands(steps)


def _add_task_output(parser: ArgumentParser) -> None:
    parser.add_argument("--limit", type=positive, default=1000, help="default: %(default)s tasks")
    parser.add_argument("--output", "-o", type=Path, required=True, help="the tasks, as JSON Lines")


def ask_segment(options: Namespace) -> None:
    """Queue the ambiguous stretches of a text, the most useful first."""
    if not (options.text or options.gold) or bool(options.gold) != bool(options.accepted):
        raise DuanciError("name some raw text, or give both --gold and --accepted")
    refuse_to_replace(options.output, options.accepted)
    dictionary = Dictionary(options.dictionary)
    texts = list_texts(options.text)
    student = load_scorer(options.student) if options.student else None
    queue, accepted = make_queue(
        texts, read_corpus(options.gold), dictionary, load_scorer(options.model), student
    )
    if options.accepted:
        write_labels(
            options.accepted, decision_lines(accepted, pointers=False), SUFFIXES["segment"]
        )
    _write_tasks(options, (segment_tasks.make_task(stretch, dictionary) for stretch in queue))


def ask_cluster(options: Namespace) -> None:
    """Ask for the sense clusters of each word that has several senses."""
    _write_tasks(
        options,
        cluster_tasks.make_tasks(read_word_list(options.words), Dictionary(options.dictionary)),
    )


def ask_translate(options: Namespace) -> None:
    """Ask for a Chinese label for each cluster of each word."""
    inventory = Inventory(Dictionary(options.dictionary))
    _write_tasks(options, cluster_tasks.translation_tasks(read_word_list(options.words), inventory))


def ask_examples(options: Namespace) -> None:
    """Ask for sentences that show each cluster of each word."""
    inventory = Inventory(Dictionary(options.dictionary))
    _write_tasks(
        options, sense_tasks.example_tasks(read_word_list(options.words), inventory, options.count)
    )


def ask_senses(options: Namespace) -> None:
    """Ask which meaning each ambiguous word of a text has."""
    refuse_to_replace(options.output)
    dictionary = Dictionary(options.dictionary)
    texts = list_texts(options.text)
    taps: Iterable[sense_tasks.Tap]
    if options.unsure:
        reader = Reader(options.model, dictionary, senses=options.senses)
        taps, inventory = sense_tasks.unsure_words(texts, reader), reader.inventory
    else:
        taps = sense_tasks.sampled_words(texts, load(options.model, dictionary=dictionary))
        inventory = Inventory(dictionary)
    _write_tasks(options, sense_tasks.choice_tasks(taps, inventory))


def store(options: Namespace) -> None:
    """Check the answers to tasks, and store them as labels. One bad answer stores nothing."""
    answers = read_answers(options.tasks, options.answers)
    lines = to_lines(answers, Dictionary(options.dictionary), pointers=not options.with_text)
    write_labels(options.output, lines, SUFFIXES.get(answers[0].task["task"], ""))


def _write_tasks(options: Namespace, tasks: Iterable[Record]) -> None:
    write_labels(
        options.output, [json.dumps(t, ensure_ascii=False) for t in islice(tasks, options.limit)]
    )
