import json

import numpy as np
import pytest
import torch
from conftest import SENSE_DICTIONARY, SENSE_LABELS, write_recipe
from hypothesis import given
from hypothesis import strategies as st
from sentence_transformers import SentenceTransformer

import duanci
from duanci.dictionary.cedict import Dictionary
from duanci.evaluation.contexts import read_contexts
from duanci.senses.encoder import WINDOW
from duanci.senses.inventory import Inventory
from duanci.senses.vectors import read_vectors
from duanci.training.recipe import read_recipe
from duanci.training.senses.checkpoints import load_sense_network
from duanci.training.senses.material import gather_senses


def top_1(command, model, folder, dictionary):
    (folder / "gold.senses").write_text(SENSE_LABELS)
    options = "--senses", model, "--dictionary", dictionary, "--format=jsonl"
    return json.loads(command("evaluate", folder / "gold.senses", *options))["top_1"]


def test_a_model_learns_the_labels(command, sense_model, sense_dictionary, tmp_path):
    assert top_1(command, "frequency", tmp_path, sense_dictionary) == 50
    assert top_1(command, sense_model, tmp_path, sense_dictionary) == 100


def test_a_checkpoint_is_a_sentence_transformer(sense_model):
    ours = load_sense_network(sense_model).word_encoder().embed_labels(["生命"])
    model = SentenceTransformer(str(sense_model), device="cpu")
    ids = torch.tensor([model.tokenizer("生命")["input_ids"]])
    features = {"input_ids": ids, "attention_mask": torch.ones_like(ids)}
    tokens = model[0](features)["token_embeddings"][0, 1:-1]
    theirs = torch.nn.functional.normalize(model[2].linear(tokens.mean(0, keepdim=True)))
    assert np.allclose(ours, theirs.detach(), atol=1e-4)


def test_a_student_learns_from_raw_text_alone(command, sense_model, sense_dictionary, tmp_path):
    (tmp_path / "gold.senses").write_text(SENSE_LABELS)
    texts = [context.text for context in read_contexts(tmp_path / "gold.senses", {})]
    (tmp_path / "raw.txt").write_text("\n".join(texts))
    values = {"teacher": str(sense_model), "layers": 1, "feed_forward": 16, "epochs": 30}
    recipe = write_recipe(tmp_path, sense_dictionary, '"./raw.txt" = 99', **values)
    command("train", recipe, "-o", tmp_path / "run")
    assert load_sense_network(tmp_path / "run/final").encoder.config.intermediate_size == 16
    assert top_1(command, tmp_path / "run", tmp_path, sense_dictionary) == 100


def test_an_int8_folder_ranks_like_its_checkpoint(command, sense_model, sense_dictionary, tmp_path):
    output = tmp_path / "int8"
    command(
        "export", "onnx", "--model", sense_model, "--dictionary", sense_dictionary, "-o", output
    )
    assert top_1(command, output, tmp_path, sense_dictionary) == 100
    ours, theirs = (load_sense_network(folder)(["他花钱"]) for folder in (output, sense_model))
    assert (ours - theirs).abs().max() < 0.1 * theirs.abs().max()


@pytest.fixture(scope="module")
def network(sense_model):
    return load_sense_network(sense_model)


@given(st.lists(st.text("他花钱很香。", min_size=1, max_size=WINDOW), min_size=1, max_size=6))
def test_texts_that_share_a_row_do_not_see_each_other(network, texts):
    with torch.no_grad():
        assert torch.allclose(network(texts), torch.cat([network([t]) for t in texts]), atol=1e-3)


def test_held_out_sentences_and_readings_are_not_trained_on(sense_dictionary, tmp_path):
    first, *rest = SENSE_LABELS.splitlines()
    (tmp_path / "gold.senses").write_text(SENSE_LABELS)
    (tmp_path / "test.senses").write_text(first)
    (tmp_path / "cpp.tsv").write_text("".join(f"{'他' * n}，▁还▁。\thai2\n" for n in range(1, 13)))
    values = {"examples": "./gold.senses", "held_out": "./test.senses", "readings": "./cpp.tsv"}
    recipe = read_recipe(write_recipe(tmp_path, sense_dictionary, base="x", **values), tmp_path)
    passages = gather_senses(recipe, Inventory(Dictionary(sense_dictionary))).passages
    assert sum("花" in passage.text for passage in passages) == len(rest)
    assert 0 < sum("还" in passage.text for passage in passages) < 12


def test_a_published_checkpoint_ranks_by_its_first_state(published_senses, sense_dictionary):
    reader = duanci.Reader(dictionary=sense_dictionary, senses=published_senses)
    senses = reader.lookup("★他花钱", 2, 3).senses
    model = SentenceTransformer(str(published_senses), device="cpu")
    context, *labels = model.encode(["☆他★花★钱", *(sense.label for sense in senses)])
    weights = np.exp(np.array(labels) @ context / 0.1)
    assert [sense.score for sense in senses] == pytest.approx(weights / weights.sum(), abs=1e-4)


def test_a_model_cannot_name_code_to_run(published_senses, refusal, tmp_path):
    folder = tmp_path / "model"
    SentenceTransformer(str(published_senses), device="cpu").save(
        str(folder), create_model_card=False
    )
    (folder / "mine.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')\nclass Module: ...")
    modules = json.loads((folder / "modules.json").read_text())
    (folder / "modules.json").write_text(json.dumps([modules[0] | {"type": "mine.Module"}]))
    assert str(folder) in refusal("lookup", "花", "--senses", folder)
    assert not (tmp_path / "ran").exists()


def test_a_span_model_is_not_taken_for_a_sense_model(refusal):
    assert "not a sense model" in refusal("lookup", "花", "--senses", "zh")
    assert "is a sense model" in refusal("lookup", "花", "--model", "zh-senses")


def test_words_with_no_contexts_get_guessed_vectors(
    command, sense_model, published_senses, tmp_path
):
    rare = "打發 打发 [da3 fa5] /to dispatch sb to do sth/to make sb leave/to pass (the time)/\n"
    (dictionary := tmp_path / "cedict.txt").write_text(SENSE_DICTIONARY + rare)
    (tmp_path / "gold.senses").write_text(SENSE_LABELS)
    (tmp_path / "rare.senses").write_text(
        "".join(f"還\thuan2\tto pay back\t{who}★还★了钱。\n" for who in "他她我")
    )
    values = {"base": str(sense_model), "examples": "./gold.senses", "rare": "./rare.senses"}
    recipe = write_recipe(tmp_path, dictionary, gloss_encoder=str(published_senses), **values)
    command("train", recipe, "-o", tmp_path / "run")
    keys = read_vectors(tmp_path / "run/final").rows
    assert {key.split()[0] for key in keys} == {"花", "還", "打發"}
    reader = duanci.Reader(dictionary=dictionary, senses=tmp_path / "run")
    assert reader.lookup("他还了钱。", 1, 2).senses[0].pinyin == "huan2"
