"""Two-stage models. litsea's own binding is the oracle."""

import json
import random

import litsea
import pytest
from conftest import ROOT
from test_litsea import ODD, odd_texts

import duanci
from duanci.evaluation.corpora import read_corpus
from duanci.evaluation.metrics import judge
from duanci.litsea.two_stage import read_any_model
from duanci.litsea.word_features import NAMES

# The test file, the most bytes, the least word F1, and the least tagged F1.
SHIPPED = {
    "ja": ("japanese_gsd_test_pos.txt", 1.2e6, 97.0, None),
    "ko": ("korean_gsd_test_pos_spaced.tsv", 90e3, 99.91, None),
    "en": ("english_ewt_test_pos_spaced.tsv", 130e3, 98.5, None),
    "zh-pos": ("chinese_gsd_test_pos.txt", 8.0e6, 93.0, 84.0),
    "ja-pos": ("japanese_gsd_test_pos.txt", 5.4e6, 97.0, 93.3),
    "ko-pos": ("korean_gsd_test_pos_spaced.tsv", 4.1e6, 99.91, 93.9),
    "en-pos": ("english_ewt_test_pos_spaced.tsv", 3.1e6, 98.5, 91.0),
}
SMALLEST = "litsea-two-stage v1\n[stage1]\n0\n[lexicon]\na\tNOUN:1\n[stage2]\n0\n"


def assert_same_tags(ours, path, texts):
    tokens = litsea.Segmenter.open(ours.language, path).segment_with_pos_batch(texts)
    assert ours.tag_batch(texts) == [[(t.surface, t.pos.name) for t in line] for line in tokens]


@pytest.mark.parametrize(
    ("name", "language", "novel", "f1"),
    [("korean", "ko", "mujeong", 93.95), ("english", "en", "pride_and_prejudice", 90.55)],
)
def test_published_models_give_litseas_tags_and_figures(shared, name, language, novel, f1):
    path, resources = (
        shared / f"data/litsea/models/{name}_pos.model",
        shared / "data/litsea/resources",
    )
    ours, gold = (
        duanci.load(path, language=language),
        read_corpus([resources / "eval" / SHIPPED[language][0]]),
    )
    lines = (resources / f"{novel}.txt").read_text().split("\n")
    assert_same_tags(ours, path, [s.text for s in gold] + lines + odd_texts(0))
    assert judge(ours, gold, set()).figures()["tagged_f1"] == f1


@pytest.mark.parametrize("name", SHIPPED)
def test_a_shipped_model_is_small_and_good_and_runs_in_litsea(shared, name):
    file, most_bytes, word_f1, tagged_f1 = SHIPPED[name]
    ours, path = duanci.load(name), ROOT / f"models/{name}.model"
    gold = read_corpus([shared / "data/litsea/resources/eval" / file])
    figures, texts = judge(ours, gold, set()).figures(), [s.text for s in gold] + odd_texts(0)
    assert path.stat().st_size <= most_bytes
    assert figures["word_f1"] >= word_f1
    assert ours.segment_batch(texts) == litsea.Segmenter.open(name[:2], path).segment_batch(texts)
    if tagged_f1:
        assert figures["tagged_f1"] >= tagged_f1
        assert_same_tags(ours, path, texts)


@pytest.mark.parametrize("language", ["zh", "ja", "ko", "en"])
def test_random_taggers_full_of_ties(tmp_path, language):
    rng, tags, alphabet = random.Random(0), ["ADJ", "NOUN", "VERB"], ODD + "\x01\x02"
    values = [*alphabet, *odd_texts(1, 60, alphabet), *"1234OPANCUW", "SN", "SFSN", "AA"]
    weights = [
        f"{name}:{value}\t{tag}\t{rng.choice([0.1, 0.2, -0.3])}"
        for name in NAMES
        for value in values + [a + b for a in alphabet for b in rng.sample(alphabet, 3)]
        for tag in rng.sample(tags, 2)
    ]
    lexicon = [f"{w}\tVERB:{rng.choice([1, 3, 9])},{rng.choice(['X', 'ADJ'])}:1" for w in ODD[::2]]
    boundary = [f"UW4:{character}\t1" for character in alphabet[::2]]
    lines = ["litsea-two-stage v1", "[params]", "dominance\t0.9", "[stage1]", *boundary, "-0.5"]
    lines += ["[lexicon]", *lexicon, "[stage2]", "3", *tags, *weights]
    (path := tmp_path / "a.model").write_text("\n".join(lines))
    assert_same_tags(duanci.load(path, language=language), path, odd_texts(2, alphabet=alphabet))
    (again := tmp_path / "b.model").write_text(read_any_model(path).text())
    assert_same_tags(duanci.load(path, language=language), again, odd_texts(2, alphabet=alphabet))


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        ("v1", "v2", 1),
        ("[stage1]", "text\n[stage1]", 2),
        ("[stage1]", "[params]\ndominance\t0.5\n[stage1]", 3),
        ("[stage1]", "[params]\nother\t1\n[stage1]", 3),
        ("[stage1]", "[params]\ndominance\t1\ndominance\t1\n[stage1]", 4),
        ("[stage1]\n0", "[stage1]\na\tb\n0", 3),
        ("[lexicon]", "[stage1]", 4),
        ("a\tNOUN:1\n", "", 5),
        ("NOUN:1", "noun:1", 5),
        ("NOUN:1", "NOUN:0", 5),
        ("NOUN:1", "NOUN:4294967296", 5),
        ("NOUN:1", "NOUN:1,NOUN:2", 5),
        ("NOUN:1", "NOUN:1\tb", 5),
        ("NOUN:1", "NOUN:1\na\tX:1", 6),
        ("[stage2]\n0\n", "", 5),
        ("[stage2]\n0\n", "[stage2]\n", 7),
        ("[stage2]\n0", "[stage2]\n1\nTHING", 7),
        ("[stage2]\n0", "[stage2]\n0\n[stage2]", 8),
    ],
)
def test_what_litsea_refuses_we_refuse_by_line(tmp_path, old, new, line):
    (path := tmp_path / "a.model").write_text(SMALLEST.replace(old, new))
    with pytest.raises(litsea.LitseaError):
        litsea.Segmenter.open("zh", path)
    with pytest.raises(duanci.DuanciError, match=rf"a\.model:{line}: "):
        duanci.load(path, language="zh")


def test_a_tagger_with_no_classes_gives_x(tmp_path):
    (path := tmp_path / "a.model").write_text(SMALLEST)
    tokens = duanci.load(path, language="en").tokens("a🐼b")
    assert [(t.text, t.pos, t.utf16_end) for t in tokens] == [
        ("a", "NOUN", 1),
        ("🐼", "X", 3),
        ("b", "X", 4),
    ]


@pytest.mark.parametrize("features", ["fast", "balanced", "full"])
def test_training_learns_a_tag_from_its_context(command, tmp_path, features):
    lines = ["I/PRON\t \tcan/AUX\t \tgo/VERB", "a/DET\t \tcan/NOUN\t./PUNCT"]
    (tmp_path / "gold.tsv").write_text("\n".join(lines * 10))
    (tmp_path / "a.toml").write_text(
        f'kind = "perceptron"\nlanguage = "en"\nlabels = "./gold.tsv"\nfeatures = "{features}"\n'
    )
    command("train", tmp_path / "a.toml", "-o", tmp_path)
    path = tmp_path / "final.model"
    assert_same_tags(duanci.load(path, language="en"), path, ["I can go", "a can.", "Why not?"])
    report = command(
        "evaluate", tmp_path / "gold.tsv", "--model", path, "-l", "en", "--format=jsonl"
    )
    assert json.loads(report)["tagged_f1"] == 100


def test_the_command_writes_tags(command, refusal, tmp_path):
    (path := tmp_path / "a.txt").write_text("I don't know.\n\n")
    assert (
        command("segment", path, "--model=en-pos", "--pos")
        == "I/PRON do/AUX n't/PART know/VERB ./PUNCT\n\n"
    )
    assert "zh-pos, ja-pos, ko-pos, en-pos" in refusal("segment", path, "--model=en", "--pos")
    assert "is for en" in refusal("segment", path, "--model=en", "--language=ja")


def test_conllu_keeps_the_spaces_of_english(tmp_path):
    rows = ["1-2 Don't _", "1 Do AUX", "2 n't PART", "3 go VERB SpaceAfter=No", "4 ! PUNCT"]
    lines = (
        "\t".join([n, word, "_", tag, *"_____", "".join(misc) or "_"])
        for n, word, tag, *misc in map(str.split, rows)
    )
    (path := tmp_path / "a.conllu").write_text("\n".join(lines))
    assert read_corpus([path], language="en")[0].words == ["Do", "n't", " ", "go", "!"]
    assert read_corpus([path], language="ja")[0].tags == ["AUX", "PART", "VERB", "PUNCT"]


@pytest.mark.parametrize("first", ["A title", "I/PRON,go/VERB", '"I/PRON"\t"go/VERB"'])
def test_a_tagged_corpus_with_a_title_or_other_separators_is_refused(tmp_path, first):
    (path := tmp_path / "a.tsv").write_text(f"{first}\nwe/PRON\t \tcan/AUX\t,/PUNCT\n")
    with pytest.raises(duanci.DuanciError, match=r"a\.tsv:1: not tagged words"):
        read_corpus([path])
