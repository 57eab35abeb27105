"""The steps of duanci label that a model answers: run, automatic and micls."""

import sys
from argparse import Namespace
from pathlib import Path

from duanci.cli.arguments import Commands, add_command, add_dictionary
from duanci.dictionary.cedict import Dictionary
from duanci.errors import DuanciError, require_extra
from duanci.evaluation import contexts
from duanci.labelling.files import check_output, write_labels
from duanci.senses.inventory import Inventory
from duanci.text.reading import read_lines
from duanci.text.word_lists import read_word_list

DEFAULT = "default: %(default)s"


def add_commands(steps: Commands) -> None:
    asking = add_command(steps, "run", ask_anthropic)
    asking.add_argument("tasks", type=Path)
    asking.add_argument("--model", default="claude-sonnet-5-6", help=DEFAULT)
    asking.add_argument("--guide", type=Path, help="a labelling guide to send with each request")
    asking.add_argument("--yes", "-y", action="store_true", help="start without asking")

    automatic = add_command(steps, "automatic", cluster_rare_words)
    automatic.add_argument("words", type=Path, help="a word on each line, the commonest first")
    automatic.add_argument(
        "--encoder", default="sentence-transformers/all-MiniLM-L6-v2", help=DEFAULT
    )

    micls = add_command(steps, "micls", store_micls)
    micls.add_argument("file", type=Path, help="a split of MiCLS")
    micls.add_argument("--encoder", default="BAAI/bge-base-zh-v1.5", help=DEFAULT)

    for parser in (asking, automatic, micls):
        add_dictionary(parser)
        parser.add_argument("--output", "-o", type=Path, required=True)


def ask_anthropic(options: Namespace) -> None:
    """Send tasks to Anthropic's API, and add the valid answers to a file."""
    require_extra("anthropic")
    from duanci.labelling.runner import Job

    job = Job(
        options.tasks, options.output, "\n".join(read_lines(options.guide) if options.guide else ())
    )
    print(job.describe(), flush=True)
    if not job.tasks:
        return
    if not (
        options.yes or (sys.stdin.isatty() and input("Send them? [y/N] ").lower() in ("y", "yes"))
    ):
        raise DuanciError("nothing was sent; add --yes to start")
    if left := job.run(options.model, Dictionary(options.dictionary)):
        raise DuanciError(f"{left} tasks got no valid answer; run again to ask for those")


def cluster_rare_words(options: Namespace) -> None:
    """Cluster and label each word that has no labels, by the likeness of English glosses."""
    require_extra("train")
    check_output(options.output)
    from duanci.labelling.automatic import automatic_clusters

    inventory = Inventory(Dictionary(options.dictionary), automatic=False)
    clusters = automatic_clusters(read_word_list(options.words), inventory, options.encoder)
    write_labels(options.output, [cluster.line() for cluster in clusters])


def store_micls(options: Namespace) -> None:
    """Map MiCLS's definitions to our clusters, and store its contexts as labels."""
    require_extra("train")
    check_output(options.output, contexts.SUFFIX)
    from duanci.labelling.micls import import_micls

    found = import_micls(options.file, Inventory(Dictionary(options.dictionary)), options.encoder)
    write_labels(options.output, [context.line(pointer=False) for context in found])
