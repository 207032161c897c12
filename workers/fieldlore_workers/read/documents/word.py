"""Word documents, as they read with tracked changes accepted."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

import docx
from docx.document import Document
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import nsmap, qn
from lxml.etree import XPath

from fieldlore_schemas.passages import Passage
from fieldlore_schemas.reading import Reading
from fieldlore_workers.read.documents.grid import Cell, table
from fieldlore_workers.read.documents.office import check_unlocked
from fieldlore_workers.read.documents.parts import Outline, Part, prose, sole_heading, tidy, title_from
from fieldlore_workers.read.documents.teams import credited, turns
from fieldlore_workers.read.superscripts import Raised, on_the_line
from fieldlore_workers.read.writer import written

Element = Any  # python-docx gives each tag a class of its own, with attributes made at run time


def _path(expression: str) -> Any:
    return XPath(expression, namespaces={"w": nsmap["w"]})


_ON = "[not(@w:val = '0' or @w:val = 'false' or @w:val = 'off')]"
# The library's own `text` passes over tracked insertions, fields and content controls.
_RUNS = _path(f".//w:r[count(ancestor::w:p) = $depth][not(w:rPr/w:vanish{_ON} or ancestor::w:moveFrom)]")
_STRUCK = _path(f"w:rPr/w:strike{_ON} | w:rPr/w:dstrike{_ON} | ancestor::w:del | ancestor::w:tr/w:trPr/w:del")
_RAISED = _path("w:rPr/w:vertAlign[@w:val = 'superscript']")
_DEPTH = _path("count(ancestor-or-self::w:p)")
# A text box is stored twice: once for Word, and once as a fallback for older programs.
_BOXES = _path(".//w:txbxContent[count(ancestor::w:p) = $depth][not(ancestor::*[local-name() = 'Fallback'])]")
_REFERENCES = _path(".//w:commentReference | .//w:footnoteReference | .//w:endnoteReference")
_LEVEL, _LIST, _INDENT, _STYLE = (
    _path(f"w:pPr/{setting}/@w:val") for setting in ("w:outlineLvl", "w:numPr/w:numId", "w:numPr/w:ilvl", "w:pStyle")
)
_HAS_HEADER = _path(f"w:tr[1]/w:trPr/w:tblHeader{_ON}")
_WRAPPERS = {qn("w:sdt"), qn("w:sdtContent"), qn("w:customXml")}


def read_word(path: Path, name: str, reading: Reading) -> Iterator[Passage]:
    check_unlocked(path, name)
    with path.open("rb") as file:
        document = docx.Document(file)
    walk = _Walk(document)
    parts = turns([*walk.parts(document.element.body), *walk.unattached()])
    title = _title(parts) or title_from(name)
    tidied = (replace(part, words=tidy(part.words)) for part in parts)
    return written(credited(list(Outline(tidy(title)).pieces(tidied)), reading))


def _title(parts: list[Part]) -> str:
    """Further down, authors use the title's style only for its looks."""
    opening = [part for part in parts[:5] if part.role == "heading"]
    return next((part.words for part in opening if part.level == 0 or part.words == sole_heading(parts)), "")


def _words(paragraph: Element) -> str:
    runs = (run for run in _RUNS(paragraph, depth=_DEPTH(paragraph)) if not _STRUCK(run))
    return on_the_line(Raised(run.text) if _RAISED(run) else run.text for run in runs).strip()


def _all_words(element: Element) -> str:
    return " ".join(_words(paragraph) for paragraph in element.iter(qn("w:p")))


def _children(parent: Element, *tags: str) -> Iterator[Element]:
    for child in parent:
        if child.tag in _WRAPPERS:
            yield from _children(child, *tags)
        elif child.tag in map(qn, tags):
            yield child


def _related(document: Document, relation: str) -> list[Element]:
    found = (link.target_part for link in document.part.rels.values() if link.reltype == relation)
    return [child for part in found for child in parse_xml(part.blob)]


def _remarks(document: Document) -> Iterator[tuple[tuple[str, str], Part]]:
    for comment in document.comments:
        words = " ".join(_words(paragraph._p) for paragraph in comment.paragraphs)
        part = Part(words, "", "comment", practitioner=comment.author or None, happened_at=comment.timestamp)
        yield (qn("w:commentReference"), str(comment.comment_id)), part
    for kind, relation in (("footnote", RELATIONSHIP_TYPE.FOOTNOTES), ("endnote", RELATIONSHIP_TYPE.ENDNOTES)):
        for note in _related(document, relation):
            yield (qn(f"w:{kind}Reference"), note.get(qn("w:id"))), Part(_all_words(note), "", "note")


def _numbered_levels(document: Document) -> set[tuple[str, str]]:
    """The lists and indents that count, as opposed to those with bullets."""
    entries = _related(document, RELATIONSHIP_TYPE.NUMBERING)
    counting = _path("w:lvl[w:numFmt[@w:val != 'bullet' and @w:val != 'none']]/@w:ilvl")
    levels = {entry.get(qn("w:abstractNumId")): counting(entry) for entry in entries}
    lists = (entry for entry in entries if entry.tag == qn("w:num"))
    return {(str(one.numId), level) for one in lists for level in levels.get(str(one.abstractNumId.val), ())}


class _Walk:
    def __init__(self, document: Document) -> None:
        self.styles: dict[str, Element] = {style.styleId or "": style for style in document.styles.element.style_lst}
        self.numbered = _numbered_levels(document)
        self.remarks = dict(_remarks(document))
        self.paragraphs, self.tables = count(1), count(1)

    def parts(self, parent: Element, *, in_table: bool = False) -> Iterator[Part]:
        for child in _children(parent, "w:p", "w:tbl"):
            yield from self._table(child) if child.tag == qn("w:tbl") else self._paragraph(child, in_table)

    def unattached(self) -> Iterator[Part]:
        return (replace(part, where=f"{part.role}s") for part in self.remarks.values())

    def _table(self, element: Element) -> Iterator[Part]:
        place = f"table {next(self.tables)}"
        rows = [list(self._cells(row)) for row in _children(element, "w:tr")]
        return table(rows, place, has_header=bool(_HAS_HEADER(element)) or None)

    def _cells(self, row: Element) -> Iterator[Cell]:
        column = row.grid_before
        for cell in _children(row, "w:tc"):
            span = min(cell.grid_span, 63)  # the most columns that Word allows
            yield Cell(column, list(self.parts(cell, in_table=True)), span)
            column += span

    def _paragraph(self, element: Element, in_table: bool) -> Iterator[Part]:
        words = _words(element)
        where = f"paragraph {next(self.paragraphs)}" if words and not in_table else ""
        if words:
            yield self._styled(element, words, where)
        for box in _BOXES(element, depth=_DEPTH(element)):
            yield from self.parts(box, in_table=in_table)
        for reference in _REFERENCES(element):
            if remark := self.remarks.pop((reference.tag, reference.get(qn("w:id"))), None):
                yield replace(remark, where=", ".join(filter(None, (where, remark.role))))

    def _styled(self, element: Element, words: str, where: str) -> Part:
        styles = self._lineage(element)
        style = (styles[0].name_val or "").lower() if styles else ""
        level, listing, indent = (
            next((value for source in (element, *styles) for value in setting(source)), default)
            for setting, default in ((_LEVEL, "9"), (_LIST, "0"), (_INDENT, "0"))
        )
        if style == "title":
            return Part(words, where, "heading", level=0)
        if style.startswith(("toc ", "table of figures")):
            return Part(words, where, aside=True)
        if level != "9":  # 9 is body text
            return Part(words, where, "heading", level=int(level) + 1)
        if listing == "0":
            return prose(words, where)
        # The styles "List Bullet 2" and so on are lists of their own, nested only by their name.
        depth = int(style[-1]) - 1 if style.startswith("list ") and style[-1] in "2345" else min(int(indent), 8)
        return Part(words, where, "step" if (listing, indent) in self.numbered else "item", depth=depth)

    def _lineage(self, paragraph: Element) -> list[Element]:
        lineage: list[Element] = []
        name = next(iter(_STYLE(paragraph)), None)
        while name in self.styles and self.styles[name] not in lineage:
            lineage.append(self.styles[name])
            name = lineage[-1].basedOn_val
        return lineage
