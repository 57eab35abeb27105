import gzip
import json
from itertools import pairwise
from unittest.mock import patch

import numpy as np
import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from duanci import DuanciError
from duanci.text.caching import cached_arrays
from duanci.text.cells import JOINED, to_cells
from duanci.text.prose import read_sentences
from duanci.text.reading import read_lines
from duanci.text.tokens import cut, to_tokens
from duanci.text.windows import MARGIN, WINDOW, find_windows
from duanci.text.writing import replacing

PROSE = "今天的天气很好，我们一起去公园散步。\n晚上回家以后，妈妈已经做好了饭。\n"


def units(text):
    cells = to_cells(text)
    return cut(text, cells.offsets[cells.gaps != JOINED][1:])


@pytest.mark.parametrize(
    "unit",
    [
        "1,234.5",
        "12:30",
        "３．５％",
        "Wi-Fi",
        "don't",
        "café",
        "a@b.cn",
        "http://a.cn/b?c=1",
        "🇨🇳",
        "……",
    ],
)
def test_a_run_is_one_unit(unit):
    assert units(f"看{unit}吧") == ["看", unit, "吧"]


@given(st.text("中文，\n\r a’1\u0301\u20e3\u0600"))
def test_skipping_plain_text_changes_no_cell(text):
    with patch("duanci.text.cells._unusual_places", lambda codes, _: np.arange(len(codes))):
        expected = units(text)
    assert units(text) == expected


@given(st.text())
def test_no_grapheme_is_cut(text):
    graphemes = {match.end() for match in regex.finditer(r"\X", text)}
    assert set(np.cumsum([len(unit) for unit in units(text)])) <= graphemes


@given(st.lists(st.text(min_size=1)))
def test_offsets_slice_back(words):
    text = "".join(words)
    for token in to_tokens(words):
        units = text.encode("utf-16-le")[2 * token.utf16_start : 2 * token.utf16_end]
        assert text[token.start : token.end] == units.decode("utf-16-le") == token.text


@given(st.integers(1, 700))
def test_windows_own_each_cell_once_with_context(length):
    windows = find_windows(to_cells("字" * length)).tolist()
    assert [owned for *_, owned, _ in windows] + [length] == [0] + [w[3] for w in windows]
    assert all(stop - start <= WINDOW for start, stop, *_ in windows)
    for before, after in pairwise(windows):
        assert before[1] - before[3] == after[2] - after[0] == MARGIN


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends_read_alike(tmp_path, encoding, line_end):
    (tmp_path / "a").write_bytes(PROSE.replace("\n", line_end).encode(encoding))
    assert list(read_lines(tmp_path / "a")) == PROSE.split()


def test_big5_reads(tmp_path):
    (tmp_path / "a").write_bytes("今天的天氣很好，我們一起去公園散步。".encode("big5"))
    assert list(read_lines(tmp_path / "a")) == ["今天的天氣很好，我們一起去公園散步。"]


def test_a_truncated_archive_is_named(tmp_path):
    (tmp_path / "a.gz").write_bytes(gzip.compress(PROSE.encode())[:-12])
    with pytest.raises(DuanciError, match=r"a\.gz"):
        list(read_lines(tmp_path / "a.gz"))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("wiki_00", '<doc id="1">\n下雨了。快回家！\n</doc>'),
        ("wiki_01", json.dumps({"text": "下雨了。\n快回家！"})),
        ("a.json", json.dumps([{"lines": ["下雨了。", "快回家！"]}], indent=1)),
        ("a.ass", r"Dialogue: 0,0:01,0:02,A,,0,0,0,,{\i1}下雨了。\N快回家！"),
    ],
)
def test_markup_is_removed_from_raw_text(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    assert list(read_sentences(tmp_path / name)) == ["下雨了。", "快回家！"]


def test_an_interrupted_write_leaves_the_old_file(tmp_path):
    (tmp_path / "a").write_text("old")
    with pytest.raises(KeyboardInterrupt), replacing(tmp_path / "a") as new:
        new.write_text("half")
        raise KeyboardInterrupt
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_cached_arrays_follow_their_source_and_outlive_damage(tmp_path, monkeypatch):
    monkeypatch.setenv("DUANCI_CACHE", str(tmp_path / "cache"))
    (source := tmp_path / "a.txt").write_text("one")

    def read(value):
        return int(cached_arrays("a", source, lambda: [value])[0])

    assert [read(1), read(2)] == [1, 1]
    next(tmp_path.glob("cache/tables/*.npz")).write_bytes(b"PK")
    assert read(3) == 3
    source.write_text("two")
    assert read(4) == 4
    monkeypatch.setenv("DUANCI_CACHE", str(source))  # No folder can be made in a file.
    assert [read(5), read(6)] == [5, 6]
