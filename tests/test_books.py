import re
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

import duanci
from duanci.books import epub
from duanci.books.book import Line, make_book
from duanci.books.markup import Document
from duanci.evaluation.corpora import read_texts

PROSE = "他在大学里研究生命的起源，花了很多时间，也认识了许多朋友，大家都说他很有才能。"
CONTAINER = """<container xmlns="urn:oasis:names:tc:opendocument:xmlns:container">
<rootfiles><rootfile full-path="a/book.opf"/></rootfiles></container>"""
PACKAGE = """<package xmlns="http://www.idpf.org/2007/opf">
<metadata><title xmlns="http://purl.org/dc/elements/1.1/">书</title></metadata>
<manifest><item id="1" href="1.xhtml"/><item id="2" href="b/2%20.xhtml"/>
<item id="nav" href="nav.xhtml" properties="nav"/></manifest>
<spine><itemref idref="2"/><itemref idref="1"/></spine></package>"""
FILES = {
    "META-INF/container.xml": CONTAINER,
    "a/book.opf": PACKAGE,
    "a/1.xhtml": '<title/><p>乙。</p><p id="x">丙。</p>',
    "a/b/2 .xhtml": "<p>甲。</p>",
    "a/nav.xhtml": '<nav><a href="b/2%20.xhtml">上</a><a href="1.xhtml#x">下</a></nav>',
}
ENCRYPTION = '<encryption><CipherReference URI="{}"/></encryption>'


def write_epub(folder, **changes):
    with zipfile.ZipFile(folder / "book.epub", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in (FILES | changes).items():
            if text is not None:
                archive.writestr(name, text)
    return folder / "book.epub"


def contents(path):
    return [(chapter.title, chapter.text) for chapter in duanci.read_book(path).chapters]


def test_an_epub_is_read_in_spine_order_with_its_contents(tmp_path):
    path = write_epub(tmp_path, **{"META-INF/encryption.xml": ENCRYPTION.format("a/font.otf")})
    assert contents(path) == [("上", "甲。\n乙。\n"), ("下", "丙。\n")]
    assert [*read_texts(path)] == ["甲。", "乙。", "丙。"]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"a/1.xhtml": None}, "lacks the spine item a/1.xhtml"),
        ({"a/book.opf": PACKAGE.replace('idref="1"', 'idref="9"')}, "lacks the spine item 9"),
        ({"META-INF/encryption.xml": ENCRYPTION.format("a/1.xhtml")}, "encrypted"),
        ({"a/book.opf": PACKAGE[:-9]}, "damaged"),
        ({"a/1.xhtml": " " * 5000}, "unpacks to over"),
        ({"a/1.xhtml": "<img>", "a/b/2 .xhtml": ""}, "no text"),
    ],
)
def test_a_bad_epub_says_why_and_keeps_the_output(refusal, tmp_path, monkeypatch, changes, message):
    monkeypatch.setattr(epub, "MOST_TEXT_BYTES", 4000)
    (tmp_path / "a.csv").write_text("mine")
    assert message in refusal("vocab", write_epub(tmp_path, **changes), "-o", tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_text() == "mine"


def test_a_truncated_epub(tmp_path):
    path = write_epub(tmp_path)
    path.write_bytes(path.read_bytes()[:-40])
    with pytest.raises(duanci.DuanciError, match="truncated"):
        duanci.read_book(path)


def test_a_book_cannot_read_a_local_file(tmp_path):
    (secret := tmp_path / "secret").write_text("秘密")
    entity = f'<!DOCTYPE x [<!ENTITY s SYSTEM "{secret.as_uri()}">]>'
    assert "秘密" not in str(contents(write_epub(tmp_path, **{"a/1.xhtml": f"{entity}<p>&s;</p>"})))
    for package in entity + PACKAGE.replace("书", "&s;"), PACKAGE.replace("1.xhtml", str(secret)):
        with pytest.raises(duanci.DuanciError):
            duanci.read_book(write_epub(tmp_path, **{"a/book.opf": package}))


def test_ruby_scripts_and_wraps_stay_out_of_the_text():
    markup = """<h1>一</h1><style>p{}</style><p><ruby>研<rp>(<rt>yán<rp>)</ruby><ruby>
      究<rt>jiū</rt></ruby>&amp;a
      b<br>下一行<script>"<p>"</script></p>"""
    (chapter,) = make_book("", Document(markup).lines).chapters
    assert (chapter.title, chapter.text) == ("一", "一\n研究&a b\n下一行\n")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
def test_a_hard_wrap_does_not_cut_a_word(zh, tmp_path, encoding):
    wrapped = "\r\n".join(re.findall(".{1,10}", "　　" + PROSE + "真的"))
    (path := tmp_path / "book.txt").write_bytes(
        f"第一章 起\r\n{wrapped}\r\n{wrapped}".encode(encoding)
    )
    (chapter,) = duanci.read_book(path).chapters
    assert chapter.text == "第一章 起\n" + f"　　{PROSE}真的\n" * 2
    word = next(token for token in zh.tokens(chapter.text) if token.text == "生命")
    assert chapter.source[slice(*chapter.in_source(word.start, word.end))] == "生\n命"


def test_big5_and_lines_that_are_paragraphs(tmp_path):
    text = "目錄\n第一回 甲\n第二回 乙\n"
    text += "第一回 甲\n床前明月光\n疑是地上霜\n第二回 乙\n他們在這裡讀書寫字。\n"
    (tmp_path / "書.txt").write_bytes(text.encode("big5"))
    titles, texts = zip(*contents(tmp_path / "書.txt"), strict=True)
    assert (titles, "".join(texts)) == (("書", "第一回 甲", "第二回 乙"), text)


@given(
    st.lists(
        st.builds(
            Line,
            st.text("字a \t　。第一回", max_size=14),
            st.sampled_from(["wrap", "end", "break"]),
        ),
        min_size=1,
    )
)
def test_unwrapping_loses_only_white_space_and_offsets_point_to_the_source(lines):
    chapters = make_book("", lines).chapters
    assert "".join(c.source for c in chapters) == "".join(line.text + "\n" for line in lines)
    for chapter in chapters:
        assert "".join(chapter.text.split()) == "".join(chapter.source.split())
        for place, character in enumerate(chapter.text):
            if not character.isspace():
                assert chapter.source[slice(*chapter.in_source(place, place + 1))] == character


def test_the_test_books(reader, shared):
    journey, gate, record = (
        duanci.read_book(shared / f"data/epub/{name}.epub")
        for name in ("xiyouji-epub2", "luoshengmen-vertical", "golden-record-ruby")
    )
    assert sum(chapter.title.startswith("第") for chapter in journey.chapters) == 100
    assert "交亥會之初，則當黑暗" in journey.chapters[1].text
    assert any("我們都很想念你們" in chapter.text for chapter in record.chapters)
    words = {
        w.text: w
        for c in gate.chapters
        for w in reader.annotate(c.text)
        if re.match("[一-鿿]", w.text)
    }
    assert sum(not word.senses for word in words.values()) < 0.05 * len(words)
