"""Score a sense model on every test set: benchmark_senses.py DATA [MODEL]"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

from duanci import Reader
from duanci.evaluation.contexts import Context, read_contexts
from duanci.evaluation.corpora import index_sentences
from duanci.evaluation.readings import read_readings
from duanci.evaluation.sense_metrics import compare_readings, compare_senses
from duanci.labelling.micls import import_micls
from duanci.loading import SENSE_MODEL
from duanci.places import PROJECT
from duanci.text.reading import read_lines

LABELS = PROJECT / "ml/labels/senses"
MAPPER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def rows(path: Path) -> Iterator[list[str]]:
    return (line.split("\t") for line in read_lines(path))


def semeval(path: Path) -> list[Context]:
    """The contexts whose English sense has a cluster of ours."""
    senses = {(word, sense): ours for word, sense, *ours in rows(LABELS / "semeval-2007.tsv")}
    return [
        Context(*senses[word, sense], *context.split("▁"))
        for _, word, sense, context in rows(path)
        if (word, sense) in senses
    ]


def main(data: Path, model: str = SENSE_MODEL) -> None:
    reader, public = Reader(senses=model), index_sentences([data / "zh-raw-test"])
    sets = {path.stem: [*read_contexts(path, public)] for path in sorted(LABELS.glob("test/*"))}
    research = data / "senses/research-only"
    sets["SemEval-2007"] = semeval(research / "semeval2007-task5-test.tsv")
    sets["MiCLS"] = import_micls(research / "micls/micls-val.tsv.xz", reader.inventory, MAPPER)
    for name, gold in sets.items():
        print(name, json.dumps(compare_senses(gold, reader)))
    readings = [r for r in read_readings(data / "senses/readings/cpp-dev.tsv.xz") if r.is_held_out]
    print("CPP", json.dumps(compare_readings(readings, reader)))
    print("CPP by frequency", json.dumps(compare_readings(readings, Reader(senses="frequency"))))


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:]) if 2 <= len(sys.argv) <= 3 else sys.exit(__doc__)
