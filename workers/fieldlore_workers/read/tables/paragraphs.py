"""The paragraphs and list items within one cell, which may be written in HTML."""

import re
from html import unescape
from html.parser import HTMLParser
from typing import NamedTuple

from fieldlore_schemas.passages import Role
from fieldlore_workers.read.cut import PASSAGE_CHARACTERS, pieces
from fieldlore_workers.read.superscripts import Raised, on_the_line

_BLOCKS = "p|div|li|ul|ol|h1|h2|h3|h4|h5|h6|pre|blockquote|table|tr|br|hr|dd|dt"
_INLINE = "a|b|i|u|s|em|strong|strike|span|code|kbd|sub|sup|img|font|td|th|tbody|thead|html|body|dl|del|script|style"
_HTML = re.compile(rf"</(?:{_BLOCKS}|{_INLINE})>|<(?:br|p) ?/?>", re.IGNORECASE)
_STRUCK = ("del", "s", "strike")
_ENTITY = re.compile(r"&#?\w{2,8};")
_BLOCK_TAGS, _INLINE_TAGS = frozenset(_BLOCKS.split("|")), frozenset(_INLINE.split("|"))
# A line that starts in lower case, after one that ends mid-sentence, was only wrapped.
_WRAP = re.compile(r"(?<=[\w,]) ?\r?\n(?=[a-z]\w|a )")
_MARKER = re.compile(r"(?:([-*•·])|\d{1,2}[.)])\s+(?=\S)")


class Paragraph(NamedTuple):
    words: str
    role: Role = "paragraph"
    marker: str = ""
    depth: int = 0


def paragraphs(value: str) -> list[Paragraph]:
    if "<" in value and _HTML.search(value):
        found = _Page(value).paragraphs
    else:
        value = _ENTITY.sub(lambda entity: unescape(entity[0]), value) if "&" in value else value
        if "\n" not in value and "\r" not in value and len(value) <= PASSAGE_CHARACTERS:
            return [Paragraph(value)]
        found = [_line(words) for line in _WRAP.sub(" ", value).splitlines() if (words := line.strip())]
    return [
        each._replace(words=each.words[start:end], marker="" if start else each.marker)
        for each in found
        for start, end in pieces(each.words, 0, len(each.words))
    ]


def plain(value: str) -> str:
    if "<" not in value and "&" not in value:
        return value
    return " ".join(each.words for each in paragraphs(value))


def _line(words: str) -> Paragraph:
    if marker := _MARKER.match(words):
        return Paragraph(words[marker.end() :], "item" if marker[1] else "step", marker[0])
    return Paragraph(words)


class _Page(HTMLParser):
    def __init__(self, html: str) -> None:
        super().__init__()
        self.paragraphs: list[Paragraph] = []
        self.words: list[str] = []
        self.lists: list[int | None] = []  # how far each open list has counted, or None for bullets
        self.form = Paragraph("")
        self.open: set[str] = set()
        self.closings = set(_HTML.findall(html.lower()))
        self.feed(html)
        self.close()
        self._finish()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if f"</{tag}>" in self.closings:  # otherwise it may be a placeholder
            self.open.add(tag)
        if tag in _BLOCK_TAGS:
            self._finish()
        elif tag not in _INLINE_TAGS:  # more likely a placeholder, as in "drain <node>"
            self.words.append(self.get_starttag_text() or "")
        if tag in ("ul", "ol"):
            self.lists.append(0 if tag == "ol" else None)
        elif tag == "li":
            self.form = self._item()
        elif tag == "pre":
            self.form = Paragraph("", "code")

    def handle_endtag(self, tag: str) -> None:
        self.open.discard(tag)
        if tag in _BLOCK_TAGS:
            self._finish()
            self.form = Paragraph("")
        if tag in ("ul", "ol") and self.lists:
            self.lists.pop()
        elif tag in ("td", "th"):
            self.words.append(" ")

    def handle_data(self, data: str) -> None:
        if self.cdata_elem not in ("script", "style") and self.open.isdisjoint(_STRUCK):
            self.words.append(Raised(data) if "sup" in self.open else data)

    def _item(self) -> Paragraph:
        depth = max(len(self.lists) - 1, 0)
        if not self.lists or (counted := self.lists[-1]) is None:
            return Paragraph("", "item", "- ", depth)
        self.lists[-1] = counted + 1
        return Paragraph("", "step", f"{counted + 1}. ", depth)

    def _finish(self) -> None:
        text, self.words = on_the_line(self.words), []
        if words := text.strip() if self.form.role == "code" else " ".join(text.split()):
            self.paragraphs.append(self.form._replace(words=words))
            self.form = Paragraph("")
