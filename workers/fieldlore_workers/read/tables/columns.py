"""Which columns hold the text, the practitioner, the date and a case's title."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from fieldlore_schemas.reading import Reading
from fieldlore_workers.read.column_names import ACTION, CONDITION, DATE, PRACTITIONER, TEXT, TITLE, credit, key
from fieldlore_workers.read.tables.dates import looks_like_date
from fieldlore_workers.read.tables.table import Table
from fieldlore_workers.read.unreadable import Unreadable

SAMPLE = 200  # cases
LISTED = " | "  # between the entries of a list that is written as one value
_UNSPACED = re.compile(r"[\u3040-\u30ff\u4e00-\u9fff\u0e00-\u0e7f]")


@dataclass(frozen=True)
class Columns:
    text: Collection[str]
    aside: Collection[str]  # a column in neither was blank in the sample, and is judged value by value
    practitioner: str | None
    date: str | None
    title: str | None
    wordiest: Collection[str] = ()  # the text, if the whole file has no better
    condition: str | None = None  # says when the action holds
    action: str | None = None


def asked_for(reading: Reading) -> list[str]:
    return [*reading.text_columns, *filter(None, (reading.practitioner_column, reading.date_column))]


def _headers_of(table: Table, *, whole: bool) -> Sequence[str]:
    if table.headers is not None:
        return table.headers
    cases = islice(table.cases(), None if whole else SAMPLE)
    return list(dict.fromkeys(header for case in cases for header in case.values))


def _check_asked(tables: Sequence[Table], name: str, reading: Reading) -> None:
    if not asked_for(reading):
        return
    headers = list(dict.fromkeys(header for table in tables for header in _headers_of(table, whole=True)))
    for asked in asked_for(reading):
        if not _called(asked, headers):
            raise Unreadable(f'{name} has no column "{asked}". Name one of: {", ".join(headers[:300])}.')


def columns_of(tables: Sequence[Table], name: str, reading: Reading) -> list[Columns]:
    _check_asked(tables, name, reading)
    chosen = [_columns(table, reading) for table in tables]
    return chosen if any(each.text for each in chosen) else [replace(each, text=each.wordiest) for each in chosen]


def _columns(table: Table, reading: Reading) -> Columns:
    headers = _headers_of(table, whole=bool(asked_for(reading)))
    sample = defaultdict[str, list[str]](list)
    for case in islice(table.cases(), SAMPLE):
        for header, value in case.values.items():
            sample[header].append(value[:400])
    dated = [header for header in headers if header not in sample or any(map(looks_like_date, sample[header]))]
    date = _one(
        reading.date_column, DATE, headers if reading.date_column else sorted(dated, key=lambda h: h not in sample)
    )
    practitioner = _one(reading.practitioner_column, PRACTITIONER, sorted(headers, key=credit))
    title, condition = _one(None, TITLE, headers), _one(None, CONDITION, headers)
    if reading.text_columns:
        text = {header for asked in reading.text_columns for header in _called(asked, headers)}
        return Columns(text, set(headers) - text, practitioner, date, title, (), condition, _action(text, headers))
    worded = {
        h: values for h, values in sample.items() if h not in (practitioner, date) and any(map(_has_words, values))
    }
    text = _text(worded) - {title}
    wordiest = sorted(worded, key=lambda header: -sum(map(len, worded[header])))[:1]
    return Columns(text, sample.keys() - text, practitioner, date, title, wordiest, condition, _action(text, headers))


def _action(text: Collection[str], headers: Sequence[str]) -> str | None:
    return _one(None, ACTION, [header for header in headers if header in text])


def is_prose(value: str) -> bool:
    """Sentences, and not names, codes or a list of Capitalised Categories."""
    opening = value[:400].partition(LISTED)[0]
    words = opening.split()
    if len(words) < 5:
        is_sentence = len(words) > 1 and words[-1][:-1].isalpha() and words[-1].islower() and words[-1][-1] in ".!"
        return is_sentence or len(_UNSPACED.findall(opening)) >= 10
    running = sum(not word[0].isupper() and word[0].isalpha() for word in words) >= 0.45 * len(words)
    return running or ". " in opening or opening.endswith((".", "!", "。"))


def _text(worded: dict[str, list[str]]) -> set[str]:
    prose = {header for header, values in worded.items() if sum(map(is_prose, values)) >= 0.4 * len(values)}
    named = {header for header in worded if len(header.split()) <= 4 and TEXT.search(key(header))}
    return prose | named


def _has_words(value: str) -> bool:
    return (" " in value.partition(LISTED)[0] and any(map(str.isalpha, value))) or is_prose(value)


def _one(asked: str | None, usual: re.Pattern[str], headers: Sequence[str]) -> str | None:
    found = _called(asked, headers) if asked else (header for header in headers if usual.search(key(header)))
    return next(iter(found), None)


def _called(asked: str, headers: Sequence[str]) -> list[str]:
    """ "Narrative" names both "Report 1 / Narrative" and "Report 2 / Narrative"."""
    exact = [header for header in headers if key(header) == key(asked)]
    return exact or [header for header in headers if key(re.split(r" / |\.", header)[-1]) == key(asked)]
