"""The topics that any Kafka producer may write to. Each message is copied into the log or becomes a dead letter."""

import asyncio
import tempfile
from codecs import BOM_UTF8
from collections.abc import Awaitable, Callable, Iterator
from pathlib import Path
from typing import Any

import orjson
from fastapi import HTTPException
from pydantic import ValidationError

from fieldlore.api.publication import Publication, enter
from fieldlore.api.system import System
from fieldlore.scores.door import Door, Numbered
from fieldlore.scores.files import tidied
from fieldlore_infra.batches import Batch
from fieldlore_infra.log import ROLL
from fieldlore_schemas.codec import explain
from fieldlore_schemas.envelope import originating
from fieldlore_schemas.events.pipeline import dead_letter, intake_id
from fieldlore_schemas.topics import DEAD_LETTERS, RECORD_INTAKE, SCORE_INTAKE, Topic
from fieldlore_streams.views.history import Row
from fieldlore_workers.read import rendering_of

PRODUCER = "kafka-producer"  # Kafka does not say who wrote a message

Refusals = dict[int, str]  # the reason for each refused offset


async def take_in(system: System, topic: Topic) -> None:
    """A message is deleted only after its copy is acknowledged. Copies have fixed ids, so a crash repeats none."""
    log = system.log
    async with log.group(topic.name, topic) as consumer:
        while True:
            for batch in await log.fetch(consumer):
                refusals = await COPY[topic](system, batch)
                bad = (
                    (at, message)
                    for at, message in zip(batch.offsets.tolist(), batch.messages, strict=True)
                    if at in refusals
                )
                await log.append(
                    DEAD_LETTERS, (dead_letter(topic.name, batch.partition, *each, refusals[each[0]]) for each in bad)
                )
                await log.commit(consumer, {batch.place: batch.end})
                await log.trim(batch.place, batch.end)


async def _copy_scores(system: System, batch: Batch) -> Refusals:
    door = Door(system.log, PRODUCER, system.views.store.fields, sending=f"intake-{batch.partition}", listed=len(batch))
    rows = ((at, tidied(row)) for at, row in submissions(system, batch))
    for chunk in await asyncio.to_thread(list, door.messages(rows)):
        await system.log.send(chunk)
    return {each["row"]: each["reason"] for each in door.refusals}


async def _copy_records(system: System, batch: Batch) -> Refusals:
    refusals = Refusals()
    for offset, submission in submissions(system, batch):
        taken = await take_record(system, intake_id(batch.partition, offset), submission)
        if isinstance(taken, str):
            refusals[offset] = taken
    return refusals


async def take_record(system: System, event_id: str, submission: Any, always: bool = False) -> Row | str:
    """The queued record, or why there is none."""
    if isinstance(submission, Exception):
        return str(submission)
    given = {name: value for name, value in submission.items() if value is not None}
    text, content = given.pop("text", None), given.pop("content", None)
    if isinstance(text, str) == isinstance(content, bytes):
        return "give either `text`, or in Avro the bytes of `content`"
    if text is not None and isinstance(path := given.get("path"), str) and not rendering_of(path):
        given["path"] = f"{path}.txt"  # a ticket's number or a page's address says nothing of the format
    with tempfile.NamedTemporaryFile(dir=system.home.folder("scratch")) as file:
        file.write(text.encode() if isinstance(text, str) else content)
        file.flush()
        try:
            return await enter(
                system, originating(PRODUCER, id=event_id), Publication(**given), Path(file.name), always
            )
        except ValidationError as invalid:
            return explain(invalid)
        except HTTPException as refused:
            return str(refused.detail)


def submissions(system: System, batch: Batch) -> Iterator[Numbered]:
    numbered = zip(batch.offsets.tolist(), batch.messages, strict=True)
    return ((offset, opened(system, batch.topic, message)) for offset, message in numbered if message != ROLL)


def opened(system: System, topic: Topic, message: bytes) -> Any:
    """A message is Avro in Confluent's wire format, or a JSON object. Returns its fields, or what is wrong."""
    try:
        bare = message.removeprefix(BOM_UTF8).lstrip()
        return orjson.loads(bare) if bare.startswith(b"{") else system.log.codec.submission(topic, message)
    except ValueError as error:
        return error


COPY: dict[Topic, Callable[[System, Batch], Awaitable[Refusals]]] = {
    RECORD_INTAKE: _copy_records,
    SCORE_INTAKE: _copy_scores,
}
