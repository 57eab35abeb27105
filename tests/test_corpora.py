import pytest
from conftest import ROOT
from hypothesis import given
from hypothesis import strategies as st

from duanci import DuanciError
from duanci.evaluation.corpora import index_sentences, read_corpus
from duanci.evaluation.labels import format_label, parse_label, parse_words
from duanci.evaluation.metrics import compare
from duanci.evaluation.sentences import Sentence, sentence_hash


def row(number, word, tag="X"):
    return "\t".join([str(number), word, "_", tag, *"______"])


def test_conllu_icwb2_and_plain_text_read_alike(tmp_path):
    rows = [
        "# text = 小明来了",
        row("1-2", "小明来"),
        row(1, "小明", "PROPN"),
        row(2, "来"),
        row(3, "了"),
    ]
    (tmp_path / "a.conllu").write_text("\n".join(rows))
    (tmp_path / "b.utf8").write_text("小明\u3000来  了  \r\n\r\n")
    (tmp_path / "c.txt").write_text("\ufeff小明 来 了")
    sentences = read_corpus([tmp_path])
    assert [sentence.words for sentence in sentences] == [["小明", "来", "了"]] * 3
    assert sentences[0].names == {0}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.conllu", row(1, "来") + "\n2\t了", r"a\.conllu:2: not CoNLL-U"),
        ("a.txt", "\n\n", "has no sentences"),
        ("a.labels", "你好 世界", r"a\.labels:1: not a label"),
        ("a.labels", "news\t@0123456789abcdef 2 1", r"a\.labels:1: points to a public sentence"),
    ],
)
def test_a_bad_corpus_is_named(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(DuanciError, match=message):
        read_corpus([tmp_path / name])


@given(
    st.lists(st.sampled_from(["才能", "[阿贵]", "{他说}", "。", "12"]), min_size=1), st.booleans()
)
def test_a_label_reads_back(items, pointer):
    sentence = parse_words(items, "news")
    line = format_label(sentence, pointer)
    assert parse_label(line, {sentence_hash(sentence.text): sentence.text}, "") == sentence
    assert line.isascii() or not pointer


def test_every_shipped_label_finds_its_sentence(shared):
    public = index_sentences([shared / "data/zh-raw", shared / "data/zh-raw-test"])
    train, dev, test = (
        {
            sentence.text
            for sentence in read_corpus([ROOT / "ml/labels/segmentation" / split], public)
        }
        for split in ("train", "dev", "test")
    )
    assert len(dev) >= 300
    assert not (train & dev or train & test or dev & test)


def test_sentences_are_exact_over_split_or_wrong():
    predicted = [["研究", "生命"], ["研究", "生", "命"], ["研究生", "命"]]
    report = compare([Sentence(["研究", "生命"])] * 3, predicted, {"研究", "生命", "研究生"})
    assert [(m.kind, m.wrong_popups) for m in report.mistakes] == [
        ("over-split", ["生命"]),
        ("wrong", ["研究", "生命"]),
    ]
    figures = report.figures()
    assert (figures["exact"], figures["wrong_popups"]) == (33.33, 500)
    assert (figures["word_f1"], figures["boundary_f1"]) == (46.15, 57.14)
