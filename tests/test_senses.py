import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import duanci
from duanci.dictionary.cedict import Dictionary
from duanci.senses.inventory import Inventory


@pytest.fixture(scope="module")
def by_frequency(cedict):
    return duanci.Reader(segmenter="zh-fast", dictionary=cedict)


@pytest.fixture(params=["reader", "by_frequency"])
def either(request):
    return request.getfixturevalue(request.param)


def test_a_tap_finds_the_word_in_its_sentence(either):
    word = either.lookup("下雨了。我们喜欢音乐。", 7)
    assert (word.text, word.start, word.end, word.parts) == ("喜欢", 6, 8, ["喜", "欢"])
    assert word.senses[0].pinyin == "xi3 huan5"
    assert "to like" in word.senses[0].glosses


@given(
    st.lists(
        st.sampled_from([*"他花了很多钱還書。！ 3★\n", "喜欢", "e\u0301", "👍🏽"]), max_size=30
    )
)
def test_every_tap_agrees_with_annotate(reader, pieces):
    text = "".join(pieces)
    for word in reader.annotate(text):
        tapped = reader.lookup(text, word.end - 1)
        assert tapped == word
        assert [s.score for s in tapped.senses] == pytest.approx(
            [s.score for s in word.senses], abs=1e-4
        )


def test_the_sentence_chooses_the_meaning_and_the_reading(reader):
    def first(text, start):
        sense = reader.lookup(text, start, start + 1).senses[0]
        return sense.pinyin, sense.glosses[0]

    text = "★他花五块钱买了一朵花★"  # Neither the stars nor the other use moves the target.
    assert [first(text, 2)[1], first(text, 10)[1]] == ["to spend (money, time)", "flower"]
    assert [first("他還沒把書還給我", start)[0] for start in (1, 5)] == ["hai2", "huan2"]


def test_a_long_text_ranks_like_its_sentences(reader):
    sentence = "他花五块钱买了一朵花。"
    words = reader.annotate((" " * 999 + sentence) * 70)
    firsts = [word.senses[0].glosses[0] for word in words if word.text == "花"]
    assert firsts == ["to spend (money, time)", "flower"] * 70
    assert reader.annotate("花" * 500)[-1].senses[0].score > 0


def test_zh_fast_ranks_by_frequency_alone(by_frequency):
    assert by_frequency.lookup("花钱", 0, 1).senses == by_frequency.lookup("开花", 1, 2).senses


def test_one_meaning_under_two_spellings_is_shown_once(either):
    glosses = [gloss for sense in either.lookup("了解", 0).senses for gloss in sense.glosses]
    assert glosses.count("to understand") == 1


def test_a_sense_with_no_label_is_still_ranked(tmp_path):
    (tmp_path / "cedict.txt").write_text("花 花 [hua1] /flower/to spend (money, time)/a new sense/")
    senses = duanci.Reader(dictionary=tmp_path / "cedict.txt").lookup("一朵花", 2).senses
    assert (senses[0].glosses, len(senses)) == (["flower"], 3)
    assert all(sense.score > 0 for sense in senses)


def test_the_common_reading_comes_before_a_surname_or_a_variant(by_frequency):
    for character, pinyin in [
        ("都", "dou1"),
        ("還", "hai2"),
        ("着", "zhe5"),
        ("过", "guo4"),
        ("年", "nian2"),
    ]:
        senses = by_frequency.lookup(character, 0).senses
        assert senses[0].pinyin[:-1] == pinyin[:-1]
        assert sum(sense.score for sense in senses) == pytest.approx(1)


def test_a_cross_reference_shows_what_it_points_to(either):
    first, *_, last = either.lookup("好玩儿", 0, 3).senses
    assert (first.simplified, last.score) == ("好玩", 0)


def test_an_unknown_selection_gives_its_parts(either):
    word = either.lookup("我们喜欢音乐", 2, 6)
    assert (word.senses, word.parts) == ([], ["喜欢", "音乐"])


@pytest.mark.parametrize("offsets", [(-1,), (2,), (1, 1), (0, 3)])
def test_an_offset_outside_the_text_is_an_error(either, offsets):
    with pytest.raises(IndexError, match="2 characters"):
        either.lookup("你好", *offsets)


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
    assert labelled > 60_000


def test_a_reading_that_is_only_a_variant_competes_but_is_not_the_commonest(reader):
    clusters = [cluster for cluster in reader.clusters("粘") if not cluster.is_trivial]
    assert clusters[0].entry.pinyin == "zhan1"
    assert any(c.entry.pinyin == "nian2" and "sticky" in c.glosses for c in clusters)
    assert reader.clusters("囱")[0].entry.pinyin == "cong1"
