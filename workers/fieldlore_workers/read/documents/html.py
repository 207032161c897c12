"""Web pages, and mail written as HTML. Nothing that a page links to is fetched."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import count, groupby
from pathlib import Path

from lxml import etree
from lxml.html import HtmlElement, HTMLParser

from fieldlore_schemas.passages import Passage
from fieldlore_schemas.reading import Reading
from fieldlore_workers.read.documents.grid import Cell, table
from fieldlore_workers.read.documents.parts import Part, passages, prose, sole_heading, tidy, title_from
from fieldlore_workers.read.limits import NESTING
from fieldlore_workers.read.superscripts import Raised, on_the_line
from fieldlore_workers.read.text import decoded
from fieldlore_workers.read.unreadable import Unreadable

_UNSEEN = {"head", "script", "style", "template", "noscript", "svg", "iframe", "select", "button", "nav", "dialog"}
_UNSEEN |= {"del", "s", "strike"}  # struck out, so no longer advice
_HIDING_STYLE = re.compile(r"display: ?none|visibility: ?hidden|opacity: ?0(?![.\d])", re.IGNORECASE)
_NO_SIZE = re.compile(r"font-size: ?0(?![.\d])", re.IGNORECASE)
_HIDING_CLASSES = {"hidden", "sr-only", "visually-hidden", "d-none", "headerlink", "hash-link"}
_FURNITURE_ROLES = {"navigation", "banner", "contentinfo", "search", "dialog", "alertdialog", "menu"}
_FURNITURE_NAME = re.compile(
    r"(?:^| )(?:cookie[-_]?(?:banner|bar|consent|notice)|onetrust|breadcrumbs?|navbar|gmail_signature|moz-signature)",
    re.IGNORECASE,
)
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BLOCKS = {"address", "article", "aside", "blockquote", "caption", "center", "dd", "details", "div", "dl", "dt"}
_BLOCKS |= {"fieldset", "figcaption", "figure", "footer", "form", "header", "hr", "li", "main", "ol", "p", "section"}
_BLOCKS |= {"summary", "td", "th", "tr", "ul", "body", *_HEADINGS}
_BREAK = Part("", "")


def read_html(path: Path, name: str, reading: Reading) -> Iterator[Passage]:
    title, parts = page(decoded(path, name), name)
    return passages(parts, sole_heading(parts) or title or title_from(name))


def page(markup: str, name: str, *, quotations_aside: bool = False) -> tuple[str, list[Part]]:
    """The page's declared title, and its parts."""
    parser = HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True, no_network=True)
    root = etree.fromstring(markup.encode(errors="replace"), parser)
    if root is None:
        return "", []
    if root.xpath(f"boolean({'/*' * (NESTING + 1)})"):
        raise Unreadable(f"{name} nests its tags more than {NESTING} deep. Save it as text or PDF.")
    parts, paragraphs = _Walk(quotations_aside).block(root), count(1)
    placed = [part if part.where else replace(part, where=f"paragraph {next(paragraphs)}") for part in parts]
    return tidy(root.findtext("head/title") or ""), placed


def _is_unseen(element: HtmlElement) -> bool:
    style = element.get("style", "")
    # Mail layouts set no size on a container, and a real one on what it holds.
    hidden = "hidden" in element.attrib or _HIDING_STYLE.search(style) or (_NO_SIZE.search(style) and not len(element))
    return element.tag in _UNSEEN or bool(hidden) or not _HIDING_CLASSES.isdisjoint(element.classes)


def _is_furniture(element: HtmlElement) -> bool:
    if element.tag in ("header", "footer", "aside"):  # within the content, these are its title and call-outs
        return not element.xpath("ancestor::main | ancestor::article | ancestor::section | .//h1")
    names = f"{element.get('id', '')} {element.get('class', '')}"
    is_named = element.tag not in ("html", "body") and _FURNITURE_NAME.search(names)
    return element.get("role") in _FURNITURE_ROLES or bool(is_named)


def _span(cell: HtmlElement, attribute: str) -> int:
    value = cell.get(attribute, "")[:4]
    return min(max(int(value), 1), 1000) if value.isdecimal() else 1


def _listed(parts: list[Part], *, numbered: bool) -> list[Part]:
    """A list item's first paragraph is the item, and whatever follows is nested in it."""
    nested = [replace(part, depth=part.depth + 1) for part in parts]
    if parts and parts[0].role == "paragraph":
        nested[0] = replace(parts[0], role="step" if numbered else "item")
    return nested


@dataclass
class _Walk:
    quotations_aside: bool
    tables: Iterator[int] = field(default_factory=lambda: count(1))

    def block(self, element: HtmlElement) -> list[Part]:
        parts: list[Part] = []
        for is_text, run in groupby(self._content(element), lambda found: isinstance(found, str)):
            if is_text:  # two line breaks in a row end a paragraph
                paragraphs = (
                    tidy(words) for words in re.split("\0 ?\0", " ".join(on_the_line(map(_text, run)).split()))
                )
                parts += (prose(words, "") for words in paragraphs if words)
            else:
                parts += (part for part in run if isinstance(part, Part) and part.words)
        return parts

    def _content(self, element: HtmlElement) -> list[str | Part]:
        found: list[str | Part] = [element.text or ""]
        for child in element:
            found += () if _is_unseen(child) else self._child(child)
            found.append(child.tail or "")
        return found

    def _child(self, element: HtmlElement) -> list[str | Part]:
        if element.tag == "br":
            return [" \0"]  # the parser lets no NUL through, and `tidy` drops this one
        if element.tag == "sup":
            mark = "".join(map(_text, self._content(element)))
            is_footnote = mark.strip().isdecimal() and element.xpath("(parent::a | .//a)[contains(@href, '#')]")
            return [] if is_footnote else [Raised(mark)]
        if element.tag == "pre":
            return [Part("".join(map(_text, self._content(element))).replace(" \0", "\n").strip("\n"), "", "code")]
        if element.tag != "table" and element.tag not in _BLOCKS:
            return self._content(element)
        parts = self._table(element) if element.tag == "table" else self.block(element)
        if parts and element.tag in _HEADINGS:
            words = " ".join(part.marker + part.words for part in parts)
            parts = [Part(words, "", "heading", level=_HEADINGS[element.tag])]
        elif element.tag == "li":
            parts = _listed(parts, numbered=bool(element.xpath("parent::ol")))
        if _is_furniture(element) or (self.quotations_aside and element.tag == "blockquote"):
            parts = [replace(part, aside=True) for part in parts]
        return [_BREAK, *parts]

    def _table(self, element: HtmlElement) -> list[Part]:
        rows = [row for row in element.xpath("tr | */tr") if not _is_unseen(row)]
        if not rows or element.get("role") == "presentation" or element.find(".//table") is not None:
            return self.block(element)  # such a table only lays the page out
        has_header = bool(rows[0].xpath("self::*[parent::thead or (th and not(td))]"))
        captions = [part for caption in element.findall("caption") for part in self.block(caption)]
        place = f"table {next(self.tables)}"
        return [*captions, *table(list(self._rows(rows)), place, has_header=has_header or None)]

    def _rows(self, rows: list[HtmlElement]) -> Iterator[list[Cell]]:
        taken_until: dict[int, int] = {}  # the row at which each column is free of a cell from above
        for number, row in enumerate(rows):
            column, cells = 0, []
            for cell in (cell for cell in row.xpath("td | th") if not _is_unseen(cell)):
                while taken_until.get(column, 0) > number:
                    column += 1
                cells.append(Cell(column, self.block(cell), span := _span(cell, "colspan")))
                taken_until |= dict.fromkeys(range(column, column + span), number + _span(cell, "rowspan"))
                column += span
            yield cells


def _text(found: str | Part) -> str:
    return found if isinstance(found, str) else found.words and f"{found.words}\n"
