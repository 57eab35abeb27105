import json

import pytest

from duanci.evaluation.corpora import index_sentences, read_corpus


@pytest.fixture
def tasks(command, tmp_path):
    (tmp_path / "book.txt").write_text("多练习才能进步。\n他很有才能。你好！\n")
    command("label", "segment", tmp_path / "book.txt", "-o", tmp_path / "tasks.jsonl")
    return [json.loads(line) for line in (tmp_path / "tasks.jsonl").read_text().splitlines()]


def answer(folder, *pairs):
    lines = [json.dumps({"id": task["id"], "answer": words}) for task, words in pairs]
    (folder / "answers.jsonl").write_text("\n".join(lines))
    return (
        "label",
        "import",
        folder / "tasks.jsonl",
        folder / "answers.jsonl",
        "-o",
        folder / "a.labels",
    )


def find(tasks, text):
    return next(task for task in tasks if task["text"] == text)


def test_a_task_is_a_stretch_of_overlapping_headwords(tasks):
    task = find(tasks, "有才能")
    assert (task["before"], task["after"]) == ("他很", "。")
    assert list(task["headwords"]) == ["有才", "才能"]


def test_answers_become_partial_labels(command, tasks, tmp_path):
    pairs = [
        (find(tasks, "才能"), "才能"),
        (find(tasks, "才能"), "才 能 进步"),
        (find(tasks, "你好"), None),
    ]
    command(*answer(tmp_path, *pairs))
    assert (tmp_path / "a.labels").read_text().isascii()
    (label,) = read_corpus([tmp_path / "a.labels"], index_sentences([tmp_path / "book.txt"]))
    assert (label.words, label.unknown) == (["多练习", "才", "能", "进步", "。"], {0, 4})


@pytest.mark.parametrize(
    ("words", "message"), [("有 才", "do not spell"), ("有才能", "no headword")]
)
def test_a_bad_answer_is_named(refusal, tasks, tmp_path, words, message):
    error = refusal(*answer(tmp_path, (find(tasks, "有才能"), words)))
    assert "answers.jsonl:1" in error
    assert message in error
    assert not (tmp_path / "a.labels").exists()


def test_labels_are_never_overwritten(refusal, tasks, tmp_path):
    (tmp_path / "a.labels").write_text("mine")
    assert "exists" in refusal(*answer(tmp_path, (find(tasks, "才能"), "才 能")))


def test_gold_that_is_the_dictionary_match_needs_no_labeller(command, tmp_path):
    (tmp_path / "gold.txt").write_text("多 练习 才 能 进步\n")
    outputs = "--accepted", tmp_path / "a.labels", "-o", tmp_path / "tasks.jsonl"
    command("label", "segment", "--gold", tmp_path / "gold.txt", *outputs)
    assert (tmp_path / "a.labels").read_text() == "queued\t{多} 练习 {才能} 进步\n"
    assert json.loads((tmp_path / "tasks.jsonl").read_text())["text"] == "才能"
