"""Assets as Markdown, JSON Lines or CSV."""

import csv
import io
import re
from typing import Literal

import orjson
from pydantic import TypeAdapter

from fieldlore.api.shapes import Listed
from fieldlore.exports.markdown import render
from fieldlore_streams.views.history import Row

Format = Literal["md", "jsonl", "csv"]

MEDIA: dict[Format, str] = {"md": "text/markdown", "jsonl": "application/jsonl", "csv": "text/csv"}
COLUMNS = ("asset_id", "version", "field", "kind", "status", "topic", "statement", "when", "unless", "practitioners")
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")


def written(assets: list[Row], form: Format) -> bytes:
    if form == "md":
        return render("library.md", assets=assets).encode()
    if form == "jsonl":
        shape = TypeAdapter(list[Listed])
        return b"".join(orjson.dumps(each) + b"\n" for each in shape.dump_python(shape.validate_python(assets)))
    sheet = io.StringIO()
    rows = ([*(asset[name] for name in COLUMNS), list(map(_quoted, asset["evidence"]))] for asset in assets)
    csv.writer(sheet, quoting=csv.QUOTE_ALL).writerows([(*COLUMNS, "evidence"), *(map(_cell, row) for row in rows)])
    return sheet.getvalue().encode("utf-8-sig")  # without the mark, Excel takes it for a legacy code page


def _quoted(span: Row) -> str:
    return "“{quote}” ({practitioner}, {record_id}, {where})".format(**span)


def _cell(value: object) -> str:
    cell = "\n".join(value) if isinstance(value, list) else str(value)
    return f"'{cell}" if _FORMULA.match(cell) else cell
