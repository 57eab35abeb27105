import json

import numpy as np
import pytest
from conftest import serving

from duanci.evaluation.contexts import read_contexts
from duanci.senses.cluster_files import read_clusters


@pytest.fixture
def api(monkeypatch):
    """A loopback Messages API. `replies` has a function from a task to its answer, or an error."""
    requests, replies = [], []

    def respond(request):
        requests.append(request)
        if (reply := replies.pop(0)) is None:
            return None
        tasks = map(json.loads, request["messages"][0]["content"].splitlines())
        lines = [json.dumps({"id": task["id"], "answer": reply(task)}) for task in tasks]
        content = [{"type": "text", "text": "\n".join(["```json", *lines, "```"])}]
        return {"type": "message", "role": "assistant", "content": content}

    with serving({"/v1/messages": respond}, lambda _: {"Content-Type": "application/json"}) as url:
        monkeypatch.setenv("ANTHROPIC_BASE_URL", url)
        monkeypatch.setenv("ANTHROPIC_API_KEY", "test")
        yield requests, replies


@pytest.fixture
def run(command, sense_dictionary, tmp_path):
    (book := tmp_path / "book.txt").write_text("".join(f"{n}朵花。" for n in range(50)))
    tasks = tmp_path / "tasks.jsonl"
    command("label", "senses", book, "--dictionary", sense_dictionary, "-o", tasks)
    return "label", "run", tasks, "-o", tmp_path / "answers.jsonl"


def test_the_runner_shows_the_size_and_sends_nothing_unasked(api, run, capfd):
    from duanci.cli.main import main

    assert main([*map(str, run)]) == 1
    assert "50 tasks left: 2 requests" in capfd.readouterr().out
    assert not api[0]


def test_the_runner_resumes_after_a_failure_and_a_bad_answer(api, run, command, refusal, tmp_path):
    requests, replies = api
    replies += [lambda task: 9 if task["sentence"].startswith("7朵") else 1, None]
    assert "run again" in refusal(*run, "--yes")
    replies += [lambda _: 2, lambda _: 2]
    left = int(command(*run, "--yes").split()[0])
    assert left in (10, 11)  # The bad answer may be in either request.
    assert len(requests) == 3
    command("label", "import", run[2], run[4], "--with-text", "-o", tmp_path / "a.senses")
    assert len([*read_contexts(tmp_path / "a.senses", {})]) == 50


def test_unsure_words_come_first(command, sense_dictionary, tmp_path):
    (book := tmp_path / "book.txt").write_text("还。\n花。\n还！\n")
    options = "--unsure", "--senses=frequency", "--limit=1", "--dictionary", sense_dictionary
    command("label", "senses", book, *options, "-o", tmp_path / "tasks.jsonl")
    assert json.loads((tmp_path / "tasks.jsonl").read_text())["sentence"] == "★花★。"


def test_translated_labels_keep_their_clusters(command, refusal, sense_dictionary, tmp_path):
    (tmp_path / "words.txt").write_text("花\n")
    tasks, answers = tmp_path / "tasks.jsonl", tmp_path / "answers.jsonl"
    command(
        "label", "translate", tmp_path / "words.txt", "--dictionary", sense_dictionary, "-o", tasks
    )
    answers.write_text(json.dumps({"id": "花", "answer": {"1": "花朵"}}))
    assert "answers.jsonl:1" in refusal("label", "import", tasks, answers, "-o", tmp_path / "a.tsv")
    answers.write_text(json.dumps({"id": "花", "answer": {"1": "花朵", "2": "耗费"}}))
    command("label", "import", tasks, answers, "-o", tmp_path / "a.tsv")
    assert {c.definition for c in read_clusters(tmp_path / "a.tsv")} == {
        "flower",
        "to spend (money, time)",
    }


@pytest.fixture
def by_topic(monkeypatch):
    """Stands in for the encoder: a text points along the topics that it names."""
    topics = [("flower", "bloom", "植物", "花朵"), ("spend", "squander", "waste", "耗", "用掉")]

    def embed(_, texts):
        rows = np.array([[any(w in text for w in topic) for topic in topics] for text in texts])
        return dict(zip(texts, rows.astype(np.float32), strict=True))

    for module in ("automatic", "micls"):
        monkeypatch.setattr(f"duanci.labelling.{module}.embed_texts", embed)


def test_a_rare_word_is_clustered_and_labelled(command, by_topic, tmp_path):
    (dictionary := tmp_path / "cedict.txt").write_text(
        "甲乙丁 甲乙丁 [jia3 yi3 ding1] /to squander/bloom/to waste/\n"
        "花朵 花朵 [hua1 duo3] /flower/\n用掉 用掉 [yong4 diao4] /to spend/\n"
    )
    (words := tmp_path / "words.txt").write_text("花朵\n用掉\n")
    command("label", "automatic", words, "--dictionary", dictionary, "-o", tmp_path / "a.tsv")
    assert [cluster[3:] for cluster in read_clusters(tmp_path / "a.tsv")] == [
        (625, "用掉", "to squander/to waste"),
        (250, "花朵", "bloom"),
    ]


def test_micls_definitions_map_to_our_clusters(
    command, refusal, by_topic, sense_dictionary, tmp_path
):
    rows = [
        "word\tcontext\tdefinition\tlabel",
        "花\t他#花#了钱。\t花：植物的器官。\t0",
        "花\t他#花#了钱。\t花：用；耗费。\t1",
        "花\t眼睛#花#了。\t花：模糊。\t1",
    ]
    (file := tmp_path / "val.tsv").write_text("\n".join(rows))
    run = "label", "micls", file, "--dictionary", sense_dictionary, "-o"
    command(*run, tmp_path / "a.senses")
    assert (tmp_path / "a.senses").read_text() == "花\thua1\tto spend (money, time)\t他★花★了钱。\n"
    file.write_text("\n".join([*rows, "花\t#花#"]))
    assert "val.tsv:5" in refusal(*run, tmp_path / "b.senses")


def test_any_sentence_transformer_compares_definitions(published_senses):
    from duanci.labelling.similarity import embed_texts

    vectors = embed_texts(str(published_senses), ["花", "钱", "花"])
    assert vectors["花"] @ vectors["花"] == pytest.approx(1)
    assert vectors["花"] @ vectors["钱"] < 1
