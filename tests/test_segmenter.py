import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from conftest import ROOT
from hypothesis import given
from hypothesis import strategies as st

import duanci
from duanci.export.checking import sample_sentences

pieces = st.sampled_from(
    [
        "研究生",
        "生命",
        "才能",
        "T恤",
        "\x1f",
        "。",
        "”",
        " ",
        "\n",
        "\r",
        "3.5",
        "a",
        "\u0301",
        "\ud800",
    ]
)
texts = st.lists(pieces | st.text(max_size=3), max_size=12).map("".join)


@pytest.fixture(scope="module", params=["zh", "zh-fast"])
def either(request, cedict):
    return duanci.load(request.param, dictionary=cedict)


def test_the_front_door():
    assert duanci.segment("研究生命的起源") == ["研究", "生命", "的", "起源"]


def test_the_runtime_never_imports_torch():
    code = "import duanci.cli.main, sys; duanci.segment('你好'); sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


@given(texts)
def test_words_join_back_and_the_views_agree(either, text):
    words = either.segment(text)
    assert "".join(words) == text
    assert all(words)
    assert [text[token.start : token.end] for token in either.tokens(text)] == words
    assert either.boundaries(text).tolist() == [token.end for token in either.tokens(text)]


@given(st.lists(texts, max_size=5))
def test_a_batch_equals_its_items(either, batch):
    assert either.segment_batch(batch) == [either.segment(text) for text in batch]


def test_threads_change_nothing(zh):
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(zh.segment, sample_sentences())) == zh.segment_batch(
            sample_sentences()
        )


def test_a_long_text_with_no_full_stop_is_read_to_its_end(either):
    assert either.segment("我们喜欢音乐，" * 6000) == ["我们", "喜欢", "音乐", "，"] * 6000


def test_look_alikes_match_but_stay_as_written(zh):
    assert zh.segment("⼯⼈穿着Ｔ恤") == ["⼯⼈", "穿着", "Ｔ恤"]


def test_user_words_win_in_either_script(cedict):
    segmenter = duanci.load(
        dictionary=cedict, user_words=["哈利·波特", "学生会主", "才 | 能", "new york"]
    )
    assert "哈利・波特" in segmenter.segment("我爱看哈利・波特。")
    assert "學生會主" in segmenter.segment("他是學生會主席")
    assert segmenter.segment("他很有才能")[-2:] == ["才", "能"]
    assert segmenter.segment("去New York玩") == ["去", "New York", "玩"]
    assert "new york" not in segmenter.segment("a new yorker")


def test_a_word_splits_into_its_next_best_parts(zh):
    assert zh.split("他是研究生。", 2, 5) == ["研究", "生"]
    assert zh.split("我喜欢中华人民共和国", 3, 10) == ["中华", "人民", "共和国"]
    assert zh.split("共100元", 1, 4) == ["100"]
    with pytest.raises(IndexError):
        zh.split("你好", 1, 3)


def test_wrong_types_are_refused(zh):
    with pytest.raises(TypeError, match="bytes"):
        zh.segment(b"abc")
    with pytest.raises(TypeError, match="list of texts"):
        zh.segment_batch("你好")


@pytest.mark.parametrize(
    "name", ["model.onnx", "heads.npz", "vocab.txt", "config.json", "manifest.json"]
)
def test_a_truncated_model_is_named(tmp_path, name):
    folder = shutil.copytree(ROOT / "models/zh", tmp_path / "zh")
    (folder / name).write_bytes((folder / name).read_bytes()[:-9])
    with pytest.raises(duanci.DuanciError, match=name):
        duanci.load(folder)


def test_a_missing_or_foreign_model_is_named(tmp_path):
    with pytest.raises(duanci.DuanciError, match="nowhere: not a model"):
        duanci.load("nowhere")
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "gpt2"}))
    with pytest.raises(duanci.DuanciError, match=r"no span_head\.pt"):
        duanci.load(tmp_path)


def test_loading_runs_no_code(published, tmp_path):
    class Trap:
        def __reduce__(self):
            return (tmp_path / "ran").touch, ()

    folder = shutil.copytree(published, tmp_path / "model")
    torch.save({"mlp.0.bias": Trap()}, folder / "span_head.pt")
    with pytest.raises(duanci.DuanciError, match=r"span_head\.pt"):
        duanci.load(folder)
    assert not (tmp_path / "ran").exists()
