import json
import socket
import subprocess
import sys

import pytest
import torch
from conftest import GOLD, ROOT

import duanci
from duanci.dictionary.cedict import Dictionary
from duanci.evaluation.sentences import Sentence
from duanci.export.checking import sample_sentences
from duanci.training import trainer
from duanci.training.checkpoints import load_network
from duanci.training.material import gather
from duanci.training.recipe import read_recipe
from duanci.training.retagging import read_rules, retag
from duanci.training.variants import make_variants

TEXTS = [line.replace(" ", "") for line in GOLD]


@pytest.fixture
def recipe(tmp_path, encoder, small_dictionary):
    (tmp_path / "gold.txt").write_text("\n".join(GOLD))

    def write(name="recipe", distil="", **changes):
        values = {
            "base": str(encoder),
            "dictionary": str(small_dictionary),
            "labels": ["./gold.txt"],
            "epochs": 40,
            "encoder_rate": 3e-3,
            "head_rate": 3e-3,
        }
        lines = [f"{key} = {json.dumps(value)}" for key, value in (values | changes).items()]
        (tmp_path / f"{name}.toml").write_text("\n".join([*lines, f"distil = {{{distil}}}"]))
        return tmp_path / f"{name}.toml"

    return write


def words(model, dictionary):
    return [" ".join(cut) for cut in duanci.load(model, dictionary=dictionary).segment_batch(TEXTS)]


@pytest.mark.parametrize("loss", ["path", "position"])
def test_each_loss_learns_the_labels(command, recipe, tmp_path, small_dictionary, loss):
    (tmp_path / "dev.txt").write_text("我们 练习 。")
    command("train", recipe(loss=loss, epochs=120, dev=["./dev.txt"]), "-o", tmp_path / "run")
    assert words(tmp_path / "run", small_dictionary) == GOLD
    assert (
        json.loads((tmp_path / "run/dev.jsonl").read_text())["dev"]["./dev.txt"]["sentences"] == 1
    )


def test_a_student_learns_from_raw_text_alone(command, recipe, tmp_path, small_dictionary):
    (tmp_path / "raw.txt").write_text("".join(TEXTS))
    command("train", recipe(), "-o", tmp_path / "teacher")
    changes = {"base": "", "teacher": str(tmp_path / "teacher"), "layers": 1, "labels": []}
    student = recipe("student", '"./raw.txt" = 99', optimizer="muon", head_rate=1e-3, **changes)
    command("train", student, "-o", tmp_path / "student")
    command(
        "export",
        "onnx",
        "--model",
        tmp_path / "student",
        "-o",
        tmp_path / "int8",
        "--dictionary",
        small_dictionary,
    )
    assert words(tmp_path / "student", small_dictionary) == GOLD
    assert words(tmp_path / "int8", small_dictionary) == GOLD


def test_a_resumed_run_equals_an_unbroken_one(recipe, tmp_path, monkeypatch):
    settings = read_recipe(recipe(epochs=6, checkpoint_steps=4), tmp_path)
    unbroken = load_network(trainer.train(settings, tmp_path / "a")).state_dict()

    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(trainer, "_evaluate", interrupt)
        trainer.train(settings, tmp_path / "b")
    assert torch.load(tmp_path / "b/state.pt")["step"] == 4
    torch.testing.assert_close(
        load_network(trainer.train(settings, tmp_path / "b")).state_dict(), unbroken
    )
    with pytest.raises(duanci.DuanciError, match="another recipe"):
        trainer.train(read_recipe(recipe(epochs=7), tmp_path), tmp_path / "b")


def test_two_processes_share_the_steps(recipe, tmp_path, small_dictionary):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2"]
    torchrun += ["--master-addr=127.0.0.1", f"--master-port={port}", "-m", "duanci"]
    subprocess.run(
        [*torchrun, "train", recipe(batch_tokens=24), "-o", tmp_path / "run"], check=True
    )
    assert torch.load(tmp_path / "run/state.pt")["step"] == 40  # two batches in each epoch
    assert words(tmp_path / "run", small_dictionary) == GOLD


def test_raw_text_loses_duplicates_and_test_sentences(recipe, tmp_path, small_dictionary):
    (tmp_path / "test.txt").write_text("我们 练习 。")
    (tmp_path / "raw.txt").write_text("我們練習！\n才能进步。\n才能進步。\nEnglish only.\n")
    path = recipe(distil='"./raw.txt" = 99', teacher="any", labels=[], held_out=["./test.txt"])
    raw = gather(read_recipe(path, tmp_path), Dictionary(small_dictionary)).raw
    assert raw in (["才能进步。"], ["才能進步。"])


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"epoch": 1}, "unknown key epoch"),
        ({"epochs": "2"}, "epochs is '2'"),
        ({"labels": ["./nothing"]}, "nothing matches"),
    ],
)
def test_a_bad_recipe_is_named(refusal, recipe, changes, message):
    assert message in refusal("train", recipe(**changes))


@pytest.mark.parametrize("path", sorted((ROOT / "ml/recipes").glob("*.toml")), ids=lambda p: p.stem)
def test_each_recipe_finds_its_open_data(path, shared):
    recipe = read_recipe(path, shared / "data")
    assert recipe.find(*recipe.dev, *recipe.held_out, *recipe.raw)
    for file in recipe.find(*recipe.labels, *recipe.treebanks, *recipe.distil):
        assert not any(
            word in f"{file.parent.name}/{file.name}" for word in ("test", "dev", "research")
        )


def test_variants_are_new_sentences_of_known_words(cedict):
    texts = sample_sentences()
    variants = make_variants(texts, cedict, 3000, seed=0)
    assert 3000 <= sum(map(len, variants)) < 3100
    assert len(set(variants) - set(texts)) > len(variants) / 2
    assert variants == make_variants(texts, cedict, 3000, seed=0)


def test_rules_repair_tags_by_the_word_before(tmp_path):
    (path := tmp_path / "a.retag").write_text("# a note\nPART; SCONJ; 的; VERB\nVERB; AUX; 为\n")
    sentence = Sentence([*"我的看的為"], tags=["PRON", "PART", "VERB", "PART", "VERB"])
    repaired = retag(sentence, read_rules(path), {ord("為"): "为"})
    assert repaired.tags == ["PRON", "PART", "VERB", "SCONJ", "AUX"]
    path.write_text("PART; THING; 的")
    with pytest.raises(duanci.DuanciError, match=r"a\.retag:1"):
        read_rules(path)
