"""The topics that any Kafka producer may write to. Each message is copied into the log or becomes a dead letter."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator

import orjson

from fieldlore.api.system import System
from fieldlore.scores.door import Door, Numbered
from fieldlore_infra.batches import Batch
from fieldlore_schemas.events.pipeline import dead_letter
from fieldlore_schemas.topics import DEAD_LETTERS, SCORE_INTAKE, Topic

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
    for chunk in await asyncio.to_thread(list, door.messages(submissions(system, batch))):
        await system.log.send(chunk)
    return {each["row"]: each["reason"] for each in door.refusals}


def submissions(system: System, batch: Batch) -> Iterator[Numbered]:
    """A message is Avro in Confluent's wire format, or a JSON object."""
    for offset, message in zip(batch.offsets.tolist(), batch.messages, strict=True):
        try:
            is_json = message.lstrip().startswith(b"{")
            yield offset, orjson.loads(message) if is_json else system.log.codec.submission(batch.topic, message)
        except ValueError as error:
            yield offset, error


COPY: dict[Topic, Callable[[System, Batch], Awaitable[Refusals]]] = {SCORE_INTAKE: _copy_scores}
