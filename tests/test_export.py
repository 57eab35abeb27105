import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import duanci
from duanci.export import span
from duanci.export.checking import sample_sentences
from duanci.export.coreml import open_package
from duanci.export.installing import installing
from duanci.text.writing import checksums

FACTS = {"kind": "bundle"}


@pytest.fixture
def tiny(published, small_dictionary):
    return "--model", published, "--dictionary", small_dictionary


@pytest.mark.parametrize(("precision", "ios"), [("int8", 18), ("fp16", 16), ("fp32", 17)])
def test_a_published_checkpoint_exports_with_options(command, tiny, tmp_path, precision, ios):
    command(
        "export", *tiny, "-o", tmp_path, "--window=16", f"--precision={precision}", f"--ios={ios}"
    )
    assert open_package(tmp_path / span.PACKAGE)(np.ones((1, 16))).shape == (1, 16, 32)
    assert json.loads((tmp_path / "manifest.json").read_text())["span"]["precision"] == precision


def test_a_published_sense_checkpoint_exports(
    command, published_senses, sense_dictionary, tmp_path
):
    command(
        "export",
        "wsd",
        "--model-dir",
        published_senses,
        "--dictionary",
        sense_dictionary,
        "-o",
        tmp_path,
    )
    embedding = open_package(tmp_path / "Models/wsd_encoder.mlpackage")(np.ones((1, 16)))
    assert embedding.shape == (1, 32)
    assert np.linalg.norm(embedding) == pytest.approx(1, abs=0.01)
    assert (tmp_path / "wsd_vocab.txt").read_text().split()[101] == "[CLS]"


def test_a_failed_check_fails_the_command_and_keeps_the_last_export(
    command, refusal, tiny, tmp_path, monkeypatch
):
    command("export", *tiny, "-o", tmp_path, "--window=8")
    before, convert = checksums(tmp_path), span.convert

    def convert_badly(graph, output, options, package):
        convert(graph, output, options, package)
        (weights,) = package.rglob("weight.bin")
        ones, twos = (np.full(32, value, np.float16).tobytes() for value in (1, 2))
        weights.write_bytes(weights.read_bytes().replace(ones, twos))  # a LayerNorm's scales

    monkeypatch.setattr(span, "convert", convert_badly)
    assert "check failed" in refusal("export", *tiny, "-o", tmp_path, "--window=9")
    assert checksums(tmp_path) == before


def test_bundle_reruns_only_what_is_missing_or_stale(
    command, published, small_dictionary, tmp_path
):
    model = shutil.copytree(published, tmp_path / "stale")
    options = "--model", model, "--senses=frequency", "--dictionary", small_dictionary
    run = "bundle", *options, "-o", tmp_path / "out"
    database = tmp_path / "out/cedict.sqlite"
    command(*run)
    first, written = checksums(tmp_path / "out"), database.stat().st_mtime_ns
    command(*run)
    assert database.stat().st_mtime_ns == written
    database.write_text("damaged")
    command(*run)
    assert checksums(tmp_path / "out") == first
    (model / "README.md").write_text("A card.")
    command(*run)
    assert (tmp_path / "out/Licenses/span-model-card.md").read_text() == "A card."


def test_an_int8_folder_loads_in_both_runtimes(
    command, tiny, published, small_dictionary, tmp_path
):
    from duanci.training.checkpoints import load_network

    command("export", "onnx", *tiny, "-o", tmp_path)
    ids = np.array([[101, 105, 106, 102]])
    assert (
        load_network(tmp_path).encode(ids) - load_network(published).encode(ids)
    ).abs().max() < 0.1
    ours, theirs = (duanci.load(m, dictionary=small_dictionary) for m in (tmp_path, published))
    assert ours.segment_batch(sample_sentences()) == theirs.segment_batch(sample_sentences())


def install(folder, **files):
    with installing(folder, FACTS) as new:
        for name, text in files.items():
            (new / name).write_text(text)


def test_only_our_own_files_are_replaced_or_removed(tmp_path):
    (tmp_path / "mine").write_text("mine")
    install(tmp_path, a="1", b="1", edited="1")
    (tmp_path / "edited").write_text("mine")
    install(tmp_path, a="2")
    assert sorted(checksums(tmp_path)) == ["a", "edited", "manifest.json", "mine"]
    with pytest.raises(duanci.DuanciError, match="did not write it"):
        install(tmp_path, a="3", mine="3")
    assert [(tmp_path / name).read_text() for name in ("a", "mine")] == ["2", "mine"]


@pytest.mark.parametrize("manifest", [{"name": "app"}, {"duanci_format": 1, "files": {"../a": {}}}])
def test_a_foreign_manifest_is_left_alone(tmp_path, manifest):
    (tmp_path / "manifest.json").write_text(json.dumps(manifest))
    with pytest.raises(duanci.DuanciError, match="move it away"):
        install(tmp_path, a="1")
    assert json.loads((tmp_path / "manifest.json").read_text()) == manifest


@pytest.mark.parametrize("moves", range(4))
def test_an_interruption_at_any_file_restores_the_last_result(tmp_path, monkeypatch, moves):
    install(tmp_path, a="1", b="1")
    before, replace, count = checksums(tmp_path), Path.replace, iter(range(99))

    def interrupt_once(source, target):
        if next(count) == moves:
            raise KeyboardInterrupt
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", interrupt_once)
    with pytest.raises(KeyboardInterrupt):
        install(tmp_path, a="2", b="2", c="2")
    assert checksums(tmp_path) == before
