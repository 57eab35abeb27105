"""One CC-CEDICT entry, and the senses in it."""

import re
from typing import NamedTuple

from duanci.dictionary.pinyin import with_tone_marks

_REFERENCE = re.compile(r"(?:([^\s|\[\](),:;]+)\|)?([^\s|\[\](),:;]+)\[([^\[\]]+)\]")
_GLOSS = re.compile(r"(?:\([^()]*\)|[^;])+")  # A semicolon in brackets does not end a gloss.
_TRIVIAL = re.compile(
    r"(?:\([^()]*\) )?(?:"
    r"(?:[\w-]+ ){0,2}variant of |also written |(?:also|taiwan|colloquial|old) pr\. "
    r"|(?:see(?: also)?|used in|same as) \S*[^\x00-\x7f]"
    r")",
    re.IGNORECASE,
)


class Reference(NamedTuple):
    traditional: str
    simplified: str
    pinyin: str


class Sense(NamedTuple):
    """One `/` field. A `CL:` field has `is_classifier` set and the prefix removed."""

    text: str
    is_classifier: bool = False

    @property
    def glosses(self) -> list[str]:
        return [gloss.strip() for gloss in _GLOSS.findall(self.text) if gloss.strip()]

    @property
    def references(self) -> list[Reference]:
        """The entries that it names, as `個|个[ge4]` or `人[ren2]`."""
        return [
            Reference(old or new, new, pinyin) for old, new, pinyin in _REFERENCE.findall(self.text)
        ]

    @property
    def is_trivial(self) -> bool:
        """A cross-reference or a note on pronunciation, with no meaning of its own."""
        return all(_TRIVIAL.match(gloss) for gloss in self.glosses)


class Entry(NamedTuple):
    traditional: str
    simplified: str
    pinyin: str  # numbered, with a space between syllables
    definition: str  # the `/` fields, without the outer slashes

    @property
    def spellings(self) -> set[str]:
        """Both scripts, and traditional as Hong Kong (着) and everyday Taiwan (台) write it."""
        spellings = {self.traditional, self.simplified}
        if "着" in self.simplified or "臺" in self.traditional:
            spellings.add(self.traditional.replace("著", "着").replace("臺", "台"))
        return spellings

    @property
    def marked_pinyin(self) -> str:
        return with_tone_marks(self.pinyin)

    @property
    def senses(self) -> list[Sense]:
        fields = filter(None, map(str.strip, self.definition.split("/")))
        return [Sense(field.removeprefix("CL:"), field.startswith("CL:")) for field in fields]

    @property
    def classifiers(self) -> list[Reference]:
        """From `CL:` fields, and from `(CL:…)` notes within a sense."""
        notes = re.findall(r"CL:([^/)]*)", self.definition)
        return [reference for note in notes for reference in Sense(note).references]
