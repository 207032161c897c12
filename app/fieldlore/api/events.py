"""Server-sent events: each step of confidence, straight from the log."""

import asyncio
import re
from collections.abc import AsyncIterator, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Annotated, Any

import orjson
import pyarrow.compute as pc
from fastapi import APIRouter, Header, HTTPException, Query
from fastapi.responses import StreamingResponse

from fieldlore.api.confidence import Whose
from fieldlore.api.system import Sys, System
from fieldlore_infra.batches import Batch
from fieldlore_schemas.codec import Run
from fieldlore_schemas.columns import Columns
from fieldlore_schemas.topics import CONFIDENCE, SCORES
from fieldlore_streams.confidence.steps import steps_of
from fieldlore_streams.views.history import Row
from fieldlore_streams.views.standings import standing

router = APIRouter()

HEARTBEAT_SECONDS = 10
STEPS_TO_A_WRITE = 500
MARK = re.compile(r"(\d{1,18})\.(\d{1,9})\.(\d{1,18})")


class Subscription(Whose):
    snapshot: bool = False


@dataclass
class Mark:
    """How far a listener has come in one partition."""

    message: int
    row: int = 0
    source: int = 0  # a restarted processor sends some steps again; those from before this offset are passed over

    def __str__(self) -> str:
        return f"{self.message}.{self.row}.{self.source}"


@router.get("/events", response_class=StreamingResponse)
async def events(
    system: Sys, wanted: Annotated[Subscription, Query()], last_event_id: Annotated[str | None, Header()] = None
) -> StreamingResponse:
    """A `step` event for each step, after a `gate` or `drift` event where one is due. `Last-Event-ID` resumes.

    With `snapshot`, each present standing comes first, as a `standing` event.
    """
    whose, ends = wanted.checked(system), await system.log.ends(CONFIDENCE)
    known: list[Row] = []
    if last_event_id:
        marks = _marks(last_event_id, list(ends.values()))
    elif wanted.snapshot:
        store = system.views.store
        marks = [Mark(store.read.get(at, 0), 0, store.applied((SCORES, at[1]))) for at in ends]
        known = await asyncio.to_thread(system.history.rows, "standings", **whose)
    else:
        marks = [Mark(end) for end in ends.values()]
    frames = Listener(system, marks, whose, known).frames()
    return StreamingResponse(frames, media_type="text/event-stream", headers={"Cache-Control": "no-store"})


def _marks(event_id: str, ends: list[int]) -> list[Mark]:
    marks = [Mark(*map(int, found.groups())) for part in event_id.split("-") if (found := MARK.fullmatch(part))]
    if len(marks) != len(ends) or any(mark.message > end for mark, end in zip(marks, ends, strict=True)):
        raise HTTPException(422, "Last-Event-ID is not an id from this stream: leave it out to start from now")
    return marks


class Listener:
    def __init__(self, system: System, marks: list[Mark], whose: dict[str, Any], known: list[Row]) -> None:
        self.log, self.caller, self.marks, self.known = system.log, system.caller, marks, known
        self.whose = {name: value for name, value in whose.items() if value}
        self.shown = {(step["agent"], step["field"]): step["offset"] for step in known}
        self.parts = [str(mark) for mark in marks]

    async def frames(self) -> AsyncIterator[bytes]:
        positions = {(CONFIDENCE, partition): mark.message for partition, mark in enumerate(self.marks)}
        async with self.log.follow(positions) as consumer:
            yield b"".join(_frame("standing", standing(step)) for step in self.known) + self._id() + _frame("ready", {})
            while True:
                batches = await self.log.fetch(consumer, HEARTBEAT_SECONDS)
                frames = (frame for batch in batches for frame in self._of_batch(batch))
                while written := list(islice(frames, STEPS_TO_A_WRITE)):
                    yield b"".join(written)
                    await asyncio.sleep(0)
                if not batches:
                    yield b": still here\n\n"

    def _of_batch(self, batch: Batch) -> Iterator[bytes]:
        for run in (each for each in self.log.decode(batch) if isinstance(each, Run)):
            for index, message in enumerate(run.offsets.tolist()):
                steps = steps_of(Columns(run.columns.type, run.columns.rows.slice(index, 1)))
                for name, value in self.whose.items():
                    steps = steps.filter(pc.equal(steps[name], value))
                mark = self.marks[batch.partition]
                mark.message, mark.row = message, mark.row if mark.message == message else 0
                while mark.row < len(steps):
                    for step in steps.slice(mark.row, STEPS_TO_A_WRITE).to_pylist():
                        yield self._of_step(batch.partition, step)

    def _of_step(self, partition: int, step: Row) -> bytes:
        mark = self.marks[partition]
        mark.row += 1
        if step["offset"] < mark.source or step["offset"] <= self.shown.get((step["agent"], step["field"]), -1):
            return b""
        mark.source = step["offset"] + (step["kind"] == "score")  # other facts can be a step for each of many agents
        self.parts[partition] = str(mark)
        if not self.caller.may_use(step["field"]):
            return b""
        shown = standing(step)
        alerts = [
            _frame(name, shown) for name, due in (("gate", step["gate_changed"]), ("drift", step["drift"])) if due
        ]
        return b"".join([*alerts, self._id(), _frame("step", shown)])

    def _id(self) -> bytes:
        return f"id: {'-'.join(self.parts)}\n".encode()


def _frame(name: str, data: Row) -> bytes:
    return b"event: %s\ndata: %s\n\n" % (
        name.encode(),
        orjson.dumps(data, option=orjson.OPT_NAIVE_UTC | orjson.OPT_UTC_Z),
    )
