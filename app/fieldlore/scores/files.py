"""The rows of a score file: CSV, JSON Lines, a JSON array or a workbook, told apart by their content.

A row's number is its line in the file, its row in the sheet or its place in the array.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime
from functools import lru_cache, partial
from itertools import chain, islice
from pathlib import Path
from typing import Any
from unicodedata import normalize
from zipfile import BadZipFile

import numpy as np
import orjson
from python_calamine import CalamineError

from fieldlore.scores.door import KEYS, Numbered
from fieldlore_schemas.reading import DateOrder
from fieldlore_workers.read.column_names import BLANKS, key
from fieldlore_workers.read.decoding import opened
from fieldlore_workers.read.limits import check_archive
from fieldlore_workers.read.tables.dates import moment, settled
from fieldlore_workers.read.tables.delimited import lines_of
from fieldlore_workers.read.tables.header import HEADER_WITHIN
from fieldlore_workers.read.tables.json_items import is_lines, items_of
from fieldlore_workers.read.tables.table import Row
from fieldlore_workers.read.tables.workbook import rows_in, sheets_of
from fieldlore_workers.read.unreadable import Unreadable

_NAME = "The score file"
_REQUIRED = ("agent", "field", "pass_rate")
_NUMBERS = ("pass_rate", "contradiction_penalty", "baseline_ratio")
_PERCENT = {f"{name}_{unit}": name for name in _NUMBERS for unit in ("%", "in_%", "pct", "percent")}
_FLAGS = {"1.0": True, "1,0": True, "0.0": False, "0,0": False, **dict.fromkeys(BLANKS)}
_TAGGED_TITLE = re.compile(r'\[[^][{}"\n]+\]\s*[^\s{]')  # "[DRAFT] Results"
_WORKBOOK = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_WRITTEN_NUMBER = re.compile(r"([-+]?\d{0,20}(?:[.,]\d{1,20})?)\s?(%)?")

Source = Callable[[], Iterator[Numbered]]


def rows_of(path: Path, date_order: DateOrder = "unstated") -> Iterator[Numbered]:
    """Raises Unreadable, before any row, for a file that lacks the columns or whose dates could be misread."""
    with path.open("rb") as file:
        is_workbook = file.read(4) in _WORKBOOK
    source = _workbook(path) if is_workbook else _text(path)
    if is_workbook or _needs_survey(path):
        dated = ((number, row.get("at")) for number, row in source() if isinstance(row, dict))
        dates = ((f"line {number}", at) for number, at in dated if isinstance(at, str))
        date_order = settled(dates, date_order)
    return _respelled(source(), date_order)


def tidied(row: Any) -> Any:
    """A JSON row with its keys in their standard spelling: the row itself, if they already are or it has none."""
    if not isinstance(row, dict) or KEYS.issuperset(row):
        return row
    percent = {name for name in row if _is_percent(name)}
    return {_key(name): _share(value) if name in percent else value for name, value in row.items() if value != ""}


def _text(path: Path) -> Source:
    with opened(path, _NAME) as file:
        start = file.read(4096).lstrip()
    if not start and path.stat().st_size < 4096:
        raise Unreadable(f"{_NAME} is empty. Send it again once it holds scores.")
    if not start.startswith(("{", "[")) or _TAGGED_TITLE.match(start):
        return lambda: _under_header(lines_of(path, _NAME))
    # A first line that is broken does not make the lines after it any less JSON Lines.
    if is_lines(path, _NAME) or re.match(r"\{[^\n]*\n\s*\{|\{[^\n\[]*\s*$", start):
        return partial(_json_lines, path)
    items = [(number, _keyed(item)) for number, (_, item) in enumerate(items_of(path, _NAME), 1)]
    return lambda: iter(items)


def _workbook(path: Path) -> Source:
    try:
        check_archive(path, _NAME)
        sheets = sheets_of(path, _NAME)
    except (CalamineError, BadZipFile, SyntaxError) as error:
        raise Unreadable(f"{_NAME} cannot be read as a workbook ({error}). Save it as xlsx or CSV.") from error
    scored = [sheet for sheet in sheets if any(_is_header(row) for _, row in islice(rows_in(sheet), 200))]
    if len(scored) > 1:
        names = ", ".join(sheet.name for sheet in scored)
        raise Unreadable(f"{_NAME} has scores on several sheets ({names}). Send one sheet at a time.")
    for sheet in scored:
        _check_percent(rows_in(sheet))
    return lambda: _under_header(chain.from_iterable(map(rows_in, scored or sheets)))


def _check_percent(rows: Iterator[Row]) -> None:
    """A cell that a spreadsheet shows as 85% holds 0.85, which must not be taken for 0.85%."""
    percent = {n: name for n, name in enumerate(_header(rows)) if _is_percent(name)}
    body = [cells for _, cells in rows] if percent else []
    for n, name in percent.items():
        bare = [value for cells in body if "%" not in cells[n] and isinstance(value := _number(cells[n]), float)]
        if 0 < max(bare, default=0) <= (1 if _key(name) == "pass_rate" else 5):
            raise Unreadable(
                f'{_NAME} has only small values under "{name}", which may be shares or percentages. '
                f"Call the column {_key(name)}, and write 85% or 0.85."
            )


def _needs_survey(path: Path) -> bool:
    """A look at the whole text, far quicker than parsing it, for a date like 01/02/2024 or an open quotation."""
    marks = 0
    with opened(path, _NAME) as file:
        while stretch := file.read(1 << 20) + file.readline():
            if _may_hold_year_last(stretch):
                return True
            marks += stretch.count('"') if "{" not in stretch else 0
    return marks % 2 == 1


def _may_hold_year_last(text: str) -> bool:
    """Whether it has one or two digits, a mark, one or two more, and a mark. A regex would double a file's cost."""
    codes = np.frombuffer(f"   {text}    ".encode(), np.uint8)
    if "\\" in text:  # JSON may write a slash as \/
        codes = codes[codes != ord("\\")]
    digit, mark = codes - ord("0") < 10, codes - ord("-") < 3  # "-", "." and "/" are neighbours
    inner = digit | (codes == ord(" "))
    opens = mark[3:-4] & digit[2:-5] & ~(digit[1:-6] & digit[:-7]) & inner[4:-3]
    closes = mark[5:-2] | (digit[5:-2] & (mark[6:-1] | (digit[6:-1] & mark[7:])))
    return bool((opens & closes).any())


def _is_header(cells: list[str]) -> bool:
    return {_key(cell) for cell in cells if len(cell) < 100}.issuperset(_REQUIRED)


def _header(rows: Iterator[Row]) -> list[str]:
    fullest: list[str] = []
    for cells in islice((cells for _, cells in rows if "".join(cells).strip()), HEADER_WITHIN):
        if _is_header(cells):
            keys = [_key(cell) for cell in cells]
            if twice := [name for name in KEYS if keys.count(name) > 1]:
                raise Unreadable(f"{_NAME} has the column {min(twice)} twice. Remove or rename one.")
            return cells
        fullest = max(fullest, list(filter(None, cells)), key=len)
    missing = ", ".join(name for name in _REQUIRED if name not in map(_key, fullest))
    found = ", ".join(fullest)[:300] or "nothing"
    raise Unreadable(f"{_NAME} has no column {missing}. Its header must name {', '.join(_REQUIRED)}; it has {found}.")


def _under_header(rows: Iterator[Row]) -> Iterator[Numbered]:
    header = _header(rows)
    keys, percent = [_key(cell) for cell in header], [_key(cell) for cell in header if _is_percent(cell)]
    top = list(islice(rows, HEADER_WITHIN))
    # A separator may end every row. On one row alone it is a cell that was split, with a blank pushed off the end.
    width = max(len(keys), min((len(cells) for _, cells in top if len(cells) > 1), default=0))
    named = max(n for n, name in enumerate(keys, 1) if name)
    for number, cells in chain(top, rows):
        if len(cells) > named and (len(cells) > width or "".join(cells[named:]).strip()):
            yield number, ValueError(f"{len(cells)} cells under {named} columns: quote a cell that holds the separator")
            continue
        row = {name: cell for name, cell in zip(keys, cells) if name and cell.strip()}  # noqa: B905 - the keyword is slow
        if row:
            yield number, (row | {name: _share(row[name]) for name in percent if name in row}) if percent else row


def _json_lines(path: Path) -> Iterator[Numbered]:
    with opened(path, _NAME) as file:
        for number, line in enumerate(file, 1):
            try:
                row = orjson.loads(line)
            except orjson.JSONDecodeError as error:
                if line.strip():
                    yield number, ValueError(f"not valid JSON: {error.msg}")
            else:
                yield number, row if type(row) is dict and KEYS.issuperset(row) else _keyed(row)


def _keyed(row: object) -> object:
    return tidied({name: value for name, value in row.items() if value != ""}) if isinstance(row, dict) else row


@lru_cache(maxsize=1024)
def _key(header: str) -> str:
    """The score's own name for a column, or else the header as it was written."""
    return key(header) if key(header) in KEYS else _PERCENT.get(key(header), header.strip())


@lru_cache(maxsize=1024)
def _is_percent(header: str) -> bool:
    return key(header) in _PERCENT


def _share(percent: object) -> object:
    share = _number(f"{str(percent).strip().removesuffix('%')}%")
    return share if isinstance(share, float) else percent


def _respelled(rows: Iterator[Numbered], order: DateOrder) -> Iterator[Numbered]:
    """What cannot be made out is passed on as it is, for the door to refuse."""
    for numbered in rows:
        row = numbered[1]
        if type(row) is dict:
            # Written out key by key: a loop over the keys makes a clean file a fifth slower to read.
            if type(value := row.get("pass_rate")) is str and ("," in value or "%" in value or not value.isascii()):
                row["pass_rate"] = _number(value)
            if type(value := row.get("id")) is str and value in BLANKS:
                row["id"] = None
            if "interaction_id" in row and type(value := row["interaction_id"]) is str and value in BLANKS:
                row["interaction_id"] = None
            if "contradiction_penalty" in row and type(value := row["contradiction_penalty"]) is str:
                row["contradiction_penalty"] = _optional_number(value)
            if "baseline_ratio" in row and type(value := row["baseline_ratio"]) is str:
                row["baseline_ratio"] = _optional_number(value)
            if "novel" in row and type(value := row["novel"]) is str:
                row["novel"] = _FLAGS.get(value, value)
            if "at" in row and type(value := row["at"]) is str:
                row["at"] = None if value in BLANKS else _moment(value, order)
        yield numbered


def _optional_number(value: str) -> object:
    if value in BLANKS:
        return None
    return _number(value) if "," in value or "%" in value or not value.isascii() else value


def _number(value: str) -> object:
    with suppress(ValueError):
        if written := _WRITTEN_NUMBER.fullmatch(normalize("NFKC", value).strip()):
            return float(written[1].replace(",", ".") + ("e-2" if written[2] else ""))
    return value


def _moment(value: str, order: DateOrder) -> Any:
    if not value.isdigit():
        try:
            return datetime.fromisoformat(value)
        except ValueError:
            pass
    # The door would take any bare number for seconds since 1970.
    return moment(value, order) or (f'"{value}"' if value.strip() else None)
