import json

import pytest

import duanci
from duanci.dictionary.cedict import Dictionary
from duanci.senses.inventory import Inventory


@pytest.fixture(scope="module", params=["zh", "zh-fast"])
def reader(request, cedict):
    return duanci.Reader(segmenter=request.param, dictionary=cedict)


def test_a_tap_finds_the_word_in_its_sentence(reader):
    word = reader.lookup("下雨了。我们喜欢音乐。", 7)
    assert (word.text, word.start, word.end, word.parts) == ("喜欢", 6, 8, ["喜", "欢"])
    assert word.senses[0].pinyin == "xi3 huan5"
    assert "to like" in word.senses[0].glosses


def test_every_tap_agrees_with_annotate(reader):
    text = "“你好！”她说。 3.5元\n我們喜歡音樂"
    words = reader.annotate(text)
    assert [reader.lookup(text, i) for i in range(len(text))] == [w for w in words for _ in w.text]


def test_the_common_reading_comes_before_a_surname_or_a_variant(reader):
    for character, pinyin in [
        ("都", "dou1"),
        ("還", "hai2"),
        ("着", "zhe5"),
        ("过", "guo4"),
        ("年", "nian2"),
    ]:
        senses = reader.lookup(character, 0).senses
        assert senses[0].pinyin[:-1] == pinyin[:-1]
        assert sum(sense.score for sense in senses) == pytest.approx(1)


def test_a_cross_reference_shows_what_it_points_to(reader):
    first, *_, last = reader.lookup("好玩儿", 0, 3).senses
    assert (first.simplified, last.score) == ("好玩", 0)


def test_an_unknown_selection_gives_its_parts(reader):
    word = reader.lookup("我们喜欢音乐", 2, 6)
    assert (word.senses, word.parts) == ([], ["喜欢", "音乐"])


@pytest.mark.parametrize("offsets", [(-1,), (2,), (1, 1), (0, 3)])
def test_an_offset_outside_the_text_is_an_error(reader, offsets):
    with pytest.raises(IndexError, match="2 characters"):
        reader.lookup("你好", *offsets)


def test_the_lookup_command(command, refusal):
    assert json.loads(command("lookup", "我的电脑", 3, "--format=jsonl"))["senses"][0][
        "glosses"
    ] == ["computer"]
    assert "offset 9" in refusal("lookup", "我的电脑", 9)


def test_labels_carry_over_to_2026_and_lose_no_sense(shared):
    inventory = Inventory(Dictionary(shared / "data/senses/cedict/cedict-2026-06-12.txt.gz"))
    labelled = 0
    for entry in inventory.dictionary:
        clusters = inventory.of_entry(entry)
        assert sorted(sense for cluster in clusters for sense in cluster.senses) == sorted(
            entry.senses
        )
        labelled += sum(bool(cluster.label) for cluster in clusters)
    assert labelled > 7000
