import gzip
import hashlib
import io
import os
import subprocess
import sys
import zipfile
from fnmatch import fnmatch
from pathlib import Path
from tomllib import loads

import pytest
from conftest import ROOT, SMALL_DICTIONARY, serving, unavailable

import duanci
from duanci.downloads import hub, public_data
from duanci.evaluation.readings import read_readings
from duanci.loading import SHIPPED
from duanci.text.reading import read_lines
from duanci.training.checkpoints import load_encoder
from duanci.training.recipe import read_recipe

NAME, COMMIT = "cws-span-scorer-electra-small", "c" * 40


def hub_files(folder, commit=COMMIT):
    """What the hub serves for the published repository."""
    contents = {f"{NAME}/{file.name}": file.read_bytes() for file in folder.iterdir()}
    repository = hub.PUBLISHED_REPOSITORY
    info = {"id": repository, "sha": commit, "siblings": [{"rfilename": name} for name in contents]}
    tree = [
        {"type": "file", "path": n, "size": len(b), "oid": hashlib.sha1(b).hexdigest()}
        for n, b in contents.items()
    ]
    files = {f"/{repository}/resolve/{commit}/{name}": body for name, body in contents.items()}
    return files | {
        f"/api/models/{repository}": info,
        f"/api/models/{repository}/revision/main": info,
        f"/api/models/{repository}/tree/{commit}": tree,
    }


def hub_headers(body):
    return {"ETag": f'"{hashlib.sha1(body).hexdigest()}"', "X-Repo-Commit": COMMIT}


def download(url, folder, hub_cache):
    settings = {
        "HF_ENDPOINT": url,
        "HF_HOME": str(folder / hub_cache),
        "DUANCI_MODELS": str(folder),
    }
    # The hub's client waits for over a minute between its tries.
    impatient = "import runpy, sys, time; time.sleep = lambda _: None; del sys.argv[0]; "
    impatient += "runpy.run_path(sys.argv[0], run_name='__main__')"
    script = [sys.executable, "-c", impatient, ROOT / "ml/scripts/download_models.py", NAME]
    return subprocess.run(script, env=os.environ | settings, capture_output=True, text=True)


def test_no_argument_checks_what_is_shipped(command):
    names = [Path(line).name.partition(".")[0] for line in command("download").splitlines()]
    assert names[:-1] == [*SHIPPED]
    assert names[-1].startswith("cedict")


def test_a_published_checkpoint_arrives_and_survives_bad_downloads(published, tmp_path):
    files = hub_files(published)
    with serving(files, hub_headers) as url:
        first = download(url, tmp_path, "first")
        assert first.returncode == 0, first.stderr
        weights = next(name for name in files if name.endswith(".safetensors"))
        files[weights] = bytes(len(files[weights]))
        damaged = download(url, tmp_path, "second")
    unreachable = download(url, tmp_path, "third")
    assert damaged.returncode == unreachable.returncode == 1
    assert unreachable.stderr.count("\n") == 1
    assert "HF_ENDPOINT" in unreachable.stderr
    model = tmp_path / "cws_span_scorer_electra_small/final"
    assert duanci.load(model).segment("他是研究生") == duanci.load(published).segment("他是研究生")


def test_a_real_hub_encoder():
    try:
        folder = hub.download_encoder("sentence-transformers/all-MiniLM-L6-v2")
    except duanci.DuanciError as error:
        unavailable(str(error))
    assert load_encoder(folder).config.hidden_size == 384
    assert not list(folder.rglob("*.py"))


def test_a_cut_off_dictionary_leaves_the_last_good_one(command, refusal):
    files = {"/cedict.txt.gz": gzip.compress(SMALL_DICTIONARY.encode())}
    with serving(files) as url:
        path = command("download", "cedict", "--url", f"{url}/cedict.txt.gz").split()[-1]
        files["/cedict.txt.gz"] = files["/cedict.txt.gz"][:-20]
        assert url in refusal("download", "cedict", "--url", f"{url}/cedict.txt.gz")
        assert "404" in refusal("download", "cedict", "--url", f"{url}/other.gz")
    assert list(read_lines(path)) == SMALL_DICTIONARY.splitlines()


def test_corpora_come_from_files_and_archives(tmp_path):
    (tmp_path / "table.toml").write_text('"raw/a.txt.xz" = ["o/r 1 a.txt", "o/r 1 books/*.json"]')
    with zipfile.ZipFile(archive := io.BytesIO(), "w") as zipped:
        zipped.writestr("r-1/books/b.json", '{"text": "快回家！"}')
        zipped.writestr("r-1/other.json", '{"text": "不要。"}')
    with serving(
        {"/o/r/raw/1/a.txt": "下雨了。".encode(), "/o/r/archive/1.zip": archive.getvalue()}
    ) as url:
        folder = public_data.download_corpora(url, tmp_path / "table.toml")
    assert list(read_lines(folder / "raw/a.txt.xz")) == ["下雨了。", "快回家！"]


def test_the_sources_of_a_table_are_its_columns(tmp_path):
    (tmp_path / "table.toml").write_text('"cpp.tsv.xz" = ["o/r 1 dev.sent", "o/r 1 dev.lb"]')
    files = {"/o/r/raw/1/dev.sent": "他▁还▁没来。\n".encode(), "/o/r/raw/1/dev.lb": b"hai2\n"}
    with serving(files) as url:
        folder = public_data.download_corpora(url, tmp_path / "table.toml")
    assert read_readings(folder / "cpp.tsv.xz") == [("他还没来。", 1, "hai2")]


@pytest.mark.parametrize("path", sorted((ROOT / "ml/recipes").glob("*.toml")), ids=lambda p: p.stem)
def test_the_table_has_all_that_a_recipe_names(path):
    names, recipe = loads(public_data.CORPORA.read_text()), read_recipe(path, Path())
    for pattern in [*recipe.treebanks, *recipe.dev, *recipe.held_out, *recipe.raw, *recipe.distil]:
        assert pattern.startswith(".") or any(fnmatch(name, pattern + "*") for name in names)
