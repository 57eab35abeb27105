"""duanci evaluate"""

import json
from argparse import Namespace
from pathlib import Path

from duanci.cli.arguments import Commands, add_command, add_language, add_model
from duanci.dictionary.cedict import Dictionary
from duanci.evaluation.corpora import index_sentences, read_corpus
from duanci.evaluation.metrics import Report, compare
from duanci.litsea.languages import find_language
from duanci.loading import load


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "evaluate", run)
    parser.add_argument("gold", nargs="+", type=Path, help="CoNLL-U, spaced words, or .labels")
    add_model(parser)
    add_language(parser)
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
    corpora = {path: read_corpus([path], public) for path in options.gold}
    segmenter = load(options.model, language=options.language, dictionary=dictionary)
    headwords, chinese = (
        dictionary.headwords(),
        find_language(options.language or "zh").code == "zh",
    )
    for path, gold in corpora.items():
        report = compare(gold, segmenter.segment_batch(s.text for s in gold), headwords, chinese)
        if not options.errors:
            report.mistakes.clear()
        print((_as_json if options.format == "jsonl" else _as_text)(path, report))


def _as_json(path: Path, report: Report) -> str:
    errors = [mistake._asdict() for mistake in report.mistakes]
    return json.dumps({"gold": str(path), **report.figures(), "errors": errors}, ensure_ascii=False)


def _as_text(path: Path, report: Report) -> str:
    lines = [str(path), *(f"  {name:<14}{value:>8}" for name, value in report.figures().items())]
    for kind, gold, predicted, popups in report.mistakes:
        lines.append(f"\n  {kind}; wrong pop-ups: {' '.join(popups) or 'none'}")
        lines += [f"    gold  {' '.join(gold)}", f"    model {' '.join(predicted)}"]
    return "\n".join(lines)
