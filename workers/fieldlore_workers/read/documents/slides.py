"""PowerPoint decks. A slide's title is the heading of all that is on it, and of its speaker notes."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import pptx
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.oxml import parse_xml
from pptx.oxml.ns import qn
from pptx.shapes.group import GroupShape

from fieldlore_schemas.passages import Passage
from fieldlore_schemas.reading import Reading
from fieldlore_workers.read.documents.grid import Cell, table
from fieldlore_workers.read.documents.office import check_unlocked
from fieldlore_workers.read.documents.parts import Outline, Part, prose, tidy, title_from
from fieldlore_workers.read.superscripts import Raised, on_the_line
from fieldlore_workers.read.writer import written

_FURNITURE = (PP_PLACEHOLDER.SLIDE_NUMBER, PP_PLACEHOLDER.FOOTER, PP_PLACEHOLDER.DATE, PP_PLACEHOLDER.HEADER)
_BULLETED = (PP_PLACEHOLDER.BODY, PP_PLACEHOLDER.OBJECT)


def read_slides(path: Path, name: str, reading: Reading) -> Iterator[Passage]:
    check_unlocked(path, name)
    with path.open("rb") as file:
        slides = list(pptx.Presentation(file).slides)
    title = (_title(slides[0]) if slides else "") or title_from(name)
    each = (Outline(title).pieces(_slide(slide, f"slide {number}")) for number, slide in enumerate(slides, 1))
    return written(piece for pieces in each for piece in pieces)


def _title(slide: Any) -> str:
    shape = slide.shapes.title
    return _all_words(shape.text_frame) if shape is not None and shape.has_text_frame else ""


def _all_words(frame: Any) -> str:
    return tidy(" ".join(_words(paragraph._p) for paragraph in frame.paragraphs))


def _words(paragraph: Any) -> str:
    return tidy(on_the_line(map(_run, paragraph.content_children)))


def _run(run: Any) -> str:
    style: Any = next(run.iterchildren(qn("a:rPr")), {})
    if style.get("strike", "noStrike") != "noStrike":
        return ""
    return Raised(run.text) if style.get("baseline", "0")[:1] not in "0-" else str(run.text)


def _slide(slide: Any, where: str) -> Iterator[Part]:
    yield Part(_title(slide), where, "heading", level=1)
    title = slide.shapes.title
    yield from _shapes((shape for shape in slide.shapes if shape != title), where)
    if slide.has_notes_slide and (notes := slide.notes_slide.notes_text_frame):
        yield from (Part(_words(paragraph._p), f"{where}, notes", "note") for paragraph in notes.paragraphs)


def _shapes(shapes: Iterable[Any], where: str) -> Iterator[Part]:
    for shape in sorted(shapes, key=lambda shape: (shape.top or 0, shape.left or 0)):
        if isinstance(shape, GroupShape):
            yield from _shapes(shape.shapes, where)
        elif shape.has_text_frame:
            kind = shape.placeholder_format.type if shape.is_placeholder else None
            parts = (_paragraph(paragraph, where, kind in _BULLETED) for paragraph in shape.text_frame.paragraphs)
            yield from (replace(part, aside=kind in _FURNITURE) for part in parts)
        elif getattr(shape, "has_table", False):
            rows = [list(_cells(row)) for row in shape.table.rows]
            yield from table(rows, where, has_header=(shape.table.first_row and len(rows) > 1) or None)
        elif getattr(shape, "has_chart", False) and shape.chart.has_title:
            yield Part(_all_words(shape.chart.chart_title.text_frame), f"{where}, chart")
        else:
            yield from _diagram(shape, where)


def _diagram(shape: Any, where: str) -> Iterator[Part]:
    """SmartArt keeps its words in a part of its own, which the library does not model."""
    for link in shape.element.xpath(".//@r:dm"):
        model = parse_xml(shape.part.related_part(link).blob)
        for paragraph in model.iter(qn("a:p")):
            yield Part(_words(paragraph), f"{where}, diagram", "item")


def _cells(row: Any) -> Iterator[Cell]:
    for column, cell in enumerate(row.cells):
        if not cell.is_spanned:
            parts = [_paragraph(paragraph, "", False) for paragraph in cell.text_frame.paragraphs]
            yield Cell(column, parts, min(cell.span_width, len(row.cells)))


def _paragraph(paragraph: Any, where: str, bulleted: bool) -> Part:
    words, element = _words(paragraph._p), paragraph._p
    if element.xpath("a:pPr/a:buAutoNum"):
        return Part(words, where, "step", depth=paragraph.level)
    part = prose(words, where)
    if part.role == "paragraph" and (bulleted or element.xpath("a:pPr/a:buChar")):
        part = part if element.xpath("a:pPr/a:buNone") else replace(part, role="item")
    return replace(part, depth=paragraph.level)
