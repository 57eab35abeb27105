import csv

import pytest

from duanci.text.word_lists import read_word_list

BOOK = """第一章 花
周雨桐花了五块钱。周雨桐买了一朵花。
第二章 电脑
=1+1周雨桐喜欢用電腦。
"""


def test_a_row_for_each_word_and_sense(command, tmp_path):
    (tmp_path / "book.txt").write_text(BOOK)
    (tmp_path / "known.txt").write_text("喜歡\n了\n")
    table, cards, names = (tmp_path / name for name in ("a.csv", "cards.txt", "names.txt"))
    options = "--known", tmp_path / "known.txt", "--anki", cards, "--names", names
    assert "2 known words cover" in command("vocab", tmp_path / "book.txt", "-o", table, *options)
    assert table.read_bytes().startswith(b"\xef\xbb\xbfword,pinyin,meaning,count,first chapter,")
    rows = {
        (r["word"], r["meaning"][:6]): r for r in csv.DictReader(table.open(encoding="utf-8-sig"))
    }
    assert rows["花", "to spe"]["example sentence"] == "周雨桐花了五块钱。"
    assert rows["花", "flower"]["count"] == "2"
    assert [*rows["電腦", "comput"].values()][1:] == [
        "diàn nǎo",
        "computer",
        "1",
        "第二章 电脑",
        "'=1+1周雨桐喜欢用電腦。",
    ]
    assert not {"喜欢", "了"} & {word for word, _ in rows}
    assert read_word_list(names) == ["周雨桐"]
    notes = [*csv.reader((line for line in cards.open() if line[0] != "#"), "excel-tab")]
    assert len(notes) == len(dict(notes)) == len(rows)
    assert set(read_word_list(table)) == {word for word, _ in rows}


def test_an_output_never_replaces_an_input(refusal, tmp_path):
    (book := tmp_path / "book.txt").write_text(BOOK)
    assert "is an input" in refusal("vocab", book, "-o", tmp_path / "a.csv", "--names", book)
    assert book.read_text() == BOOK


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        "中文\n电脑\n",
        "\r\n 中文 \r\n\r\n电脑",
        'Word,Pinyin,Meaning\r\n中文,zhōng wén,"Chinese, written"\r\n,,\r\n电脑,,\r\n',
        "我的生词;;\n序号;词语;释义\n1;中文;汉语\n2;电脑;计算机\n",
        "sep=,\n1,中文\n2,电脑\n",
        "#separator:tab\n#html:true\n#deck column:1\n"
        "汉语::一\t<b>中文</b>&nbsp;\tChinese\n汉语\t电脑[sound:a.mp3]\tx\n",
        '// 第一课\n中文[中文]\tZhong1wen2\t"Chinese language\n'
        "电脑[電腦]\tdian4nao3\tcomputer, PC\n",
        "中文 5 nz\n电脑 n\n",
    ],
    ids=["plain", "spaced", "excel", "titled", "numbered", "anki", "pleco", "jieba"],
)
def test_a_word_list_as_people_save_it(tmp_path, text, encoding):
    (tmp_path / "words.txt").write_bytes(text.encode(encoding))
    assert read_word_list(tmp_path / "words.txt") == ["中文", "电脑"]


def test_user_words_keep_their_marks(tmp_path):
    words = ["哈利·波特", "才|能", "New York", "卡拉OK"]
    (tmp_path / "words.txt").write_text("\n".join(words))
    assert read_word_list(tmp_path / "words.txt") == words
