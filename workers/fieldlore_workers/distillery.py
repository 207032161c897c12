"""One published record, from its blob to library facts. It always ends as extracted or failed."""

import asyncio
import logging
import os
from collections import deque
from functools import lru_cache
from typing import Any

import ray
from aiokafka.errors import MessageSizeTooLargeError
from ray.exceptions import RayActorError, RayError, RayTaskError
from tenacity import retry, retry_if_exception, retry_if_exception_type, stop_after_attempt

from fieldlore_infra.blobs import Blobs
from fieldlore_infra.log import Log
from fieldlore_schemas.envelope import derive_id, originating
from fieldlore_schemas.events.records import PassageExtracted, RecordExtracted, RecordFailed, RecordPublished
from fieldlore_schemas.passages import Passage
from fieldlore_schemas.topics import LIBRARY
from fieldlore_workers.crew import Crew, gpu_share
from fieldlore_workers.extractor import Extractor
from fieldlore_workers.language_model import ModelFailure
from fieldlore_workers.language_model.endpoint import endpoint_of
from fieldlore_workers.read import is_slow
from fieldlore_workers.reader import Reader

PASSAGE_SECONDS = 300
QUICK_SECONDS = 10
SMALL_BYTES = 1_000_000
ATTEMPTS = 3


class Failure(Exception):
    """Why a record cannot be distilled, in words for its publisher."""


def _from_model(error: BaseException | None) -> bool:
    return isinstance(error, RayTaskError) and isinstance(error.cause, ModelFailure)


def _worth_retrying(error: BaseException) -> bool:
    """The language model's client has made its own retries."""
    return isinstance(error, RayError) and not _from_model(error)


class Distillery:
    def __init__(self, log: Log, blobs: Blobs, reader: type[Reader], extractor: type[Extractor]) -> None:
        cores = int(ray.cluster_resources()["CPU"]) if log.settings.ray_address else min(os.cpu_count() or 1, 8)
        by_model = log.settings.llm_url and log.settings.llm_extracts
        workers = min(cores, log.settings.llm_concurrency) if by_model else cores
        self.log, self.sieve = log, lru_cache(64)(blobs.read)
        # Three lanes, so that notes never wait behind large files, and neither behind scans and recordings.
        self.quick = Crew(reader, max(2, cores), blobs)
        self.large, self.slow = (Crew(reader, max(2, cores // 2), blobs, keep=0) for _ in range(2))
        self.extractors = Crew(
            extractor, workers, endpoint_of(log.settings, workers) if by_model else None, gpu=gpu_share(0.5 / workers)
        )
        # A language model's calls have time-outs of their own, and a passage makes many.
        self.extraction_seconds = None if by_model else PASSAGE_SECONDS

    async def started(self) -> None:
        await asyncio.gather(self.quick.started(), self.extractors.started())

    async def distil(self, record: RecordPublished) -> None:
        if record.is_erased:
            return
        end: RecordExtracted | RecordFailed
        try:
            await self._in_its_lane(record)
            end = RecordExtracted(**_envelope(record, "extracted"), source=record.source, again=record.again)
        except (Failure, RayError, TimeoutError, MessageSizeTooLargeError, ValueError, FileNotFoundError) as error:
            logging.getLogger(__name__).warning("%s failed: %s", record.record_id, type(error).__name__)
            end = RecordFailed(
                **_envelope(record, "failed"), reason=_reason(error), by_language_model=_from_model(error.__cause__)
            )
        await self.log.append(LIBRARY, [end])

    async def _in_its_lane(self, record: RecordPublished) -> None:
        """A small file that turns out slow gives up its place, and starts again in the slow lane."""
        if is_slow(record.path):
            return await self._passages(record, self.slow, PASSAGE_SECONDS)
        if record.size > SMALL_BYTES:
            return await self._passages(record, self.large, PASSAGE_SECONDS)
        try:
            await self._passages(record, self.quick, QUICK_SECONDS)
        except TimeoutError:
            await self._passages(record, self.slow, PASSAGE_SECONDS)

    @retry(retry=retry_if_exception_type(RayActorError), stop=stop_after_attempt(ATTEMPTS), reraise=True)
    async def _passages(self, record: RecordPublished, lane: Crew, seconds: float) -> None:
        """Reading runs a few passages ahead of the log. A passage sent twice has one id, and counts once."""
        ahead: deque[asyncio.Task[PassageExtracted]] = deque()
        try:
            async with lane.member() as reader:
                await reader.open.remote(record)
                while passage := await asyncio.wait_for(reader.next.remote(), seconds):
                    if not passage.text:
                        continue  # a reader's way to say that it is still at work
                    ahead.append(asyncio.create_task(self._extract(record, passage)))
                    if len(ahead) > self.extractors.size:
                        await self.log.append(LIBRARY, [await ahead.popleft()])
            while ahead:
                await self.log.append(LIBRARY, [await ahead.popleft()])
        finally:
            await asyncio.gather(*ahead, return_exceptions=True)

    async def _extract(self, record: RecordPublished, passage: Passage) -> PassageExtracted:
        try:
            extraction = await self._extraction(record, passage)
        except (RayError, TimeoutError) as error:
            place = passage.blocks[0].where if passage.blocks else "the start"
            raise Failure(f"extraction failed from {place}: {_reason(error)}") from error
        found: dict[str, Any] = {
            "start": passage.start,
            "text": passage.text,
            "extraction": extraction,
            "again": record.again,
        }
        return PassageExtracted(
            **_envelope(record, passage.start), **found, source=record.source, visible_to=record.visible_to
        )

    @retry(retry=retry_if_exception(_worth_retrying), stop=stop_after_attempt(ATTEMPTS), reraise=True)
    async def _extraction(self, record: RecordPublished, passage: Passage) -> Any:
        sieve = await asyncio.to_thread(self.sieve, record.sieve) if record.sieve else None
        async with self.extractors.member() as extractor:
            return await asyncio.wait_for(extractor.extract.remote(record, passage, sieve), self.extraction_seconds)


def _envelope(record: RecordPublished, part: object) -> dict[str, Any]:
    own = {"id": derive_id("x", record.id, part), "cause": record.id, "happened_at": record.happened_at}
    return originating("fieldlore", **own, field=record.field, record_id=record.record_id)


def _reason(error: Exception) -> str:
    match error:
        case RayTaskError():
            return (str(error.cause) or type(error.cause).__name__)[:2000]
        case MessageSizeTooLargeError():
            return "what one passage gave is too large for the log; split the file and publish it again"
        case TimeoutError():
            return f"one passage took more than {PASSAGE_SECONDS} seconds; split the file and publish it again"
        case RayError():
            return f"its worker died {ATTEMPTS} times, perhaps for lack of memory; try `fieldlore records retry`"
    return str(error)[:2000].encode(errors="replace").decode()
