"""duanci litsea"""

import sys
from argparse import Namespace
from pathlib import Path

from duanci.cli.arguments import Commands, add_command, add_language, positive
from duanci.evaluation.corpora import read_corpus
from duanci.litsea.examples import Corpus, feature_lines
from duanci.litsea.files import read_collapsed
from duanci.litsea.languages import find_language
from duanci.text.writing import write_new


def add_commands(commands: Commands) -> None:
    group = commands.add_parser("litsea")
    steps = group.add_subparsers(required=True, metavar="STEP")

    parser = add_command(steps, "features", features)
    parser.add_argument("corpus", nargs="+", type=Path, help="spaced words, .tsv or CoNLL-U")
    add_language(parser)
    parser.add_argument("--tag-free", action="store_true")
    parser.add_argument("--output", "-o", type=Path, required=True)

    parser = add_command(steps, "collapse", collapse)
    parser.add_argument("model", type=Path, help="a multi-class or a boundary file")
    parser.add_argument("--keep", type=positive, default=sys.maxsize, help="the largest weights")
    parser.add_argument("--output", "-o", type=Path, required=True)


def features(options: Namespace) -> None:
    """Write litsea's feature file for a segmented corpus."""
    language = find_language(options.language)
    corpus = Corpus(
        [s.words for s in read_corpus(options.corpus, language=language.code)],
        language,
        options.tag_free,
    )
    write_new(options.output, feature_lines(corpus, language))


def collapse(options: Namespace) -> None:
    """Turn a perceptron with the classes B and O into a boundary model, and prune it."""
    write_new(options.output, [read_collapsed(options.model).pruned(options.keep).text()])
