"""Read a list of words, plain or as Excel, Anki, Pleco or jieba saves it."""

import csv
import html
import re
from pathlib import Path

import regex

from duanci.errors import DuanciError, blaming
from duanci.text.reading import read_lines

_HEADERS = {
    *("word", "words", "hanzi", "chinese", "simplified", "headword", "front", "term"),
    *("词", "词语", "单词", "生词", "词汇", "汉字", "简体", "中文"),
    *("詞", "詞語", "單詞", "生詞", "詞彙", "漢字", "簡體"),
}
_OTHER_HEADERS = {
    "pinyin",
    "meaning",
    "english",
    "拼音",
    "意思",
    "释义",
    "釋義",
    "英文",
    "序号",
    "序號",
}
_HAN = regex.compile(r"\p{Han}")
_ANKI_COLUMN = re.compile(r"#(?:guid|notetype|deck|tags) column:(\d+)")
_COMMENT = re.compile(r"#|//|```|sep=.$")
# Anki's markup, Pleco's traditional form, and jieba's frequency and tag or any pinyin.
_EXTRAS = regex.compile(r"<[^<>]*>|\[[^\[\]]*\]|(?<=\p{Han})\s+[(（\p{Latin}\d].*", regex.DOTALL)


def read_word_list(path: str | Path) -> list[str]:
    """The column that a header names, or else the first that has Chinese in most rows."""
    if Path(path).suffix.lower() in (".xlsx", ".xls", ".apkg", ".pqb", ".numbers"):
        raise DuanciError(f"{path}: is not text; export it as CSV or plain text")
    lines = [*read_lines(path)]
    skipped = {int(m[1]) - 1 for line in lines if (m := _ANKI_COLUMN.fullmatch(line.strip()))}
    lines = [line for line in lines if not _COMMENT.match(line.lstrip('" '))]
    separator = max("\t,;", key=lambda mark: sum(mark in line for line in lines))
    # Pleco writes quotation marks as they are; Excel and Anki wrap whole cells in them.
    wrapped = re.compile(rf'(?:(?:"(?:[^"]|"")*+"|[^"{separator}\n]*+)[{separator}\n])*+')
    lines = [line + "\n" for line in lines]
    quoted = separator != "\t" or wrapped.fullmatch("".join(lines))
    with blaming(path, "close the quotation mark, or save the list as CSV again"):
        table = [
            *csv.reader(lines, delimiter=separator, quotechar='"' if quoted else None, strict=True)
        ]
    rows = [
        [
            _EXTRAS.sub("", html.unescape(cell)).strip()
            for i, cell in enumerate(row)
            if i not in skipped
        ]
        for row in table
    ]
    rows = [row for row in rows if any(row)]
    column, first = _find_column(rows)
    return [row[column] for row in rows[first:] if any(row[column : column + 1])]


def _find_column(rows: list[list[str]]) -> tuple[int, int]:
    """The words' column, and the row after the header."""
    for number, row in enumerate(rows[:5]):
        names = [cell.lower() for cell in row]
        # A row of the list itself may be 中文, Chinese.
        is_header = not _HAN.search("".join(names)) or not _OTHER_HEADERS.isdisjoint(names)
        if is_header and (columns := [i for i, name in enumerate(names) if name in _HEADERS]):
            return columns[0], number + 1
    counts = [
        sum(bool(_HAN.search("".join(row[column : column + 1]))) for row in rows)
        for column in range(max(map(len, rows), default=1))
    ]
    return next(column for column, count in enumerate(counts) if 2 * count >= max(counts)), 0
