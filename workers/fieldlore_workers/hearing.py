"""Turns submitted answers and test results into assertions, on Ray, one field's in order."""

import asyncio
from typing import Any

from ray.exceptions import RayError
from tenacity import retry, retry_if_exception_type, stop_after_attempt

from fieldlore_infra.batches import Batch
from fieldlore_infra.log import Log
from fieldlore_schemas.codec import One
from fieldlore_schemas.envelope import originating
from fieldlore_schemas.events.assertions import AnswerParsed, ResultParsed, SubjectNamed, WordsSubmitted
from fieldlore_schemas.events.pipeline import dead_letter
from fieldlore_schemas.topics import DEAD_LETTERS, SCORES, SUBJECTS, WORDS
from fieldlore_workers.crew import Crew
from fieldlore_workers.listener import Heard, Listener

SECONDS = 120
AT_ONCE = 50


class Hearing:
    def __init__(self, log: Log) -> None:
        self.log = log
        self.listeners = Crew(Listener, 1, keep=0, idle_seconds=600)

    async def run(self) -> None:
        async with self.log.group("listeners", WORDS) as consumer:
            while True:
                for batch in await self.log.fetch(consumer, max_records=AT_ONCE):
                    await self._hear(batch)
                    await self.log.commit(consumer, {batch.place: batch.end})

    async def _hear(self, batch: Batch) -> None:
        submitted = [each.event for each in self.log.decode(batch) if isinstance(each, One)]
        try:
            heard = await self._parse(batch.partition, submitted) if submitted else []
        except (RayError, TimeoutError) as error:
            await self._one_by_one(batch, submitted, error)
            return
        await self.log.append(SUBJECTS, [named for each in heard for named in each.subjects])
        await self._report(submitted, heard)

    async def _one_by_one(self, batch: Batch, submitted: list[Any], error: Exception) -> None:
        """Find the submission that fails. It becomes a dead letter, and its score, if it has one, still counts."""
        if len(batch) > 1:
            for offset in batch.offsets.tolist():
                await self._hear(batch.between(offset, offset + 1))
            return
        reason = f"its assertions could not be parsed ({type(error).__name__})"
        await self.log.append(
            DEAD_LETTERS, [dead_letter(batch.topic.name, batch.partition, batch.start, batch.messages[0], reason)]
        )
        await self._report(submitted, [Heard("failed", [], [], [])])

    @retry(retry=retry_if_exception_type(RayError), stop=stop_after_attempt(3), reraise=True)
    async def _parse(self, partition: int, submitted: list[Any]) -> list[Heard]:
        """The listener first learns the subjects that it has missed, by a restart or while another owned the field."""
        async with self.listeners.member() as listener:
            place, known = (SUBJECTS, partition), await listener.position.remote(partition)
            async for batch in self.log.read(place, known, (await self.log.ends(SUBJECTS))[place]):
                named = [each.event for each in self.log.decode(batch) if isinstance(each, One)]
                await listener.learn.remote(
                    partition, batch.end, [each for each in named if isinstance(each, SubjectNamed)]
                )
            return list(await asyncio.wait_for(listener.hear.remote(submitted), SECONDS))

    async def _report(self, submitted: list[Any], heard: list[Heard]) -> None:
        answers: list[AnswerParsed] = []
        for parsed in map(_parsed, submitted, heard, strict=True):
            if isinstance(parsed, AnswerParsed):
                answers.append(parsed)
            else:
                await self.log.append(SCORES, answers)
                await self.log.broadcast(SCORES, parsed)
                answers = []
        await self.log.append(SCORES, answers)


def _parsed(words: WordsSubmitted, heard: Heard) -> AnswerParsed | ResultParsed:
    envelope = originating(words.actor, id=words.parsed_id, cause=words.id, happened_at=words.happened_at)
    shared = envelope | {
        "field": words.field,
        "parser": heard.parser,
        "assertions": heard.assertions,
        "rests_on": words.rests_on,
    }
    if not words.agent:
        return ResultParsed(**shared)
    own = words.model_dump(include={"agent", "conversation", "pass_rate"})
    return AnswerParsed(**shared, **own, references=heard.references)
