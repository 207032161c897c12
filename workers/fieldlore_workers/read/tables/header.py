"""Finds the header in a grid of cells, under whatever title, export details or group names stand above it."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import accumulate, count, islice, zip_longest

from openpyxl.utils import get_column_letter

from fieldlore_schemas.reading import Reading
from fieldlore_workers.read.column_names import is_familiar, key
from fieldlore_workers.read.tables.columns import asked_for
from fieldlore_workers.read.tables.table import Case, Row, Table
from fieldlore_workers.read.unreadable import Unreadable

HEADER_WITHIN = 30  # rows that are not blank
_FIGURE = re.compile(r"[-+$€£]?\d[\d\s.,:/%TZ+-]*")


def gridded(title: str, rows: Callable[[], Iterator[Row]], reading: Reading, sheet: str = "") -> Table:
    top = list(islice(((number, cells) for number, cells in rows() if _filled(cells)), HEADER_WITHIN))
    at = _header_at([cells for _, cells in top], {key(name) for name in asked_for(reading)})
    above = top[: at + 1]
    headers = _headers([cells for _, cells in above], max((len(cells) for _, cells in top), default=0))
    last, width = (above[-1][0], len(above[-1][1])) if above else (0, len(headers))
    row = f"{sheet}, row" if sheet else "row"

    def cases() -> Iterator[Case]:
        for number, cells in rows():
            if number <= last:
                continue
            if len(cells) > width and _filled(cells[width:]):
                raise Unreadable(
                    f"{title}, row {number} has {len(cells)} cells, but the table has {width} columns. "
                    "Put quotation marks around a cell that holds the separator, or name the extra column."
                )
            values = {
                header: value for header, cell in zip(headers, cells, strict=False) if cell and (value := cell.strip())
            }
            if values:
                yield Case(f"{row} {number}", values, sheet and f"{sheet}!{{}}{number}")

    letters = {header: get_column_letter(n) for n, header in enumerate(headers, 1)} if sheet else {}
    written = tuple((f"{row} {number}", " | ".join(_filled(cells))) for number, cells in above)
    return Table(title, cases, tuple(headers), written, letters=letters)


def stacked(rows: Callable[[], Iterator[Row]]) -> list[Callable[[], Iterator[Row]]]:
    """The rows of each table, where several stand one below another."""
    starts = set(_later_headers(rows()))
    if not starts:
        return [rows]
    tables: list[list[Row]] = [[]]
    for row in rows():
        if row[0] in starts:
            tables.append([])
        tables[-1].append(row)
    return [table.__iter__ for table in tables]


def _later_headers(rows: Iterator[Row]) -> Iterator[int]:
    """Only a row of mostly familiar names, after an empty one: a case taken for a header would lose its advice."""
    has_data = after_gap = False
    for number, row in rows:
        cells = _filled(row)
        if len(cells) < 2:  # a title may stand between the gap and the header
            after_gap = after_gap or not cells
            continue
        if has_data and after_gap and not any(map(_is_data, cells)):
            familiar = sum(map(is_familiar, set(cells)))
            if familiar >= max(2, len(cells) / 2):
                yield number
        has_data, after_gap = has_data or any(map(_is_data, cells)), False


def _filled(cells: list[str]) -> list[str]:
    return [value for cell in cells if (value := cell.strip())]


def _header_at(top: list[list[str]], asked: set[str]) -> int:
    """The first of the fullest rows of names that no data comes before, or -1."""
    rows = [_filled(cells) for cells in top]
    width = max(map(len, rows), default=0)
    best, most = -1, 0
    for at, cells in enumerate(rows):
        familiar = sum(is_familiar(cell) or (len(cell) < 200 and key(cell) in asked) for cell in cells)
        if sum(map(_is_data, cells)) <= familiar:
            if len(set(cells)) > most:
                best, most = at, len(set(cells))
            if familiar and most > max(2, width / 2) and len(cells) == most:
                break
        elif len(cells) > 2 or (len(cells) == width and not cells[0].endswith(":")):
            break
    return best if most > width / 2 or most > 1 else -1


def _is_data(cell: str) -> bool:
    is_sentence = len(cell.split(maxsplit=8)) > (3 if cell.endswith((".", "!")) else 7) or cell.endswith("。")
    return bool(_FIGURE.fullmatch(cell)) or (is_sentence and not cell.endswith(("?", ":", ")")))


def _headers(above: list[list[str]], width: int) -> list[str]:
    """A repeated name takes the name of its group, in the row above, or else a number."""
    names = [" ".join(cell.split())[:200] for cell in (above[-1] if above else [])]
    has_groups = len(above) > 1 and len(_filled(above[-2])) > 1
    labels = [cell.strip()[:200] for cell in above[-2]] if has_groups else []
    groups = accumulate(labels, _own_or_left)
    repeats, unique = Counter(names), dict[str, None]()
    numbers = {name: count(2) for name in names}
    for n, (name, group, _) in enumerate(zip_longest(names, groups, [""] * width, fillvalue=""), 1):
        header = f"{group} / {name}" if name and group and repeats[name] > 1 else name or f"column {n}"
        first = header
        while header in unique:
            header = f"{first} ({next(numbers.setdefault(name, count(2)))})"
        unique[header] = None
    return list(unique)


def _own_or_left(left: str, own: str) -> str:
    return own or left
