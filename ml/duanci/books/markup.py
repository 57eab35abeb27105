"""The running text of an HTML or XHTML document."""

from collections.abc import Mapping
from html.parser import HTMLParser

from duanci.books.book import Line

_HEADINGS = frozenset(("h1", "h2", "h3"))
_BLOCKS = _HEADINGS | {
    *("address", "article", "aside", "blockquote", "body", "caption", "dd", "div", "dt"),
    *("figcaption", "footer", "h4", "h5", "h6", "header", "hr", "li", "nav", "ol", "p", "pre"),
    *("section", "table", "td", "th", "tr", "ul"),
}
_UNREAD = frozenset(("script", "style", "template", "title"))
_RUBY_TEXT = frozenset(("rt", "rp", "rtc"))


class Document(HTMLParser):
    """`contents` has the title of the chapter that starts at each id, with "" for the top.

    Without it, headings start the chapters. `links` has the text of each link in a `nav`.
    """

    def __init__(self, markup: str, contents: Mapping[str, str] | None = None) -> None:
        super().__init__()
        self.title, self._contents = "", contents
        self.lines: list[Line] = []
        self.links: dict[str, str] = {}
        self._pieces: list[str] = []
        self._chapter = (contents or {}).get("", "")
        self._unread = self._link = ""
        self._in_ruby_text = self._in_heading = self._in_pre = self._in_contents = False
        self.feed(markup)
        self.close()
        self._end_block("end")

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        values = {name: value or "" for name, value in attrs}
        if tag in _BLOCKS or tag == "br":
            self._end_block("break" if tag == "br" else "end")
        if self._contents and (anchor := values.get("id") or values.get("name")):
            self._chapter = self._contents.get(anchor, self._chapter)
        if tag in _UNREAD:
            self._unread = self._unread or tag
        elif tag in _RUBY_TEXT or tag in ("rb", "ruby"):  # Ruby text needs no end tag.
            self._in_ruby_text = tag in _RUBY_TEXT
        elif tag == "nav":
            self._in_contents = "toc" in values.get("epub:type", "toc").split()
        elif tag == "a" and self._in_contents and values.get("href") not in self.links:
            self._link = values.get("href", "")
        self._in_heading |= tag in _HEADINGS
        self._in_pre |= tag == "pre"

    def handle_endtag(self, tag: str) -> None:
        if tag in _BLOCKS:
            self._end_block("end")
        self._unread = "" if tag == self._unread else self._unread
        self._link = "" if tag == "a" else self._link
        self._in_ruby_text &= not (tag in _RUBY_TEXT or tag == "ruby" or tag in _BLOCKS)
        self._in_heading &= tag not in _HEADINGS
        self._in_pre &= tag != "pre"

    def handle_data(self, data: str) -> None:
        if self._unread == "title":
            self.title = self.title or " ".join(data.split())
        elif not (self._unread or self._in_ruby_text):
            self._pieces.append(data)
            if self._link:
                self.links[self._link] = self.links.get(self._link, "") + data

    def _end_block(self, end: str) -> None:
        text, self._pieces = "".join(self._pieces).strip(" \t\n"), []
        if not text.strip():
            if self.lines and end == "end":
                self.lines[-1] = self.lines[-1]._replace(end=end)
            return
        if self._in_heading and self._contents is None:
            self._chapter = " ".join(text.split())
        lines = [Line(line, "break" if self._in_pre else "wrap") for line in text.split("\n")]
        lines[-1] = lines[-1]._replace(end=end)
        lines[0], self._chapter = lines[0]._replace(title=self._chapter), ""
        self.lines += lines
