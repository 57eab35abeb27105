import json

import pytest

from duanci.evaluation.corpora import index_sentences, read_corpus


@pytest.fixture
def tasks(command, tmp_path):
    (tmp_path / "book.txt").write_text("多练习才能进步。\n他，研究生命。你好！\n")
    command("label", "segment", tmp_path / "book.txt", "-o", tmp_path / "tasks.jsonl")
    return [json.loads(line) for line in (tmp_path / "tasks.jsonl").read_text().splitlines()]


def answer(folder, *pairs, name="a.labels"):
    lines = [json.dumps({"id": task["id"], "answer": words}) for task, words in pairs]
    (folder / "answers.jsonl").write_text("\n".join(lines))
    return (
        "label",
        "import",
        folder / "tasks.jsonl",
        folder / "answers.jsonl",
        "-o",
        folder / name,
    )


def find(tasks, text):
    return next(task for task in tasks if task["text"] == text)


def test_a_task_is_a_stretch_of_overlapping_headwords(tasks):
    task = find(tasks, "研究生命")
    assert (task["before"], task["after"]) == ("他，", "。")
    assert list(task["headwords"]) == ["研究", "研究生", "生命"]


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
    ("words", "message"), [("研究 生", "do not spell"), ("研究生命", "no headword")]
)
def test_a_bad_answer_is_named(refusal, tasks, tmp_path, words, message):
    error = refusal(*answer(tmp_path, (find(tasks, "研究生命"), words)))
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


@pytest.fixture
def reply(command, tmp_path):
    """Write the task of one kind for 打发, and return the command that imports an answer."""

    def write(kind, content):
        (tmp_path / "words.txt").write_text("打发\n电脑\n打發\n")
        command("label", kind, tmp_path / "words.txt", "-o", tmp_path / "tasks.jsonl")
        return answer(
            tmp_path, (json.loads((tmp_path / "tasks.jsonl").read_text()), content), name="a.senses"
        )

    return write


def test_clusters_are_stored_by_their_text(command, reply, tmp_path):
    groups = [
        {"senses": [3], "label": "消磨", "frequency": 4},
        {"senses": [2, 1, 4, 5], "label": "派遣", "frequency": 6},
    ]
    command(*reply("cluster", groups))
    first, _ = (tmp_path / "a.senses").read_text().splitlines()
    assert first == "打發\t打发\tda3 fa5\t4\t消磨\tto pass (the time)"


def test_examples_are_stored_with_their_sense(command, reply, tmp_path):
    command(*reply("examples", {"1": ["把他★打發★走了。"]}))
    assert (tmp_path / "a.senses").read_text().split("\t")[::3] == ["打發", "把他★打發★走了。\n"]


@pytest.mark.parametrize(
    ("kind", "content"),
    [
        ("cluster", [{"senses": [1], "label": "派遣", "frequency": 6}]),
        ("cluster", "1 2 3"),
        ("examples", {"1": ["没有★别的★词。"]}),
        ("examples", {"9": []}),
    ],
)
def test_a_bad_sense_answer_imports_nothing(refusal, reply, tmp_path, kind, content):
    assert "answers.jsonl:1" in refusal(*reply(kind, content))
    assert not (tmp_path / "a.senses").exists()


def test_senses_in_a_book_are_labelled_and_then_evaluated(command, tmp_path):
    (book := tmp_path / "book.txt").write_text("打发\n")
    command("label", "senses", book, "-o", tmp_path / "tasks.jsonl")
    task = json.loads((tmp_path / "tasks.jsonl").read_text())
    command(*answer(tmp_path, (task, 1), name="a.senses"))
    assert (tmp_path / "a.senses").read_text().endswith(" 0 2\n")
    report = json.loads(command("evaluate", tmp_path / "a.senses", "--raw", book, "--format=jsonl"))
    assert (report["contexts"], report["first_sense"], report["reading"]) == (1, 100, 100)
