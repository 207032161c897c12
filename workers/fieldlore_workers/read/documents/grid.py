"""A document's table, row by row, with each cell labelled by the header above it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from fieldlore_workers.read.column_names import PRACTITIONER, key
from fieldlore_workers.read.documents.parts import Part

_LONGEST_HEADER = 60


@dataclass(frozen=True, slots=True)
class Cell:
    """A merged cell is given once, at its first column."""

    column: int
    parts: Sequence[Part]
    span: int = 1

    @property
    def words(self) -> str:
        return " ".join(part.words for part in self.parts if part.words)


def table(rows: Sequence[Sequence[Cell]], place: str, *, has_header: bool | None = None) -> Iterator[Part]:
    """Where the document does not say whether there is a header, the first row of several cells is judged."""
    first = next((number for number, row in enumerate(rows) if len(row) > 1), 0)
    if has_header is None:
        has_header = first < 2 and first + 1 < len(rows) and _reads_as_header(rows[first])
    headers = {cell.column + i: cell.words for cell in rows[first] for i in range(cell.span)} if rows else {}
    byline = next((column for column, words in headers.items() if PRACTITIONER.search(key(words))), None)
    for number, row in enumerate(rows):
        named = (cell for cell in row if has_header and number > first and cell.column == byline and len(row) > 1)
        author = next((cell for cell in named if 0 < len(cell.words) <= _LONGEST_HEADER), None)
        for cell in row:
            is_banner = len(row) == 1 and cell.span > 1
            header = headers.get(cell.column, "") if has_header and number > first and not is_banner else ""
            for part in cell.parts:
                placed = _placed(part, f"{place}, row {number + 1}", header)
                if author and part.role != "comment":
                    placed = replace(placed, practitioner=author.words, aside=placed.aside or cell is author)
                is_header = has_header and number == first and len(cell.words) <= _LONGEST_HEADER
                yield replace(placed, aside=True) if is_header and part.role != "comment" else placed


def _reads_as_header(row: Sequence[Cell]) -> bool:
    named = [cell.words for cell in row if cell.words]
    return len(named) > 1 and all(
        len(words) <= _LONGEST_HEADER and ":" not in words and words[-1] not in ".!。" and not words[0].isdigit()
        for words in named
    )


def _placed(part: Part, where: str, header: str) -> Part:
    if part.role == "cell":  # of a table within the table, which has placed it
        return part
    if part.role in ("comment", "note", "heading"):
        return replace(part, where=where)
    return replace(part, where=where, column=header, role="cell" if part.role == "paragraph" else part.role)
