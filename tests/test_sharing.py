import pickle
from concurrent.futures import ThreadPoolExecutor

import datasets
from conftest import ROOT

import duanci

TEXTS = ["他花了很多钱。", "多练习才能进步", "她还书去了。", "这朵花很香。"]


def test_a_pickle_keeps_the_options_in_another_folder(small_dictionary, tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT / "models")
    bare = duanci.load("zh-fast.model", language="zh")
    forced = duanci.load(user_words=iter(["练习才"]), dictionary=small_dictionary)
    stored = pickle.dumps([bare, forced])
    monkeypatch.chdir(tmp_path)
    assert len(stored) < 2000
    assert [s.segment_batch(TEXTS) for s in pickle.loads(stored)] == [
        s.segment_batch(TEXTS) for s in (bare, forced)
    ]


def meanings(row, reader):
    return {"first": [w.senses[0].glosses[0] for w in reader.annotate(row["text"]) if w.senses]}


def test_a_reader_goes_to_worker_processes(reader):
    rows = datasets.Dataset.from_dict({"text": TEXTS})
    mapped = rows.map(meanings, num_proc=2, fn_kwargs={"reader": reader})
    assert list(mapped["first"]) == [meanings(row, reader)["first"] for row in rows]


def test_threads_share_a_new_reader(reader, zh, cedict):
    rows, new = [{"text": text} for text in TEXTS * 8], duanci.Reader(zh, cedict)
    with ThreadPoolExecutor(8) as pool:
        assert [*pool.map(lambda row: meanings(row, new), rows)] == [
            meanings(r, reader) for r in rows
        ]
