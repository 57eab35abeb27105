import gzip
import zipfile

import pytest
from conftest import SMALL_DICTIONARY

from duanci import DuanciError
from duanci.dictionary.cedict import Dictionary
from duanci.dictionary.entries import Entry, Reference, Sense
from duanci.dictionary.pinyin import space_syllables, with_tone_marks


@pytest.mark.parametrize(
    ("numbered", "marked"),
    [
        ("nu:3 hai2 r5", "nǚ háir"),
        ("lu:e4", "lüè"),
        ("Ou1 zhou1", "Ōu zhōu"),
        ("liu2 shui3 ma5", "liú shuǐ ma"),
        ("T xu4", "T xù"),
        ("m2", "ḿ"),
    ],
)
def test_tone_marks(numbered, marked):
    assert with_tone_marks(numbered) == marked


def test_joined_pinyin_is_spaced():
    assert space_syllables("yi1dian3r5") == "yi1 dian3 r5"
    assert space_syllables("{e}ren2 nu:3") == "e ren2 nu:3"


def test_senses_glosses_and_classifiers():
    entry = Entry(
        "書", "书", "shu1", "book; volume (a; b)/CL:本[ben3],冊|册[ce4]/see 書經|书经[Shu1 jing1]"
    )
    book, classifier, reference = entry.senses
    assert book.glosses == ["book", "volume (a; b)"]
    assert classifier == Sense("本[ben3],冊|册[ce4]", is_classifier=True)
    assert entry.classifiers == [Reference("本", "本", "ben3"), Reference("冊", "册", "ce4")]
    assert reference.references == [Reference("書經", "书经", "Shu1 jing1")]
    assert [sense.is_trivial for sense in entry.senses] == [False, False, True]
    assert not Sense("see you tomorrow").is_trivial


def test_lookup_in_every_spelling(cedict):
    assert cedict.lookup("随着") == cedict.lookup("隨著") == cedict.lookup("隨着") != []
    assert cedict.lookup("ｔ恤")[0].simplified == "T恤"
    assert cedict.lookup("书书书") == []


def test_a_simplified_form_is_not_simplified_again(cedict):
    assert "什麼么".translate(str.maketrans(cedict.simplifications)) == "什么么"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
def test_plain_gzipped_and_zipped_read_alike(tmp_path, small_dictionary, encoding):
    content = SMALL_DICTIONARY.replace("\n", "\r\n\r\n").encode(encoding)
    (tmp_path / "d.u8").write_bytes(content)
    (tmp_path / "d.GZ").write_bytes(gzip.compress(content))
    with zipfile.ZipFile(tmp_path / "d.zip", "w") as archive:
        archive.writestr("cedict_ts.u8", content)
    expected = list(Dictionary(small_dictionary))
    assert [list(Dictionary(path)) for path in tmp_path.iterdir()] == [expected] * 3


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (SMALL_DICTIONARY + "书 [shu1] book\n", r"d\.txt:9: not a CC-CEDICT entry"),
        ("#! entries=9\n" + SMALL_DICTIONARY, "has 8 entries, not 9"),
        ("", "has 0 entries"),
    ],
)
def test_a_bad_file_is_named(tmp_path, content, message):
    (tmp_path / "d.txt").write_text(content)
    with pytest.raises(DuanciError, match=message):
        list(Dictionary(tmp_path / "d.txt"))


def test_the_2026_version_reads(shared, cedict):
    newer = Dictionary(shared / "data/senses/cedict/cedict-2026-06-12.txt.gz")
    assert len(newer.headwords()) > len(cedict.headwords()) > 190_000
    assert newer.lookup("一點兒")[0].marked_pinyin == "yī diǎnr"
