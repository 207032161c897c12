"""How a file becomes a publication, whichever way it came in."""

import asyncio
import json
import tempfile
from pathlib import Path
from typing import Any

from pydantic import Field

from fieldlore.api.purging import discard_blobs
from fieldlore.api.system import Body, Moment, System
from fieldlore_schemas.envelope import Name, derive_id, originating
from fieldlore_schemas.events.records import Consent, RecordPublished, RecordRepeated
from fieldlore_schemas.reading import DateOrder, Reading
from fieldlore_schemas.topics import LIBRARY, RECORDS
from fieldlore_streams.views import records
from fieldlore_streams.views.history import Row
from fieldlore_workers.read import rendering_of

ANYONE = "*"
WITHDRAWN = "it was withdrawn before: if that no longer holds, publish it with --reinstate"
UNNAMED = "untitled.md"


class Publication(Body):
    path: str | None = Field(None, max_length=4096, description="The file's name. Its ending gives the format.")
    origin: str | None = Field(None, description="What a record's versions share. By default, the path.")
    field: str = "general"
    practitioner: Name | None = None
    happened_at: Moment | None = None
    consent: Consent | None = None
    visible_to: list[Name] | None = Field(None, max_length=100, description="Agents, or * for all.")
    text_columns: list[Name] = Field([], max_length=100)
    practitioner_column: Name | None = None
    date_column: Name | None = None
    date_order: DateOrder = "unstated"
    interviewers: list[Name] = Field([], max_length=100)
    is_advice: bool = Field(False, description="Propose it whole if the extractor finds nothing in it.")
    reinstate: bool = Field(False, description="Take it although it was withdrawn before.")


async def enter(system: System, envelope: dict[str, Any], given: Publication, file: Path, always: bool = False) -> Row:
    """A repeat that the views already show is not read again, unless `always`. The fold catches any other."""
    field, practitioner = system.field(given.field), given.practitioner or envelope["actor"]
    blob = await asyncio.to_thread(system.blobs.put, file)
    source = derive_id("s", given.origin or given.path or blob, practitioner, field)
    await system.views.catch_up(RECORDS)
    earlier = next(iter(await asyncio.to_thread(system.history.rows_for, "sources", [source])), {})
    known = {"field": field, "practitioner": practitioner, "blob": blob, "source": source, "size": file.stat().st_size}
    published = _published(envelope | known | {"sieve": system.sieve(field)} | _terms(given, earlier), given)
    while given.reinstate and system.log.keys.is_gone(published.record_id):
        published = published.model_copy(update={"record_id": derive_id("r", published.record_id)})
    if system.log.keys.is_gone(published.record_id):
        await asyncio.to_thread(discard_blobs, system, {blob})
        return records.queued(published) | {"status": "withdrawn", "reason": WITHDRAWN}
    twin = None if always else await asyncio.to_thread(records.twin_of, system.history, published)
    if not twin:
        await system.log.append(RECORDS, [published])
        return records.queued(published)
    if earlier.get("record_id") != published.record_id:
        repeated = RecordRepeated(**published.model_dump(include=set(RecordRepeated.model_fields)))
        await system.views.reach(await system.log.append(LIBRARY, [repeated]))
    reason = f"the same content was published as {twin['path']}"
    return twin | {"path": published.path, "status": "duplicate", "reason": reason}


async def enter_answers(
    system: System, actor: str, about: Publication, rows: list[Row], quoted: list[str], is_advice: bool = False
) -> Row:
    """People's answers, each under its `title`. As JSON, so that nothing in them is read as markup.

    The record is withdrawn with any of what its titles have `quoted`.
    """
    given = about.model_copy(update={"text_columns": ["answer"], "is_advice": is_advice})
    with tempfile.NamedTemporaryFile(dir=system.home.folder("scratch")) as file:
        await asyncio.to_thread(Path(file.name).write_text, json.dumps(rows))
        return await enter(system, originating(actor, rests_on=quoted), given, Path(file.name))


def _terms(given: Publication, earlier: Row) -> Row:
    """A new version keeps the consent and readers of the last one, unless others are named."""
    readers = earlier.get("visible_to", []) if given.visible_to is None else given.visible_to
    return {
        "consent": given.consent or earlier.get("consent", "unstated"),
        "visible_to": [] if ANYONE in readers else sorted(set(readers)),
    }


def _published(known: Row, given: Publication) -> RecordPublished:
    """The same file with other columns, consent or readers is a new version, since ignoring those would mislead."""
    path, reading = given.path or UNNAMED, Reading(**given.model_dump(include=set(Reading.model_fields)))
    content = rendering_of(path), sorted(reading.model_dump(exclude_defaults=True).items())
    record_id = derive_id(
        "r", content, *(known[name] for name in ("blob", "practitioner", "field", "consent", "visible_to"))
    )
    when = given.model_dump(include={"happened_at"}, exclude_none=True)
    return RecordPublished(**known | when, record_id=record_id, path=path, reading=reading)
