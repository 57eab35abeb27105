"""Import MiCLS (Wang et al., 2024), whose labels are another dictionary's definitions."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from duanci.errors import DuanciError
from duanci.evaluation.contexts import Context
from duanci.labelling.similarity import embed_texts
from duanci.senses.inventory import Inventory
from duanci.senses.ranker import contested
from duanci.text.reading import read_lines

COLUMNS = ("word", "context", "definition", "label")
# A definition is mapped only if one cluster is near it, and clearly the nearest.
LEAST_COSINE, LEAST_LEAD = 0.5, 0.05
_MARKED = re.compile(r"([^★]*?)#([^#★]+)#([^★]*)")


def import_micls(path: Path, inventory: Inventory, model: str) -> list[Context]:
    rows = [
        (definition, parts, clusters)
        for definition, parts in _read(path)
        if (clusters := [c for c in contested(inventory.of_word(parts[1])) if c.label])
    ]
    texts = [text for row in rows for text in (row[0], *(cluster.label for cluster in row[2]))]
    vectors, contexts = embed_texts(model, texts), []
    for definition, parts, clusters in rows:
        cosines = np.array([vectors[cluster.label] @ vectors[definition] for cluster in clusters])
        best, second, *_ = [*np.sort(cosines)[::-1], -1]
        if best >= LEAST_COSINE and best - second >= LEAST_LEAD:
            entry, senses, *_ = clusters[cosines.argmax()]
            contexts.append(Context(entry.traditional, entry.pinyin, senses[0].text, *parts))
    if not contexts:
        raise DuanciError(
            f"{path}: no definition is near one of our clusters; try another --encoder"
        )
    return contexts


def _read(path: Path) -> Iterator[tuple[str, tuple[str, ...]]]:
    """The right definition of each context, with what stands before, in and after its word."""
    header: list[str] = []
    for number, line in enumerate(read_lines(path), 1):
        fields = [field.strip() for field in line.split("\t")]
        if not header:
            names = [field.lower() for field in fields]
            header = names if set(COLUMNS) <= set(names) else []
        elif any(fields):
            row = dict(zip(header, fields, strict=False))
            if not set(COLUMNS) <= row.keys() or row["label"] not in ("0", "1"):
                raise DuanciError(f"{path}:{number}: give each column, and a label of 0 or 1")
            if row["label"] == "1" and (marked := _MARKED.fullmatch(row["context"])):
                yield row["definition"].removeprefix(f"{row['word']}："), marked.groups()
    if not header:
        raise DuanciError(
            f"{path}: no line names the columns {', '.join(COLUMNS)}, with tabs between"
        )
