"""Rank senses as the app does, from a bundle alone: benchmark_app.py BUNDLE DATA [EVERY_NTH]"""

import sqlite3
import sys
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from statistics import fmean

import numpy as np
from tokenizers import BertWordPieceTokenizer

from duanci import Reader
from duanci.evaluation.contexts import Context, read_contexts
from duanci.evaluation.corpora import index_sentences
from duanci.export.coreml import open_package
from duanci.places import PROJECT

CHARACTERS, TOKENS = 14, 16
LOOK_UP = """
    SELECT c.id, pinyin, embedding, gloss_text FROM entries e
    JOIN sense_clusters c ON c.entry_id = e.id
    JOIN senses s ON s.sense_cluster_id = c.id
    JOIN glosses g ON g.sense_id = s.id
    WHERE (simplified = ?1 OR traditional = ?1) AND NOT is_trivial ORDER BY e.id, c.id, s.id, g.id
"""


class App:
    def __init__(self, bundle: Path) -> None:
        self._database = bundle / "cedict.sqlite"
        self._encode = open_package(bundle / "Models/wsd_encoder.mlpackage")
        self._tokenizer = BertWordPieceTokenizer(str(bundle / "wsd_vocab.txt"), strip_accents=False)

    def input_ids(self, window: str) -> list[int]:
        return [*self._tokenizer.encode(window).ids, *[0] * TOKENS][:TOKENS]

    def first(self, before: str, word: str, after: str) -> tuple[str, list[str]]:
        """The pinyin and the glosses of the best cluster."""
        clusters = defaultdict(list)
        with closing(sqlite3.connect(self._database)) as database:
            for *cluster, gloss in database.execute(LOOK_UP, [word]):
                clusters[tuple(cluster)].append(gloss)
        marked = f"{before}★{word}★{after}"
        start = max(min(len(before) - CHARACTERS // 2, len(marked) - CHARACTERS), 0)
        (context,) = self._encode(np.array([self.input_ids(marked[start : start + CHARACTERS])]))

        def score(blob: bytes | None) -> float:
            if blob is None or len(blob) != 4 + len(context):
                return -np.inf
            scale = np.frombuffer(blob, "<f4", 1)[0]
            return float(np.frombuffer(blob, np.int8, offset=4) @ context * scale / 127)

        best = max(clusters, key=lambda cluster: score(cluster[2]), default=None)
        return (best[1], clusters[best]) if best else ("", [])


def top_1(app: App, reader: Reader, gold: list[Context]) -> tuple[float, float]:
    """The app's share of right answers, and Python's."""
    ours = (reader.lookup(c.text, len(c.before), len(c.before + c.word)).senses[0] for c in gold)
    return (
        fmean(c.is_shown_by(*app.first(c.before, c.word, c.after)) for c in gold),
        fmean(c.is_shown_by(s.pinyin, s.glosses) for c, s in zip(gold, ours, strict=True)),
    )


def main(bundle: Path, data: Path, step: str = "1") -> None:
    app, reader, public = App(bundle), Reader(), index_sentences([data / "zh-raw-test"])
    for path in sorted((PROJECT / "ml/labels/senses/test").iterdir()):
        gold = [*read_contexts(path, public)][:: int(step)]
        print(path.stem, len(gold), "app {:.1%}, Python {:.1%}".format(*top_1(app, reader, gold)))


if __name__ == "__main__":
    if not 3 <= len(sys.argv) <= 4:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), Path(sys.argv[2]), *sys.argv[3:])
