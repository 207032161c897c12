"""PDF files. A page is read from its text layer, in the order it was written, or by OCR where it has none."""

import math
import re
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Any

import pdfplumber
import pypdfium2
from pdfplumber.page import Page as Sheet
from pdfplumber.table import Table
from pdfplumber.utils.text import LIGATURES

from fieldlore_schemas.passages import Passage
from fieldlore_schemas.reading import Reading
from fieldlore_workers.read.documents.grid import Cell, table
from fieldlore_workers.read.documents.lines import Line
from fieldlore_workers.read.documents.ocr import PIXELS_READ, scanned
from fieldlore_workers.read.documents.pages import Page, paged
from fieldlore_workers.read.documents.parts import Part, has_marker, tidy, title_from
from fieldlore_workers.read.limits import PAGES
from fieldlore_workers.read.superscripts import Raised, on_the_line
from fieldlore_workers.read.unreadable import Unreadable

Word = dict[str, Any]
_NO_TITLE = re.compile(r"^(?:untitled|microsoft |powerpoint pres|slide \d|document ?\d*$)|\.\w{3,4}$", re.IGNORECASE)
_STAMP = 100  # characters: a scanner may add a line of text to the picture of a page
_MOST_RULES = 2000  # more is a drawing, and the search for tables crosses every rule with every other


def read_pdf(path: Path, name: str, reading: Reading) -> Iterator[Passage]:
    with _opened(path, name) as document, pdfplumber.open(path) as layout:
        if len(document) > PAGES:
            raise Unreadable(f"{name} has more than {PAGES:,} pages. Split it, and publish the parts.")
        title = tidy(document.get_metadata_value("Title"))
        pages = (_page(sheet, document, name) for sheet in layout.pages)
        yield from paged(pages, title if title and not _NO_TITLE.search(title) else title_from(name))


def _opened(path: Path, name: str) -> Any:
    try:
        return pypdfium2.PdfDocument(path)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY):
            raise Unreadable(f"{name} is encrypted. Save a copy without a password, and publish that.") from error
        raise


def _page(sheet: Sheet, document: Any, name: str) -> Page:
    where = f"page {sheet.page_number}"
    try:
        if not _needs_ocr(sheet):
            return _typeset(sheet, where)
        drawn = document[sheet.page_number - 1]
        return scanned(drawn.render(math.sqrt(PIXELS_READ / math.prod(drawn.get_size()))).to_pil(), where, name)
    finally:
        sheet.close()  # or every character of every page is kept


def _needs_ocr(sheet: Sheet) -> bool:
    legible = sum(not char["text"].isspace() and not char["text"].startswith("(cid:") for char in sheet.chars)
    if not legible:
        return bool(sheet.images or sheet.curves or any(char["text"].strip() for char in sheet.chars))
    pictured = sum(image["width"] * image["height"] for image in sheet.images)
    return legible < _STAMP and pictured > 0.8 * sheet.width * sheet.height


def _typeset(sheet: Sheet, where: str) -> Page:
    words = sheet.extract_words(use_text_flow=True, return_chars=True, x_tolerance_ratio=0.15)
    found = sheet.find_tables() if len(sheet.edges) < _MOST_RULES else []
    tables: list[tuple[float, list[Part]]] = []
    for ruled in found:
        rows = _rows(ruled, words)
        if sum(sum(bool(cell.words) for cell in row) > 1 for row in rows) > 1:  # or it is only a frame
            tables.append((ruled.bbox[1], list(table(rows, f"{where}, table {len(tables) + 1}"))))
            cells = ruled.cells
            words = [word for word in words if not (_within(word, ruled.bbox) and any(_within(word, c) for c in cells))]
    return Page(where, sheet.height, [line for line in map(_line, _runs(words)) if line.words], tables)


def _rows(ruled: Table, words: list[Word]) -> list[list[Cell]]:
    rows = []
    for row in ruled.rows:
        near = [word for word in words if _within(word, row.bbox)]
        boxes = [(column, box) for column, box in enumerate(row.cells) if box]
        ends = [*(column for column, _ in boxes[1:]), len(row.cells)]
        said = (_words([word for word in near if _within(word, box)]) for _, box in boxes)
        cells = zip(boxes, ends, said, strict=True)
        rows.append([Cell(column, [Part(text, "")], end - column) for (column, _), end, text in cells if text])
    return [row for row in rows if row]


def _within(word: Word, box: tuple[float, float, float, float]) -> bool:
    across, down = (word["x0"] + word["x1"]) / 2, (word["top"] + word["bottom"]) / 2
    return bool(box[0] <= across < box[2] and box[1] <= down < box[3])


def _runs(words: list[Word]) -> list[list[Word]]:
    runs: list[list[Word]] = []
    for word in words:
        if runs and _follows(runs[-1], word):
            runs[-1].append(word)
        else:
            runs.append([word])
    return runs


def _follows(run: list[Word], word: Word) -> bool:
    last, height = run[-1], word["bottom"] - word["top"]
    is_level = min(last["bottom"], word["bottom"]) - max(last["top"], word["top"]) > 0.4 * min(height, last["height"])
    # A bullet may hang far from its words, and a line's number stands just clear of them.
    reach = 2.5 if len(run) > 1 else 5 if has_marker(f"{last['text']} ") else 0.9 if last["text"].isdecimal() else 2.5
    return bool(is_level and -height / 2 < word["x0"] - last["x1"] < reach * height)


def _words(run: list[Word]) -> str:
    written: list[str] = []
    base = None  # the last character that stood on the line
    for before, word in zip([None, *run], run, strict=False):
        size = word["chars"][0]["size"]
        written.append("" if before and -size < word["x0"] - before["x1"] < size / 20 else " ")
        for char in word["chars"]:
            text = LIGATURES.get(char["text"], char["text"])
            if base and _is_raised(char, base):
                written.append(Raised(text))
            else:
                written.append(text)
                base = char
    return tidy(on_the_line(written))


def _is_raised(char: Word, base: Word) -> bool:
    rise = base["bottom"] - char["bottom"]
    return bool(char["upright"] and char["size"] < 0.85 * base["size"] and 0.2 * base["size"] < rise < base["size"])


def _line(run: list[Word]) -> Line:
    chars, last = [char for word in run for char in word["chars"]], run[-1]
    size = median(char["size"] for char in chars)
    is_bold = all("bold" in str(char["fontname"]).lower() for char in chars)
    return Line(_words(run), run[0]["x0"], last["top"], last["x1"], last["bottom"], size, is_bold)
