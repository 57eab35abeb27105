import json
import os
import subprocess
import sys

import pytest
from conftest import ROOT

SEGMENT = [sys.executable, "-m", "duanci", "segment"]


def test_a_line_out_for_each_line_in(command, tmp_path):
    (tmp_path / "a.txt").write_text("研究生命的起源\n\n音乐 world\n")
    assert command("segment", tmp_path / "a.txt") == "研究 生命 的 起源\n\n音乐 world\n"


def test_json_lines_keep_spaces_and_offsets(command, tmp_path):
    (tmp_path / "a.txt").write_text("音乐 才能")
    (tmp_path / "words.txt").write_text("才|能\n")
    output = command(
        "segment", tmp_path / "a.txt", "--format=jsonl", "--user-words", tmp_path / "words.txt"
    )
    assert json.loads(output) == {
        "text": "音乐 才能",
        "words": ["音乐", " ", "才", "能"],
        "offsets": [[0, 2], [2, 3], [3, 4], [4, 5]],
    }


def test_each_line_is_answered_before_the_next_is_sent():
    with subprocess.Popen(
        SEGMENT, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as process:
        for line, words in [("ok", "ok"), ("我们喜欢音乐", "我们 喜欢 音乐")]:
            print(line, file=process.stdin, flush=True)
            assert process.stdout.readline() == words + "\n"
    assert process.returncode == 0


def test_a_missing_file_or_model_is_one_line(refusal, tmp_path):
    assert "nothing.txt" in refusal("segment", tmp_path / "nothing.txt")
    assert "nothing: not a model" in refusal("segment", "--model", "nothing")


def test_evaluate_gives_figures_and_errors(command, tmp_path):
    (tmp_path / "gold.txt").write_text("我们 喜欢 音乐\n我 们喜 欢\n")
    report = json.loads(command("evaluate", tmp_path / "gold.txt", "--errors", "--format=jsonl"))
    assert (report["sentences"], report["exact"], report["wrong"]) == (2, 50, 50)
    assert [error["predicted"] for error in report["errors"]] == [["我们", "喜欢"]]
    assert "model 我们 喜欢" in command("evaluate", tmp_path / "gold.txt", "--errors")


@pytest.mark.parametrize("folder", [ROOT, ROOT / "ml"])
def test_the_scripts_find_a_model_from_either_folder(folder, published, tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/final").symlink_to(published)
    script = [sys.executable, ROOT / "ml/scripts/export_coreml.py", "onnx", "-o", tmp_path / "out"]
    environment = os.environ | {"DUANCI_MODELS": str(tmp_path)}
    subprocess.run(
        [*script, "--model-dir", "models/mine/final"], cwd=folder, env=environment, check=True
    )
    assert (tmp_path / "out/model.onnx").exists()


def test_the_pipeline_refuses_an_unknown_stage(tmp_path):
    result = subprocess.run(
        [ROOT / "ml/scripts/run_pipeline.sh", "bake"], cwd=tmp_path, capture_output=True
    )
    assert result.returncode == 2
    assert b"no stage is called bake" in result.stderr
