"""Dates as people write them. Whether the day or the month comes first is settled for a whole column."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import lru_cache

from dateutil import parser, tz

from fieldlore_schemas.reading import DateOrder
from fieldlore_workers.read.unreadable import Unreadable

YEAR_LAST = re.compile(r"(?<![\d./:-])(\d\d?)[./-] ?(\d\d?)[./-] ?(?:\d{4}|\d\d)(?!\d)")
_NUMBER = re.compile(r"(\d+)(?:\.\d+)?")
_DASHED = str.maketrans("年月日", "-- ")
_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
_NO_YEAR = datetime(4, 1, 1)  # noqa: DTZ001 - out of range, so a date without a year is no date
_HOURS = {"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7, "CET": 1, "CEST": 2, "JST": 9}
_OPTION = "--date-order day-first|month-first"


def settled(dates: Iterable[tuple[str, str]], stated: DateOrder) -> DateOrder:
    """The order of a column, given each value after its place."""
    order, ambiguous, shown_by = stated, None, "--date-order says"
    for place, value in dates:
        if not (found := YEAR_LAST.search(value)):
            continue
        first, second = int(found[1]), int(found[2])
        if max(first, second) <= 12:
            ambiguous = ambiguous or (f'{place}: "{value}"' if first != second else None)
        elif min(first, second) <= 12 and max(first, second) <= 31:
            shown: DateOrder = "day_first" if first > 12 else "month_first"
            if order == "unstated":
                order, shown_by = shown, f'"{value}" ({place}) shows'
            elif shown != order:
                raise Unreadable(
                    f'{place}: "{value}" is not {order.replace("_", "-")}, as {shown_by} the dates are. '
                    f"Write them all one way, or correct {_OPTION}."
                )
    if order == "unstated" and ambiguous:
        raise Unreadable(f"{ambiguous} may have the day or the month first. Say which with {_OPTION}.")
    return order


def looks_like_date(value: str) -> bool:
    return moment(value, "unstated") is not None


def moment(value: str, order: DateOrder) -> datetime | None:
    """In UTC, which is also what a time with no zone is taken for. None for what is no date from 1901 to 2261."""
    return _moment(value, order == "day_first") if len(value) < 80 else None


@lru_cache(maxsize=4096)
def _moment(value: str, day_first: bool) -> datetime | None:
    with suppress(ValueError, OverflowError, OSError):
        given = _parsed(unicodedata.normalize("NFKC", value).strip(), day_first)
        if 1900 < given.year < 2262:
            return given.astimezone(UTC) if given.tzinfo else given.replace(tzinfo=UTC)
    return None


def _parsed(value: str, day_first: bool) -> datetime:
    if (number := _NUMBER.fullmatch(value)) and len(number[1]) not in (8, 12, 14):
        return _counted(value, len(number[1]))
    with suppress(ValueError):
        return datetime.fromisoformat(value)
    # The library reads "GMT+2" the POSIX way, as two hours behind.
    value = re.sub(r"(?:GMT|UTC)(?=[+-]\d)", " ", value.translate(_DASHED))
    return parser.parse(value, default=_NO_YEAR, dayfirst=day_first and bool(YEAR_LAST.search(value)), tzinfos=_zone)


def _counted(value: str, digits: int) -> datetime:
    match digits:
        case 4 | 6:  # a year, or a year and month
            return datetime(int(value[:4]), int(value[4:].lstrip(".") or 1), 1, tzinfo=UTC)
        case 5:
            return _SPREADSHEET_EPOCH + timedelta(seconds=round(float(value) * 86_400))
        case 9 | 10 | 13:
            return datetime.fromtimestamp(float(value) / (1000 if digits == 13 else 1), UTC)
    raise ValueError(value)


def _zone(name: str | None, offset: int | None) -> tz.tzoffset | None:
    """A zone that is unknown or has several meanings is no date, rather than a wrong one."""
    if offset is None and name:
        if name not in _HOURS:
            raise ValueError(name)
        offset = _HOURS[name] * 3600
    return None if offset is None else tz.tzoffset(name, offset)
