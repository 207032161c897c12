"""The rows of a score file: CSV or JSON Lines. A row's number is its line in the file."""

import csv
from collections.abc import Iterator
from pathlib import Path

import orjson

from fieldlore.scores.door import Numbered


def rows_of(path: Path) -> Iterator[Numbered]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        is_json = file.read(1024).lstrip().startswith("{")
        file.seek(0)
        if is_json:
            yield from ((number, _parsed(line)) for number, line in enumerate(file, 1) if line.strip())
        else:
            reader = csv.DictReader(file)
            yield from ((reader.line_num, {key: cell for key, cell in row.items() if cell}) for row in reader)


def _parsed(line: str) -> object:
    try:
        return orjson.loads(line)
    except orjson.JSONDecodeError as error:
        return ValueError(f"not valid JSON: {error.msg}")
