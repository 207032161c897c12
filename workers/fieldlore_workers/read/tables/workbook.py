"""Excel and OpenDocument workbooks."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date, time
from functools import partial
from pathlib import Path, PurePath
from typing import Any, cast

from python_calamine import (
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    MergedCellsNotSupported,
    PasswordError,
    SheetTypeEnum,
)

from fieldlore_schemas.passages import Passage
from fieldlore_schemas.reading import Reading
from fieldlore_workers.read.tables.cases import passages
from fieldlore_workers.read.tables.header import gridded, stacked
from fieldlore_workers.read.tables.table import Row, Table
from fieldlore_workers.read.tables.workbook_parts import check_extent, comments_of
from fieldlore_workers.read.unreadable import Unreadable

_LABEL_CHARACTERS = 100


def read_workbook(path: Path, name: str, reading: Reading) -> Iterator[Passage]:
    sheets, comments = sheets_of(path, name), comments_of(path)
    tables: list[Table] = []
    for sheet in sheets:
        is_unnamed = sheet.name.rstrip("0123456789 ").casefold() in ("sheet", "tabelle", "feuil", "hoja", "工作表")
        title = PurePath(name).stem if is_unnamed else sheet.name
        tables += (gridded(title, rows, reading, sheet.name) for rows in stacked(partial(rows_in, sheet)))
        tables[-1] = replace(tables[-1], comments=tuple(comments.get(sheet.name, ())))
    return passages(tables, name, reading)


def sheets_of(path: Path, name: str) -> list[CalamineSheet]:
    check_extent(path, name)
    try:
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            grids = (sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet)
            return [_sheet(book, sheet) for sheet in grids]
    except PasswordError as error:
        raise Unreadable(f"{name} is protected by a password. Save a copy without one.") from error


def _sheet(book: CalamineWorkbook, name: str) -> CalamineSheet:
    try:
        return book.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:  # in OpenDocument
        return book.get_sheet_by_name(name, load_merged_cells=False)


def rows_in(sheet: CalamineSheet) -> Iterator[Row]:
    """Rows from the first, and cells from column A. A label merged down several rows is in each of them."""
    if sheet.start is None:
        return
    merged = dict[int, list[tuple[int, int]]]()
    for (top, left), (bottom, _) in _merged(sheet):
        merged.setdefault(top, []).append((left, bottom))
    carried = dict[int, tuple[str, int]]()
    width = sheet.start[1] + sheet.width
    rows = cast(Iterator[list[Any]], sheet.iter_rows(preserve_errors=True))
    for n, values in enumerate(rows):
        cells = [""] * (width - len(values)) + [value if type(value) is str else _shown(value) for value in values]
        carried = {column: held for column, held in carried.items() if held[1] >= n}
        for column, (label, _) in carried.items():
            cells[column] = cells[column] or label
        for column, bottom in merged.get(n, ()):
            if column < width and len(cells[column]) <= _LABEL_CHARACTERS:
                carried[column] = cells[column], bottom
        yield n + 1, cells


def _merged(sheet: CalamineSheet) -> list[tuple[tuple[int, int], tuple[int, int]]]:
    try:
        return sheet.merged_cell_ranges or []
    except MergedCellsNotSupported:
        return []


def _shown(value: object) -> str:
    if isinstance(value, CellError):
        return value.value
    if isinstance(value, float):
        return f"{value:.15g}"  # all the digits that a spreadsheet keeps
    return value.isoformat() if isinstance(value, date | time) else str(value)
