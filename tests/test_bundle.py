"""Read only the bundle, do what the app does, and compare with PyTorch."""

import json
import re
import runpy
import sqlite3

import litsea
import numpy as np
import pytest
import torch
from conftest import ROOT

from duanci.cli.main import main
from duanci.evaluation.contexts import read_contexts
from duanci.evaluation.corpora import read_corpus
from duanci.export.coreml import open_package
from duanci.senses.loading import load_ranker
from duanci.text.writing import sha256
from duanci.training.checkpoints import load_network

WINDOW, LONGEST = 30, 19
HAN_RUN = re.compile(r"[\u3400-\u9fff]+")
LOOK_UP = """
    SELECT pinyin, is_classifier, gloss_text FROM entries e
    JOIN sense_clusters c ON c.entry_id = e.id
    JOIN senses s ON s.sense_cluster_id = c.id
    JOIN glosses g ON g.sense_id = s.id
    WHERE simplified = ?1 OR traditional = ?1 ORDER BY e.id, c.id, s.id, g.id
"""


class App:
    def __init__(self, tokens, headwords, encode, score):
        self.ids = {token: i for i, token in enumerate(tokens)}
        self.headwords, self.encode, self.score = headwords, encode, score

    def input_ids(self, text):
        return [101, *(self.ids.get(c, 100) for c in text), 102] + [0] * (WINDOW - len(text))

    def segment(self, sentence):
        """Tap each run of Han characters in turn."""
        words, states = [], {}
        for run in HAN_RUN.finditer(sentence):
            if len(run[0]) > WINDOW:
                words += run[0]
                continue
            left = max(min(run.start() - (WINDOW - len(run[0])) // 2, len(sentence) - WINDOW), 0)
            if left not in states:
                states[left] = self.encode(
                    np.array([self.input_ids(sentence[left : left + WINDOW])])
                )[0]
            words += self.decode(run[0], states[left][run.start() - left + 1 :])
        return words

    def decode(self, run, states):
        best = {0: (0, [])}
        for start in range(len(run)):
            for end in range(start + 1, min(start + LONGEST, len(run)) + 1):
                if end == start + 1 or run[start:end] in self.headwords:
                    total = best[start][0] + self.score(states[start], states[end - 1], end - start)
                    if end not in best or total > best[end][0]:
                        best[end] = total, [*best[start][1], run[start:end]]
        return best[len(run)][1]


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bundle")
    assert main(["bundle", "--output", str(folder)]) == 0
    return folder


@pytest.fixture(scope="module")
def database(bundle):
    connection = sqlite3.connect(f"file:{bundle}/cedict.sqlite?mode=ro", uri=True)
    yield connection
    connection.close()


@pytest.fixture(scope="module")
def app(bundle, database):
    values = np.fromfile(bundle / "span_head_weights.bin", "<f4")
    assert len(values) == 149_185
    width, w1, b1, w2, b2 = np.split(values, np.cumsum([19 * 64, 256 * 576, 256, 256]))

    def score(first, last, length):
        features = np.concatenate([first, last, width.reshape(19, 64)[length - 1]])
        return w2 @ np.maximum(w1.reshape(256, 576) @ features + b1, 0) + b2[0]

    tokens = (bundle / "cws_vocab.txt").read_bytes().decode().split("\n")
    headwords = {word for (word,) in database.execute("SELECT DISTINCT simplified FROM entries")}
    return App(
        tokens, headwords, open_package(bundle / "Models/span_scorer_encoder.mlpackage"), score
    )


@torch.no_grad()
def test_the_app_gets_the_words_of_pytorch(app, cedict):
    network = load_network(ROOT / "models/zh")

    def score(first, last, length):
        return network.span_head(
            torch.stack([first, last]), *torch.tensor([[0], [1], [length]])
        ).item()

    pytorch = App(network.vocabulary.tokens, cedict.headwords(), network.encode, score)
    texts = [s.text for s in read_corpus([ROOT / "ml/labels/segmentation/test/written.labels"])]
    texts = [text for text in texts if not re.search(r"[\w\s]", HAN_RUN.sub("", text))]
    traditional = [text for text in texts if set(text) & cedict.simplifications.keys()][:100]
    sample = (traditional + [text for text in texts if text not in traditional])[:200]
    assert len(sample) == 200
    assert 50 <= len(traditional) <= 100
    assert sum(app.segment(text) == pytorch.segment(text) for text in sample) >= 198


def test_the_test_vectors_are_what_the_app_does(app, bundle):
    for vector in json.loads((bundle / "span_test_vectors.json").read_text())[::4]:
        assert app.input_ids(vector["text"]) == vector["ids"]
        assert app.segment(vector["text"]) == [
            word for word in vector["words"] if HAN_RUN.match(word)
        ]


def test_the_app_ranks_senses_as_python_does(bundle, reader):
    script = runpy.run_path(str(ROOT / "ml/scripts/benchmark_app.py"))
    app = script["App"](bundle)
    gold = [*read_contexts(ROOT / "ml/labels/senses/test/written-1.senses", {})][::30]
    theirs, ours = script["top_1"](app, reader, gold)
    assert theirs >= ours - 0.07  # Four contexts of 60; the script measures all of them.
    for vector in json.loads((bundle / "wsd_test_vectors.json").read_text()):
        assert app.input_ids(vector["text"]) == vector["ids"]


def test_a_long_word_that_lost_its_closing_star_is_still_pooled(bundle):
    tokens = (bundle / "wsd_vocab.txt").read_bytes().decode().split("\n")
    text = "他们总是这样说★八九不离十的"
    run = open_package(bundle / "Models/wsd_encoder.mlpackage")
    (embedding,) = run(np.array([[101, *map(tokens.index, text), 102]]))
    (wanted,) = load_ranker("zh-senses").encoder.embed(text.replace("★", ""), np.array([[7, 13]]))
    assert embedding.shape == (512,)
    assert np.linalg.norm(embedding) == pytest.approx(1, abs=0.01)
    assert embedding[:256] @ wanted / np.linalg.norm(embedding[:256]) > 0.98


def test_a_word_has_a_vector_for_every_meaning_or_for_none(database):
    query = """
        SELECT COUNT(embedding), COUNT(*) FROM entries e JOIN sense_clusters c ON c.entry_id = e.id
        WHERE NOT is_trivial GROUP BY simplified HAVING COUNT(*) > 1
    """
    counts = database.execute(query).fetchall()
    assert all(vectors in (0, meanings) for vectors, meanings in counts)
    assert sum(vectors > 0 for vectors, _ in counts) > 15_000


def test_the_manifest_lists_every_file_and_the_parts_are_small(bundle):
    listed = json.loads((bundle / "manifest.json").read_text())["files"]
    files = [
        path for path in bundle.rglob("*") if path.is_file() and path != bundle / "manifest.json"
    ]
    assert listed == {
        str(f.relative_to(bundle)): {"sha256": sha256(f), "bytes": f.stat().st_size} for f in files
    }
    assert {"Licenses/NOTICE.txt", "Licenses/span-model-card.md"} <= listed.keys()
    for part, most in (("span_scorer_encoder", 8e6), ("wsd_encoder", 30e6), ("cedict", 80e6)):
        assert 0 < sum(facts["bytes"] for name, facts in listed.items() if part in name) <= most


def test_the_database_answers_the_apps_query(database, cedict):
    rows = database.execute(LOOK_UP, ["電腦"]).fetchall()
    assert rows == database.execute(LOOK_UP, ["电脑"]).fetchall()
    assert rows == [("dian4 nao3", 0, "computer"), ("dian4 nao3", 1, "臺|台[tai2]")]
    assert database.execute(LOOK_UP, ["白"]).fetchone() == ("bai2", 0, "white")  # not the surname
    assert database.execute("PRAGMA journal_mode").fetchone() != ("wal",)
    glosses = sum(len(sense.glosses) for entry in cedict for sense in entry.senses)
    assert database.execute("SELECT COUNT(*) FROM glosses").fetchone() == (glosses,)


def test_a_lite_bundle_has_the_fallback_and_no_core_ml(command, small_dictionary, tmp_path):
    command("bundle", "--lite", "--dictionary", small_dictionary, "-o", tmp_path)
    assert {path.name for path in tmp_path.iterdir()} == {
        "chinese_fallback.model",
        "fallback_test_vectors.json",
        "cedict.sqlite",
        "Licenses",
        "manifest.json",
    }


def test_litsea_gives_the_fallbacks_test_vectors(bundle):
    segmenter = litsea.Segmenter.open("zh", bundle / "chinese_fallback.model")
    for vector in json.loads((bundle / "fallback_test_vectors.json").read_text()):
        assert segmenter.segment(vector["text"]) == vector["bare_words"]
