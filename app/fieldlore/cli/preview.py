"""preview: what one stage would do. It runs the production code, with no server, and stores nothing."""

import json
import os
import sys
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from fieldlore.cli.options import DateColumn, DateOrder, PractitionerColumn, TextColumns, symbol
from fieldlore.cli.output import AsJson, lines, plain
from fieldlore.connection import FieldloreError, Json
from fieldlore.limits import FILE_BYTES, too_large

app = typer.Typer()
preview = typer.Typer(help="Show what one stage would do, with no server.", no_args_is_help=True)
app.add_typer(preview, name="preview")


@preview.command()
def read(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False)],
    text_columns: TextColumns = None,
    practitioner_column: PractitionerColumn = None,
    date_column: DateColumn = None,
    date_order: DateOrder = None,
    as_json: AsJson = False,
) -> None:
    """Print a file's text. With --json, print each block with its place, role, speaker and date."""
    from pydantic import ValidationError

    from fieldlore_schemas.reading import Reading
    from fieldlore_workers import read as reader

    if file.stat().st_size > FILE_BYTES:
        raise FieldloreError(f"{file}: {too_large()}")
    columns = {
        "text_columns": text_columns or [],
        "practitioner_column": practitioner_column,
        "date_column": date_column,
    }
    try:
        reading = Reading.model_validate(columns | {"date_order": symbol(date_order) or "unstated"})
        for passage in reader.read(file, os.fsencode(file).decode(errors="replace"), reading):
            if as_json:
                lines(asdict(block) | {"text": passage.slice(block.start, block.end)} for block in passage.blocks)
            else:
                sys.stdout.buffer.write((plain(passage.text).plain if sys.stdout.isatty() else passage.text).encode())
    except ValidationError:
        raise typer.BadParameter("--date-order is day-first or month-first") from None
    except reader.Unreadable as unreadable:
        raise FieldloreError(str(unreadable)) from None


@preview.command()
def extract(as_json: AsJson = True) -> None:
    """For each line's `text`, print its assets, whether it is conditional, and its triggers."""
    from fieldlore_workers.preview import Preview

    stage = Preview()
    lines(stage.extract(row["text"]) for row in _rows("text"))


@preview.command()
def compare(as_json: AsJson = True) -> None:
    """For each line's `a` and `b`, print how they relate."""
    from fieldlore_workers.preview import Preview

    stage = Preview()
    lines(stage.compare(row["a"], row["b"]) for row in _rows("a", "b"))


@preview.command()
def applies(as_json: AsJson = True) -> None:
    """For each line's `rule`, `question`, `scenario` and `history`, print yes, no or ask, and a follow-up."""
    from fieldlore_workers.preview import Preview

    stage = Preview()
    for row in _rows("rule", "question"):
        scenario, history = row.get("scenario") or "", row.get("history") or []
        if not row["rule"].strip():
            raise FieldloreError("a `rule` is empty: give the text that the question is about")
        if not isinstance(scenario, str) or not isinstance(history, list) or not all(map(_is_exchange, history)):
            raise FieldloreError("`scenario` is text, and `history` a list of `question` and `answer`")
        lines([stage.applies(row["rule"], row["question"], scenario, history)])


@preview.command()
def field(as_json: AsJson = True) -> None:
    """For each line's `text`, print the probability of each field."""
    from fieldlore_streams.confidence.blending import guarded
    from fieldlore_streams.confidence.fields import BUILT_IN
    from fieldlore_workers.classify import FieldClassifier
    from fieldlore_workers.embed import Embedder

    classifier, terms = FieldClassifier(Embedder()), {each.name: each for each in BUILT_IN}
    lines({"fields": guarded(classifier.fields(row["text"]), terms)} for row in _rows("text"))


@preview.command()
def search(documents: Annotated[Path, typer.Argument(exists=True, dir_okay=False)], as_json: AsJson = True) -> None:
    """For each line's `text`, print the ids of the documents that match it, best first."""
    from fieldlore_workers.search import Shelf

    with documents.open("rb") as file:
        shelved = list(_rows("text", source=file))
    if not all(isinstance(each.get("id"), str | int) for each in shelved):
        raise FieldloreError(f"{documents}: each line needs an `id` and a `text`")
    with Shelf(shelved) as shelf:
        lines({"ids": shelf.ids(row["text"])} for row in _rows("text"))


def _is_exchange(given: object) -> bool:
    return isinstance(given, dict) and all(isinstance(given.get(key), str) for key in ("question", "answer"))


def _rows(*keys: str, source: Iterable[bytes] | None = None) -> Iterator[Json]:
    """JSON Lines, by default standard input's, which must have text under these keys."""
    for number, line in enumerate(source or sys.stdin.buffer, 1):
        if line.strip():
            try:
                row = json.loads(line)
                for key in keys:
                    row[key].encode()
            except ValueError, KeyError, TypeError, AttributeError:
                raise FieldloreError(f"line {number} is not a JSON object with text in: {', '.join(keys)}") from None
            yield row
