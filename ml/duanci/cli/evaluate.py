"""duanci evaluate"""

import json
from argparse import Namespace
from functools import cache
from pathlib import Path

from duanci.cli.arguments import (
    Commands,
    add_command,
    add_language,
    add_lattice,
    add_model,
    add_senses,
)
from duanci.dictionary.cedict import Dictionary
from duanci.evaluation import contexts
from duanci.evaluation.corpora import index_sentences, list_files, read_corpus
from duanci.evaluation.metrics import Mistake, judge
from duanci.evaluation.sense_metrics import compare_senses
from duanci.loading import load
from duanci.senses.reader import Reader, default_senses


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "evaluate", run)
    parser.add_argument(
        "gold", nargs="+", type=Path, help="CoNLL-U, spaced words, .labels or .senses"
    )
    add_model(parser)
    add_senses(parser)
    add_language(parser)
    add_lattice(parser)
    parser.add_argument(
        "--raw", type=Path, action="append", default=[], help="the text that labels point to"
    )
    parser.add_argument(
        "--errors", action="store_true", help="list each sentence that is not exact"
    )
    parser.add_argument("--format", choices=("text", "jsonl"), default="text")


def run(options: Namespace) -> None:
    """Score a model on each gold file or folder."""
    public, dictionary = index_sentences(options.raw), Dictionary(options.dictionary)
    segmenter = load(
        options.model, language=options.language, lattice=options.lattice, dictionary=dictionary
    )
    headwords = dictionary.headwords()
    show = _as_json if options.format == "jsonl" else _as_text
    reader = cache(
        lambda: Reader(
            segmenter, dictionary, senses=options.senses or default_senses(options.model)
        )
    )
    for path in options.gold:
        files = list_files([path])
        if sense_files := [file for file in files if contexts.SUFFIX in file.suffixes]:
            labels = [
                label for file in sense_files for label in contexts.read_contexts(file, public)
            ]
            print(show(path, compare_senses(labels, reader()), []))
        corpora = [file for file in files if file not in sense_files]
        if gold := read_corpus(corpora, public, language=segmenter.language):
            report = judge(segmenter, gold, headwords)
            print(show(path, report.figures(), report.mistakes if options.errors else []))


def _as_json(path: Path, figures: dict[str, float], mistakes: list[Mistake]) -> str:
    errors = [mistake._asdict() for mistake in mistakes]
    return json.dumps({"gold": str(path), **figures, "errors": errors}, ensure_ascii=False)


def _as_text(path: Path, figures: dict[str, float], mistakes: list[Mistake]) -> str:
    lines = [str(path), *(f"  {name:<14}{value:>8}" for name, value in figures.items())]
    for kind, gold, predicted, popups in mistakes:
        lines.append(f"\n  {kind}; wrong pop-ups: {' '.join(popups) or 'none'}")
        lines += [f"    gold  {' '.join(gold)}", f"    model {' '.join(predicted)}"]
    return "\n".join(lines)
