"""JSON and JSON Lines. The cases are the lines, an array's elements, or those of the arrays of objects in a wrapper."""

from collections.abc import Generator, Iterator
from contextlib import suppress
from itertools import chain, count, takewhile
from pathlib import Path, PurePath
from types import SimpleNamespace
from typing import Any

import ijson
import orjson

from fieldlore_schemas.passages import Passage
from fieldlore_schemas.reading import Reading
from fieldlore_workers.read.decoding import opened
from fieldlore_workers.read.limits import NESTING
from fieldlore_workers.read.tables.cases import passages
from fieldlore_workers.read.tables.nested import flattened, too_deep
from fieldlore_workers.read.tables.table import Case, Table
from fieldlore_workers.read.unreadable import Unreadable

Event = tuple[str, Any]
Item = tuple[str, object]  # where it is, and the value


def read_json(path: Path, name: str, reading: Reading) -> Iterator[Passage]:
    items = _lines if is_lines(path, name) else items_of

    def cases() -> Iterator[Case]:
        return (Case(where, flattened(item, name)) for where, item in items(path, name))

    return passages([Table(PurePath(name).stem, cases)], name, reading)


def is_lines(path: Path, name: str) -> bool:
    """Whether a whole value on one line has more after it."""
    with opened(path, name) as file, suppress(orjson.JSONDecodeError):
        lines = (line for line in iter(lambda: file.readline(1 << 24), "") if line.strip())
        orjson.loads(next(lines, ""))
        return any(lines) or name.lower().endswith((".jsonl", ".ndjson"))
    return False


def items_of(path: Path, name: str) -> Iterator[Item]:
    with opened(path, name) as file:
        utf8 = SimpleNamespace(read=lambda size: file.read(size).encode())
        events, numbers = ijson.basic_parse(utf8, multiple_values=True, allow_comments=True), count(1)
        try:
            for event in events:
                if event[0] == "start_array":
                    yield from _elements(events, numbers, name)
                elif rest := (yield from _unwrapped(event, events, numbers, name, 0)):
                    yield f"item {next(numbers)}", rest
        except ijson.JSONError as error:
            cause = " ".join(str(error).split())[:200].removesuffix(" (right here) ------^")
            raise Unreadable(f"{name} is not valid JSON ({cause}). Correct it there.") from error


def _lines(path: Path, name: str) -> Iterator[Item]:
    with opened(path, name) as file:
        for number, line in enumerate(file, 1):
            try:
                if line.strip():
                    yield f"line {number}", orjson.loads(line)
            except orjson.JSONDecodeError as error:
                raise Unreadable(f"{name}, line {number} is not valid JSON ({error.msg}). Correct it.") from error


def _elements(events: Iterator[Event], numbers: Iterator[int], name: str) -> Iterator[Item]:
    for event in takewhile(lambda event: event[0] != "end_array", events):
        yield f"item {next(numbers)}", _value(event, events, name, 1)


def _unwrapped(
    event: Event, events: Iterator[Event], numbers: Iterator[int], name: str, depth: int
) -> Generator[Item, None, object]:
    """Yields the elements of the arrays of objects within a value, and returns the rest of it."""
    if event[0] == "start_map" and depth < NESTING:
        rest = {}
        for _, key in takewhile(lambda event: event[0] != "end_map", events):
            rest[key] = yield from _unwrapped(next(events), events, numbers, name, depth + 1)
        return rest
    if event[0] == "start_array":
        first = next(events)
        events = chain([first], events)
        if first[0] == "start_map":
            yield from _elements(events, numbers, name)
            return None
    return _value(event, events, name, depth)


def _value(event: Event, events: Iterator[Event], name: str, depth: int) -> object:
    builder, level = ijson.ObjectBuilder(), 0
    for kind, value in chain([event], events):
        builder.event(kind, value)
        level += (kind in ("start_map", "start_array")) - (kind in ("end_map", "end_array"))
        if depth + level > NESTING:
            raise too_deep(name)
        if not level:
            break
    return builder.value
