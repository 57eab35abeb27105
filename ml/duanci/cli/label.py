"""duanci label"""

import json
from argparse import Namespace
from pathlib import Path

from duanci.cli.arguments import Commands, add_command, add_dictionary, add_model, positive
from duanci.dictionary.cedict import Dictionary
from duanci.errors import DuanciError
from duanci.evaluation.corpora import list_files, read_corpus, read_texts
from duanci.evaluation.labels import format_label
from duanci.labelling.queueing import make_queue
from duanci.labelling.tasks import Decision, make_task, read_decisions, to_labels
from duanci.loading import load_scorer
from duanci.text.writing import replacing


def add_commands(commands: Commands) -> None:
    group = commands.add_parser("label", help="Write labelling tasks, and import their answers.")
    steps = group.add_subparsers(required=True, metavar="STEP")

    parser = add_command(steps, "segment", ask)
    parser.add_argument("text", nargs="*", type=Path, help="files or folders of raw text")
    parser.add_argument("--gold", type=Path, action="append", default=[], help="a segmented corpus")
    add_model(parser)
    parser.add_argument("--student", help="a second model; where the two differ comes first")
    parser.add_argument("--limit", type=positive, default=1000, help="default: %(default)s tasks")
    parser.add_argument("--output", "-o", type=Path, required=True, help="the tasks, as JSON Lines")
    parser.add_argument("--accepted", type=Path, help="a .labels file for what --gold settles")

    parser = add_command(steps, "import", store)
    parser.add_argument("tasks", type=Path)
    parser.add_argument("answers", type=Path)
    add_dictionary(parser)
    parser.add_argument("--output", "-o", type=Path, required=True, help="a new .labels file")
    parser.add_argument(
        "--with-text", action="store_true", help="store sentences, not their hashes"
    )


def ask(options: Namespace) -> None:
    """Queue the ambiguous stretches of a text, the most useful first."""
    if not (options.text or options.gold) or bool(options.gold) != bool(options.accepted):
        raise DuanciError("name some raw text, or give both --gold and --accepted")
    _refuse_to_replace(options.output, options.accepted)
    dictionary = Dictionary(options.dictionary)
    texts = [text for file in list_files(options.text) for text in read_texts(file)]
    student = load_scorer(options.student) if options.student else None
    queue, accepted = make_queue(
        texts, read_corpus(options.gold), dictionary, load_scorer(options.model), student
    )
    tasks = [make_task(stretch, dictionary) for stretch in queue[: options.limit]]
    if options.accepted:
        _write_labels(options.accepted, accepted, pointers=False)
    _write(options.output, [json.dumps(task, ensure_ascii=False) for task in tasks])


def store(options: Namespace) -> None:
    """Check the answers to tasks, and store them as partial labels."""
    _refuse_to_replace(options.output)
    decisions = read_decisions(options.tasks, options.answers, Dictionary(options.dictionary))
    _write_labels(options.output, decisions, pointers=not options.with_text)


def _refuse_to_replace(*paths: Path | None) -> None:
    for path in paths:
        if path and path.exists():
            raise DuanciError(f"{path}: exists, and may hold work; delete it or give another name")


def _write_labels(path: Path, decisions: list[Decision], pointers: bool) -> None:
    if path.suffix != ".labels":
        raise DuanciError(f"{path}: training would misread it; end its name with .labels")
    _write(path, [format_label(label, pointers) for label in to_labels(decisions, "queued")])


def _write(path: Path, lines: list[str]) -> None:
    with replacing(path) as new:
        new.write_text("".join(line + "\n" for line in lines), "utf-8")
    print(f"wrote {len(lines)} lines to {path}")
