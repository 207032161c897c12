"""How a file becomes a publication, whichever way it came in."""

import asyncio
from pathlib import Path
from typing import Any

from pydantic import Field

from fieldlore.api.system import Body, Moment, System
from fieldlore_schemas.envelope import Name, derive_id
from fieldlore_schemas.events.records import Consent, RecordPublished
from fieldlore_schemas.reading import DateOrder, Reading
from fieldlore_schemas.topics import RECORDS
from fieldlore_streams.views import records
from fieldlore_streams.views.history import Row
from fieldlore_workers.read import rendering_of

UNNAMED = "untitled.md"


class Publication(Body):
    path: str | None = Field(None, max_length=4096, description="The file's name. Its ending gives the format.")
    origin: str | None = Field(None, description="What a record's versions share. By default, the path.")
    field: str = "general"
    practitioner: Name | None = None
    happened_at: Moment | None = None
    consent: Consent = "unstated"
    visible_to: list[Name] = Field([], max_length=100)
    text_columns: list[Name] = Field([], max_length=100)
    practitioner_column: Name | None = None
    date_column: Name | None = None
    date_order: DateOrder = "unstated"
    interviewers: list[Name] = Field([], max_length=100)


async def enter(system: System, envelope: dict[str, Any], given: Publication, file: Path, always: bool = False) -> Row:
    """A repeat that the views already show adds no event, unless `always`. The fold catches any other."""
    field = system.field(given.field)
    published = _published(envelope, given, field, await asyncio.to_thread(system.blobs.put, file), file.stat().st_size)
    await system.views.catch_up(RECORDS)
    if not always and (twin := await asyncio.to_thread(records.twin_of, system.history, published)):
        reason = f"the same content was published as {twin['path']}"
        return twin | {"path": published.path, "status": "duplicate", "reason": reason}
    await system.log.append(RECORDS, [published])
    return records.queued(published)


def _published(envelope: dict[str, Any], given: Publication, field: str, blob: str, size: int) -> RecordPublished:
    """The same file with other columns, consent or readers is a new version, since ignoring those would mislead."""
    practitioner = given.practitioner or envelope["actor"]
    reading = Reading(**given.model_dump(include=set(Reading.model_fields)))
    visible_to = sorted(set(given.visible_to))
    terms = sorted(reading.model_dump(exclude_defaults=True).items()), given.consent, visible_to
    return RecordPublished(
        **envelope | given.model_dump(include={"happened_at", "consent"}, exclude_none=True),
        record_id=derive_id("r", blob, practitioner, field, terms, rendering_of(given.path or UNNAMED)),
        source=derive_id("s", given.origin or given.path or blob, practitioner, field),
        field=field,
        practitioner=practitioner,
        path=given.path or UNNAMED,
        blob=blob,
        size=size,
        reading=reading,
        visible_to=visible_to,
    )
