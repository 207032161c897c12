"""CSV and TSV, with any separator."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path, PurePath

from fieldlore_schemas.passages import Passage
from fieldlore_schemas.reading import Reading
from fieldlore_workers.read.decoding import opened
from fieldlore_workers.read.tables.cases import passages
from fieldlore_workers.read.tables.header import gridded
from fieldlore_workers.read.tables.table import Row
from fieldlore_workers.read.unreadable import Unreadable

CELL_CHARACTERS = 20_000_000
_SEPARATORS = "\t;,|；，"  # on a tie, the one less likely to be punctuation
_DECLARED = re.compile(r'"?sep=(.)"?\s*$', re.IGNORECASE)
_FENCES = ("```", "```csv", "```tsv")  # around a table that was copied from a chat
_END = "\uffff"  # read after the file: it comes back inside a cell if a quotation mark was left open


def read_delimited(path: Path, name: str, reading: Reading) -> Iterator[Passage]:
    def rows() -> Iterator[Row]:
        return enumerate((cells for _, cells in lines_of(path, name)), 1)

    return passages([gridded(PurePath(name).stem, rows, reading)], name, reading)


def lines_of(path: Path, name: str) -> Iterator[Row]:
    """Each row, with the line that it starts on."""
    csv.field_size_limit(CELL_CHARACTERS)
    with opened(path, name) as file:
        head = list(islice(file, 200))
        declared = _DECLARED.match(head[0]) if head else None
        lines = chain(["\n", *head[1:]] if declared else head, file, [_END])
        reader = csv.reader(lines, delimiter=declared[1] if declared else _separator(head), skipinitialspace=True)
        line = 1
        try:
            for cells in reader:
                if cells and _END in cells[-1] and cells[-1].endswith(_END):
                    if cells != [_END]:
                        raise Unreadable(f"{name}, line {line}: a quotation mark is never closed. Close or remove it.")
                    return
                yield line, [] if len(cells) == 1 and cells[0] in _FENCES else cells
                line = reader.line_num + 1
        except csv.Error as error:
            raise Unreadable(
                f"{name}, line {line}: a cell is longer than {CELL_CHARACTERS:,} characters. "
                "Split it, or close its quotation mark."
            ) from error


def _separator(head: list[str]) -> str:
    sample = [line[:100_000] for line in head]
    best = max(_SEPARATORS, key=lambda separator: _evenness(sample, separator))
    return best if _evenness(sample, best)[0] or any(line.startswith('"') for line in sample) else "\x1f"


def _evenness(sample: list[str], separator: str) -> tuple[float, int]:
    """The share of rows that split into one number of cells, and that number."""
    widths = [len(cells) for cells in csv.reader(sample, delimiter=separator, skipinitialspace=True) if cells]
    split = Counter(width for width in widths if width > 1)
    if not split:
        return 0, 0
    width, count = split.most_common(1)[0]
    # One header over lines that hold a comma here and there is a single column.
    if widths[0] == 1 and 1 in widths[widths.index(width) : -1] and count < 0.7 * len(widths):
        return 0, 0
    return count / len(widths), width
