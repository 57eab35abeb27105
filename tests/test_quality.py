"""The shipped model's accuracy, and our metrics against the reference script."""

import json
import runpy

import pytest
from conftest import ROOT

import duanci
from duanci.evaluation.contexts import read_contexts
from duanci.evaluation.corpora import index_sentences, read_corpus
from duanci.evaluation.metrics import compare, longest_match
from duanci.evaluation.sense_metrics import compare_senses

FIVE_TEST_SETS = [
    "zh/zh_gsdsimp-ud-test.conllu",
    "zh/zh_gsd-ud-test.conllu",
    "zh/zh_hk-ud-test.conllu",
    "research-only/msr_test_gold.utf8",
    "research-only/as_testing_gold.utf8",
]
JIEBA_WRONG_POPUPS, LITSEA_WRONG_POPUPS = 9.8, 63.8


@pytest.fixture(scope="module")
def headwords(cedict):
    return cedict.headwords()


def figures(segmenter, gold, headwords):
    return compare(gold, segmenter.segment_batch(s.text for s in gold), headwords).figures()


@pytest.mark.parametrize(
    ("model", "limit"),
    [
        ("zh", JIEBA_WRONG_POPUPS),
        ("zh-fast", JIEBA_WRONG_POPUPS),
        (ROOT / "models/zh-fast.model", LITSEA_WRONG_POPUPS / 2),
    ],
    ids=["zh", "zh-fast", "bare"],
)
def test_wrong_popups_on_the_five_test_sets(headwords, shared, model, limit):
    segmenter = duanci.load(model, language="zh")
    corpora = [read_corpus([shared / "data" / name]) for name in FIVE_TEST_SETS]
    assert sum(figures(segmenter, gold, headwords)["wrong_popups"] for gold in corpora) / 5 < limit


def test_more_exact_sentences_than_longest_match(zh, headwords, shared):
    public = index_sentences([shared / "data/zh-raw-test"])
    gold = read_corpus([ROOT / "ml/labels/segmentation/test"], public)
    baseline = compare(gold, [longest_match(s.text, headwords) for s in gold], headwords).figures()
    assert len(gold) >= 600
    assert baseline["names"] >= 100
    assert figures(zh, gold, headwords)["exact"] > baseline["exact"]


def test_the_reported_cases(zh, shared):
    misses = []
    for case in map(json.loads, (shared / "cases/text.jsonl").read_bytes().splitlines()):
        words = zh.segment(case["text"])
        assert "".join(words) == case["text"]
        cut_up = any(word not in words for word in case.get("whole", []))
        if cut_up or any(part in word for part in case.get("apart", []) for word in words):
            misses.append((case["kind"], words[:40]))
    assert len(misses) <= 3, misses
    assert all(kind in ("ambiguity", "name") for kind, _ in misses), misses


def test_the_reported_readings(reader, shared):
    cases = map(json.loads, (shared / "cases/text.jsonl").read_bytes().splitlines())
    readings = [(case["text"], *item) for case in cases for item in case.get("reading", {}).items()]
    assert readings
    for text, word, pinyin in readings:
        assert reader.lookup(text, text.index(word)).senses[0].pinyin == pinyin, text


def test_senses_in_written_and_in_real_text(reader, shared):
    public = index_sentences([shared / "data/zh-raw-test"])
    written, sampled = (
        compare_senses(
            [*read_contexts(ROOT / f"ml/labels/senses/test/{name}.senses", public)],
            reader,
        )
        for name in ("written-1", "sampled")
    )
    assert written["top_1"] >= 89
    assert written["top_3"] >= 99
    assert 100 - sampled["top_1"] <= (100 - sampled["commonest"]) / 2


def test_our_metrics_are_the_reference_ones(headwords, shared):
    reference = runpy.run_path(str(shared / "score_segmentation.py"))
    gold = read_corpus([shared / "data/zh/zh_gsd-ud-dev.conllu"])
    predicted = [longest_match(s.text, headwords) for s in gold]
    ours = compare(gold, predicted, headwords).figures()
    theirs = reference["score"]([s.words for s in gold], predicted, headwords)
    assert (ours["word_f1"], ours["wrong_popups"]) == pytest.approx(theirs, abs=0.006)
