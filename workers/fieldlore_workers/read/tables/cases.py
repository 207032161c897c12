"""Writes each case out as "Header: value" cells."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import cache
from itertools import groupby

from fieldlore_schemas.passages import Block, Passage
from fieldlore_schemas.reading import DateOrder, Reading
from fieldlore_workers.read.column_names import BLANKS, key, person
from fieldlore_workers.read.cut import PASSAGE_CHARACTERS, pieces
from fieldlore_workers.read.tables.columns import Columns, columns_of, is_prose
from fieldlore_workers.read.tables.dates import YEAR_LAST, moment, settled
from fieldlore_workers.read.tables.paragraphs import paragraphs, plain
from fieldlore_workers.read.tables.table import Case, Table
from fieldlore_workers.read.writer import Piece, written


def passages(tables: Sequence[Table], name: str, reading: Reading) -> Iterator[Passage]:
    chosen = zip(tables, columns_of(tables, name, reading), strict=True)
    return written(piece for table, columns in chosen for piece in _table(table, columns, name, reading))


def _table(table: Table, columns: Columns, name: str, reading: Reading) -> Iterator[Piece]:
    @cache
    def order() -> DateOrder:
        dates = ((f"{name}, {case.where}", case.values.get(columns.date or "", "")) for case in table.cases())
        return settled(dates, reading.date_order)

    for where, words in table.above:
        yield from _aside(words, Block(0, 0, "cell", where, (table.title,), aside=True))
    for case in table.cases():
        date = case.values.get(columns.date or "")
        when = moment(date, order() if YEAR_LAST.search(date) else "unstated") if date else None
        yield from _case(table, case, columns, when)
    for where, words, author in table.comments:
        block = Block(0, 0, "comment", where, (table.title,), practitioner=person(author), case=where)
        yield Piece(words, block, f"Comment on {where}: ")


def _case(table: Table, case: Case, columns: Columns, when: datetime | None) -> Iterator[Piece]:
    values, text, aside = case.values, columns.text, columns.aside
    title = " ".join(plain(values.get(columns.title or "", "")[:300]).split())
    headings = (table.title, title) if title else (table.title,)
    who = person(values.get(columns.practitioner or "", ""))
    if lead_in := _lead_in(values, columns):
        values = {header: value for header, value in values.items() if header != columns.condition}
    sources = {header for header in values if header in text or (header not in aside and is_prose(values[header]))}
    for is_text, headers in groupby(values, sources.__contains__):
        if not is_text:  # a run of codes and dates is one block: nothing quotes them, and blocks are what costs
            words = "\n".join([f"{header}: {values[header]}" for header in headers])
            if "</" in words:
                words = "\n".join(map(plain, words.split("\n")))
            yield from _aside(words, Block(0, 0, "cell", case.where, headings, 0, who, when, case.where, True))
            continue
        for header in headers:
            parts, where, under = paragraphs(values[header]), table.place(case, header), (*headings, header)
            if lead_in and header == columns.action:
                place = table.place(case, columns.condition or "")
                block = Block(0, 0, "paragraph", place, under, 0, who, when, case.where)
                yield Piece(lead_in[1], block, lead_in[0])
                for words, role, marker, depth in parts:
                    listed = Block(
                        0, 0, "step" if role == "step" else "item", where, under, depth, who, when, case.where
                    )
                    yield Piece(words, listed, marker or "- ")
                continue
            for n, (words, role, marker, depth) in enumerate(parts):
                block = Block(0, 0, "cell" if len(parts) == 1 else role, where, under, depth, who, when, case.where)
                yield Piece(words, block, marker if n else f"{header}: {marker}")


def _lead_in(values: dict[str, str], columns: Columns) -> tuple[str, str] | None:
    """The label and words of a row's condition, which leads in to its action as it would to a list."""
    header = columns.condition
    if header is None or header not in values or values[header] in BLANKS or columns.action not in values:
        return None
    words = " ".join(plain(values[header]).split()).rstrip(".,:") + ":"
    if key(header) in ("if", "when") and not words.casefold().startswith(("if ", "when ")):
        return "", f"{header} {words}"
    return f"{header}: ", words


def _aside(words: str, block: Block) -> list[Piece]:
    if len(words) <= PASSAGE_CHARACTERS:
        return [Piece(words, block)]
    spans = pieces(words, 0, len(words))
    return [Piece(words[start:end], block, ending="\n\n" if end == len(words) else "") for start, end in spans]
