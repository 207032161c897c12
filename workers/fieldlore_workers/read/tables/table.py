"""What every format is turned into before its columns are given their parts."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

Row = tuple[int, list[str]]  # its number, and its cells


class Case(NamedTuple):
    where: str  # "row 12", "item 3"
    values: dict[str, str]  # by header, without the blank ones
    address: str = ""  # in a workbook, "Sheet1!{}12", less the column's letter


@dataclass(frozen=True)
class Table:
    title: str
    cases: Callable[[], Iterator[Case]]  # each call starts from the top, so that no file is held whole
    headers: tuple[str, ...] | None = None  # None where only the cases tell
    above: tuple[tuple[str, str], ...] = ()  # the place and words of each row down to the header
    comments: tuple[tuple[str, str, str], ...] = ()  # the place, words and author of each
    letters: Mapping[str, str] = field(default_factory=dict)

    def place(self, case: Case, header: str) -> str:
        if case.address:
            return self.letters[header].join(case.address.rsplit("{}", 1))
        return f"{case.where}, {header}"
