"""The documents of an EPUB 2 or 3, in spine order. Nothing is unpacked to disk."""

import io
import posixpath
import zipfile
from collections import defaultdict
from pathlib import Path
from urllib.parse import unquote, urldefrag
from xml.etree import ElementTree

from duanci.books.book import Line
from duanci.books.markup import Document
from duanci.errors import DuanciError, blaming
from duanci.text.reading import stream_lines

MOST_TEXT_BYTES = 64 << 20
MOST_UNPACKED_BYTES = 1 << 30  # with its pictures and fonts
_DOCUMENT_TYPES = ("application/xhtml+xml", "text/html", "application/x-dtbook+xml")


def read_epub(path: Path) -> tuple[str, list[Line]]:
    """The title and the lines."""
    remedy = "the EPUB is truncated or damaged, so get a whole copy"
    with blaming(path, remedy), zipfile.ZipFile(path) as archive:
        return _Epub(path, archive).read()


def too_large(path: Path) -> DuanciError:
    limits = f"{MOST_TEXT_BYTES >> 20} MB of text, or {MOST_UNPACKED_BYTES >> 20} MB in all"
    return DuanciError(f"{path}: unpacks to over {limits}; split the book")


class _Epub:
    def __init__(self, path: Path, archive: zipfile.ZipFile) -> None:
        self._path, self._archive, self._room = path, archive, MOST_TEXT_BYTES
        self._members = {member.filename: member for member in archive.infolist()}
        if sum(member.file_size for member in archive.infolist()) > MOST_UNPACKED_BYTES:
            raise too_large(path)
        self._encrypted: set[str] = set()
        if "META-INF/encryption.xml" in self._members:  # Fonts alone are often listed there.
            references = self._xml("META-INF/encryption.xml").iterfind(".//{*}CipherReference")
            self._encrypted = {_resolve("", item.get("URI", "")) for item in references}

    def read(self) -> tuple[str, list[Line]]:
        roots = self._xml("META-INF/container.xml").iterfind(".//{*}rootfile")
        name = next((root.get("full-path", "") for root in roots), "")
        package = self._xml(name)
        items = {item.get("id"): item for item in package.iterfind("{*}manifest/{*}item")}
        spine = []
        for reference in package.iterfind("{*}spine/{*}itemref"):
            if (item := items.get(reference.get("idref"))) is None:
                raise self._lacks(f"the spine item {reference.get('idref')}")
            if item.get("media-type", "text/html").lower() in _DOCUMENT_TYPES:
                spine.append(_resolve(name, item.get("href", "")))
        if (
            sum(self._member(document, "the spine item").file_size for document in spine)
            > self._room
        ):
            raise too_large(self._path)

        contents = self._contents(name, [*items.values()])
        lines = []
        for document in spine:
            own = contents.get(document, {}) if contents else None
            lines += Document(self._text(document), own).lines
        return " ".join(package.findtext(".//{*}title", "").split()), lines

    def _contents(
        self, package: str, items: list[ElementTree.Element]
    ) -> dict[str, dict[str, str]]:
        """Chapter titles by document, then by id. A book reads well enough without them."""
        links: dict[tuple[str, str], str] = {}
        for item in items:
            if links or (name := _resolve(package, item.get("href", ""))) not in self._members:
                continue
            if "nav" in item.get("properties", "").split():
                links = {
                    (name, href): title for href, title in Document(self._text(name)).links.items()
                }
            elif item.get("media-type") == "application/x-dtbncx+xml":
                for point in self._xml(name).iterfind(".//{*}navPoint"):
                    for content in point.iterfind("{*}content"):
                        links[name, content.get("src", "")] = point.findtext(".//{*}text", "")
        contents: dict[str, dict[str, str]] = defaultdict(dict)
        for (source, href), title in links.items():
            contents[_resolve(source, href)][unquote(urldefrag(href).fragment)] = " ".join(
                title.split()
            )
        return contents

    def _member(self, name: str, what: str) -> zipfile.ZipInfo:
        if name not in self._members:
            raise self._lacks(f"{what} {name}")
        if name in self._encrypted or self._members[name].flag_bits & 1:
            raise DuanciError(f"{self._path}: is encrypted; get a copy without DRM or a password")
        return self._members[name]

    def _bytes(self, name: str) -> bytes:
        member = self._member(name, "the file")
        self._room -= member.file_size
        if self._room < 0:
            raise too_large(self._path)
        with self._archive.open(member) as file:
            return file.read(member.file_size)

    def _text(self, name: str) -> str:
        return "\n".join(stream_lines(io.BytesIO(self._bytes(name)), f"{self._path}: {name}"))

    def _xml(self, name: str) -> ElementTree.Element:
        """ElementTree never fetches an entity, and expat bounds their expansion."""
        with blaming(f"{self._path}: {name}", "the EPUB is damaged, so get a whole copy"):
            return ElementTree.fromstring(self._text(name).lstrip())

    def _lacks(self, what: str) -> DuanciError:
        return DuanciError(f"{self._path}: lacks {what}; get a whole copy of the EPUB")


def _resolve(source: str, href: str) -> str:
    """The member that a link in the member `source` names."""
    target = unquote(urldefrag(href).url)
    return (
        posixpath.normpath(posixpath.join(posixpath.dirname(source), target)) if target else source
    )
