import json
import shutil

import pytest
from conftest import ROOT
from hypothesis import given
from hypothesis import strategies as st

import duanci
from duanci.evaluation.corpora import read_corpus
from duanci.evaluation.metrics import judge
from duanci.export.checking import sample_sentences
from duanci.text.thai import spell
from duanci.text.tokens import cut

TEXT = st.text("กขมรยเแไะัาำิี่้์ๆ๑ a1.中🐼\u200d\n\r\ud800", max_size=30)
GOLD = ["แมว|กิน|ปลา", "ฉัน|กิน|ข้าว| |แมว|นอน", "ปลา|ว่าย|น้ำ"]


@pytest.fixture(scope="module")
def th():
    return duanci.load("th")


def test_a_cluster_has_no_cut_inside():
    text = "เด็กนั้นรักษ์น้ำ 12.5 ok"
    ends = [*spell(text).may_cut.nonzero()[0][1:], len(text)]
    assert cut(text, ends) == ["เด็", "ก", "นั้น", "รักษ์", "น้ำ", " ", "12.5", " ", "ok"]


@given(st.lists(TEXT, max_size=4))
def test_any_text_joins_back_and_is_cut_alike_in_any_company(th, texts):
    words = th.segment_batch(texts)
    assert ["".join(line) for line in words] == texts
    assert words == [th.segment(text) for text in texts]
    assert all(spell(text).may_cut[th.boundaries(text)[:-1]].all() for text in texts)


def test_a_long_line_is_cut_like_its_parts(th):
    line = " ".join(sample_sentences("th")) + " " * 40
    assert th.segment(line * 5)[-200:] == th.segment(line)[-200:]


@pytest.mark.parametrize(
    ("file", "f1"), [("th_tud-ud-test.conllu", 90), ("wisesight-1000.txt", 82.1)]
)
def test_accuracy_does_not_fall(th, shared, file, f1):
    gold = read_corpus([shared / "data/th" / file], language="th")
    assert judge(th, gold, set()).figures()["word_f1"] >= f1
    assert sum(path.stat().st_size for path in (ROOT / "models/th").iterdir()) < 1e6


def test_a_teacher_teaches_a_cnn_which_exports(command, published_senses, tmp_path):
    (tmp_path / "gold.txt").write_text("\n".join(GOLD))
    (tmp_path / "raw.txt").write_text("แมวว่ายน้ำ\nฉันนอน")
    shutil.copytree(published_senses, tmp_path / "bert")
    shared = 'language = "th"\nlabels = "./gold.txt"\n'
    (tmp_path / "teacher.toml").write_text(f'{shared}kind = "tagger"\nbase = "{tmp_path}/bert"\n')
    (tmp_path / "cnn.toml").write_text(
        f'{shared}kind = "cnn"\nteacher = "{tmp_path}/teacher"\nsyllables = false\nchannels = 16\n'
        'epochs = 40\nlabel_repeats = 9\nhead_rate = 0.02\ndistil = { "./raw.txt" = 100 }\n'
    )
    for name in ("teacher", "cnn"):
        command("train", tmp_path / f"{name}.toml", "-o", tmp_path / name)
    command("export", "onnx", "--model", tmp_path / "cnn", "-o", tmp_path / "int8")
    report = command(
        "evaluate", tmp_path / "gold.txt", "--model", tmp_path / "int8", "--format=jsonl"
    )
    assert json.loads(report)["word_f1"] == 100


def test_a_bundle_takes_other_models_by_name(command, small_dictionary, tmp_path, th):
    options = ["--lite", "--dictionary", small_dictionary, "--add=th", "--add=en-pos"]
    command("bundle", *options, "-o", tmp_path)
    assert (
        json.loads((tmp_path / "manifest.json").read_text())["cnn"]["check"]["same_words"] >= 0.95
    )
    assert (tmp_path / "Models/thai_cnn.mlpackage").is_dir()
    first = json.loads((tmp_path / "th_test_vectors.json").read_text())[0]
    assert first["words"] == th.segment(first["text"])
    first = json.loads((tmp_path / "en-pos_test_vectors.json").read_text())[0]
    tokens = duanci.load(tmp_path / "en-pos.model", language="en").tokens(first["text"])
    assert [token.pos for token in tokens] == first["pos"]


def test_a_space_at_the_end_of_a_line_is_no_part_of_a_word(tmp_path):
    (path := tmp_path / "gold.txt").write_text("แมว| |กิน \r\n\r\n")
    assert [s.words for s in read_corpus([path], language="th")] == [["แมว", " ", "กิน"]]
