"""litsea's own binding is the oracle."""

import json
import random

import litsea
import pytest
from conftest import GOLD, ROOT, serving
from hypothesis import given
from hypothesis import strategies as st

import duanci
from duanci.litsea.examples import Corpus, feature_lines
from duanci.litsea.files import BoundaryModel, read_model
from duanci.litsea.languages import find_language

PUBLISHED = [
    ("chinese", "zh", "chinese_gsd_test.txt", "rulin_waishi", 90.69),
    ("japanese", "ja", "japanese_gsd_test.txt", "wagahaiwa_nekodearu", 96.70),
    ("RWCP", "ja", "japanese_gsd_test.txt", "bocchan", None),
    ("JEITA_Genpaku_ChaSen_IPAdic", "ja", "japanese_gsd_test.txt", "bocchan", None),
    ("korean", "ko", "korean_gsd_test.tsv", "mujeong", 99.91),
    ("english", "en", "english_ewt_test.tsv", "pride_and_prejudice", 98.31),
]
ODD = "的中一々あアーｱ가각은ㄱㄅ⺀㐀BE1a'’ \u3000。！-:🐼\0\x1e\x1f"
CORPUS = [*GOLD, "B1 E 2 은 가각 あ アー 一 Don 't ㄅ"]


def odd_texts(seed, count=300, alphabet=ODD + "\t\n\r"):
    rng = random.Random(seed)
    return ["".join(rng.choices(alphabet, k=rng.randrange(12))) for _ in range(count)]


def assert_same_tokens(path, language, texts):
    ours, expected = (
        duanci.load(path, language=language),
        litsea.Segmenter.open(language, path).segment_batch(texts),
    )
    assert ours.segment_batch(texts) == expected
    assert [ours.segment(text) for text in texts] == expected


@pytest.mark.parametrize(("name", "language", "gold", "novel", "f1"), PUBLISHED)
def test_published_models_give_litseas_tokens_and_figures(
    shared, command, name, language, gold, novel, f1
):
    model, resources = shared / f"data/litsea/models/{name}.model", shared / "data/litsea/resources"
    sentences = (resources / "eval" / gold).read_text().replace("\t" if "tsv" in gold else " ", "")
    assert_same_tokens(
        model,
        language,
        sentences.split("\n") + (resources / f"{novel}.txt").read_text().split("\n"),
    )
    assert_same_tokens(model, language, odd_texts(0))
    if f1:
        report = command(
            "evaluate",
            resources / "eval" / gold,
            "--model",
            model,
            "-l",
            language,
            "--format=jsonl",
        )
        assert json.loads(report)["word_f1"] == f1


def test_litsea_runs_our_shipped_file():
    assert (ROOT / "models/zh-fast.model").stat().st_size <= 2e6
    assert_same_tokens(
        ROOT / "models/zh-fast.model", "zh", [*odd_texts(0), "".join(GOLD).replace(" ", "")]
    )


@pytest.mark.parametrize("language", ["zh", "ja", "ko", "en"])
@pytest.mark.parametrize("seed", range(5))
def test_rounding_decides_ties_as_in_litsea(tmp_path, language, seed):
    rng, texts, table = random.Random(seed), odd_texts(seed, alphabet=ODD), find_language(language)
    rows = feature_lines(
        Corpus([[text[:3], text[3:]] for text in texts if len(text) > 3], table, False), table
    )
    keys = sorted({key for row in rows for key in row[:-1].split("\t")[1:]})
    lines = [
        f"{key}\t{rng.choice([0.1, 0.2, -0.3, -0.1, 0.3, -0.2])}"
        for key in rng.sample(keys, len(keys) // 3)
    ]
    lines.insert(len(lines) - 2 * seed, "0.0")
    (tmp_path / "a.model").write_text("\n".join(lines))
    assert_same_tokens(tmp_path / "a.model", language, texts)


@pytest.mark.parametrize(
    ("content", "line"),
    [
        (b"", 1),
        (b"a\t1\n\n0\n", 2),
        (b"a\t1\na\t2\n0\n", 2),
        (b"a\t1\n", 1),
        (b"a\t1\n0\n1\n", 3),
        (b"a\tnan\n0\n", 1),
        (b"a\t1e999\n0\n", 1),
        (b"a\t1_0\n0\n", 1),
        (b"a\t 1\n0\n", 1),
        (b"a\t1\n0\r", 2),
        (b"0.5\n\t1\n", 2),
        (b"a\t1\n\xff\t1\n0\n", 2),
        (b"2\nB\nO\n", 1),
        (b"2\nB\nO\na\tC\t1\n", 4),
        (b"litsea-two-stage v9\n", 1),
    ],
)
def test_what_litsea_refuses_we_refuse_by_line(tmp_path, content, line):
    (tmp_path / "a.model").write_bytes(content)
    with pytest.raises(litsea.LitseaError):
        litsea.Segmenter.open("zh", tmp_path / "a.model")
    with pytest.raises(duanci.DuanciError, match=rf"a\.model:{line}: "):
        duanci.load(tmp_path / "a.model", language="zh")


def test_a_file_needs_its_language():
    with pytest.raises(duanci.DuanciError, match="zh, ja, ko, en"):
        duanci.load(ROOT / "models/zh-fast.model")


@given(st.dictionaries(st.text("ab :").map("UW1:".__add__), st.floats(-1e30, 1e30).filter(bool)))
def test_written_weights_read_back(tmp_path_factory, weights):
    path = tmp_path_factory.getbasetemp() / "written.model"
    path.write_text(BoundaryModel(weights).text())
    assert read_model(path).weights == weights
    assert litsea.Segmenter.open("en", path).segment("a") == ["a"]


@pytest.mark.parametrize("language", ["zh", "ja", "ko", "en"])
@pytest.mark.parametrize("tsv", [False, True])
def test_features_and_training_are_litseas(command, tmp_path, language, tsv):
    corpus = tmp_path / ("corpus.tsv" if tsv else "corpus.txt")
    corpus.write_text("\n".join(CORPUS).replace(" ", "\t \t" if tsv else " "))
    litsea.Extractor(language).extract(corpus, tmp_path / "theirs", tsv=tsv, tag_free=tsv)
    command(
        "litsea",
        "features",
        corpus,
        "-l",
        language,
        "-o",
        tmp_path / "a.features",
        *["--tag-free"] * tsv,
    )
    rows = (tmp_path / "theirs").read_text().splitlines(keepends=True)
    assert (tmp_path / "a.features").read_text() == "".join(rows)

    (tmp_path / "classes").write_text("".join("BO"[r[0] == "-"] + r[r.index("\t") :] for r in rows))
    litsea.PerceptronTrainer(3, tmp_path / "classes").train(tmp_path / "theirs.txt")
    command("litsea", "collapse", tmp_path / "theirs.txt", "-o", tmp_path / "theirs.model")
    expected = pytest.approx(read_model(tmp_path / "theirs.model").weights)
    for name in (corpus.name, "a.features"):
        keys = f'language="{language}"\nlabels="./{name}"\nepochs=3\ntag_free={json.dumps(tsv)}'
        (tmp_path / "a.toml").write_text('kind="perceptron"\n' + keys)
        command("train", tmp_path / "a.toml", "-o", run := tmp_path / f"{name}.run")
        assert read_model(run / "final.model").weights == expected
        assert read_model(run / "perceptron.txt").collapsed().weights == expected
    litsea.PerceptronTrainer(1, tmp_path / "classes").load_model(str(run / "perceptron.txt"))
    assert_same_tokens(run / "final.model", language, odd_texts(1))


def train(command, folder, name, keys):
    (folder / "a.toml").write_text('kind="perceptron"\nlanguage="zh"\n' + keys)
    return command("train", folder / "a.toml", "-o", folder / name).strip()


def test_a_sweep_keeps_the_best_model_that_fits(command, tmp_path):
    (tmp_path / "gold.txt").write_text("\n".join(GOLD))
    (tmp_path / "dev.txt").write_text("研究 生命 的 起源")
    keys = 'labels="./gold.txt"\ndev="./dev.txt"\nepochs=[1,9]\nkeep=[2,60,9999]\npruned_epochs=9\n'
    model = train(command, tmp_path, "run", keys + "whole_numbers=true\nstep=20\nmost_bytes=1000")
    trials = [json.loads(line) for line in (tmp_path / "run/sweep.jsonl").read_text().splitlines()]
    assert [trial["epochs"] for trial in trials] == [1, 1, 1, 9, 9, 9]
    best = max((t for t in trials if t["bytes"] <= 1000), key=lambda t: t["dev"][0]["word_f1"])
    assert len(read_model(tmp_path / model).weights) == best["weights"] > 2
    assert (tmp_path / "run/sweep.png").read_bytes().startswith(b"\x89PNG")


def test_learning_over_the_lattice_tells_a_word_from_its_parts(command, small_dictionary, tmp_path):
    (tmp_path / "gold.txt").write_text("\n".join(GOLD))
    path = train(
        command,
        tmp_path,
        "run",
        'labels="./gold.txt"\nlattice=true\ntag_free=true\nmargin=60\nepochs=60',
    )
    segmenter = duanci.load(tmp_path / path, lattice=True, dictionary=small_dictionary)
    assert [" ".join(segmenter.segment(line.replace(" ", ""))) for line in GOLD] == GOLD


def test_distilling_teaches_both_scripts_and_going_on_keeps_it(command, tmp_path):
    (tmp_path / "raw.txt").write_text("我们喜欢音乐。")
    (tmp_path / "gold.txt").write_text("\n".join(GOLD))
    first = train(command, tmp_path, "a", 'teacher="zh"\nmargin=50\ndistil={"./raw.txt"=99}')
    second = train(command, tmp_path, "b", f'base="{first}"\nlabels="./gold.txt"')
    assert duanci.load(first, language="zh").segment("我們喜歡音樂。") == [
        "我們",
        "喜歡",
        "音樂",
        "。",
    ]
    assert read_model(tmp_path / second).weights["BW2:喜歡"] < 0


@pytest.mark.parametrize("corpus", ["", "字\n"])
def test_an_empty_corpus_is_an_error(refusal, tmp_path, corpus):
    (tmp_path / "gold.txt").write_text(corpus)
    (tmp_path / "a.toml").write_text('kind="perceptron"\nlanguage="zh"\nlabels="./gold.txt"')
    assert "sentences" in refusal("train", tmp_path / "a.toml", "-o", tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_a_release_downloads_by_tag_or_url(command, refusal):
    files = {"/mosuka/litsea/raw/v1.0/models/english.model": b"UW4:b\t2\n-1\n", "/page": b"<html>"}
    with serving(files) as url:
        by_tag = command("download", "litsea:english@v1.0", "--url", url)
        assert command("download", url + next(iter(files))) == by_tag
        assert f"{url}/page:1" in refusal("download", f"{url}/page")
    assert duanci.load(by_tag.split()[-1], language="en").segment("aab") == ["aa", "b"]
