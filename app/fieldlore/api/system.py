"""What the operations work with."""

import asyncio
import dataclasses
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from typing import Annotated

from fastapi import Depends, HTTPException, Request
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from fieldlore.agent.consulting import Shelf
from fieldlore.agent.models import Models
from fieldlore.agent.upstream import Upstream
from fieldlore.api.roles import ADMINISTRATOR, NOBODY, Caller
from fieldlore.limits import POSITION
from fieldlore_infra.blobs import Blobs
from fieldlore_infra.home import Home
from fieldlore_infra.log import Log
from fieldlore_schemas.events.calibrations import ANSWERS
from fieldlore_schemas.events.confidence import FieldTerms
from fieldlore_streams.confidence.fields import spelled, unknown_field
from fieldlore_streams.learning.registry import Registry
from fieldlore_streams.views.assets import still_open
from fieldlore_streams.views.history import History, Row
from fieldlore_streams.views.live import LiveViews
from fieldlore_streams.views.points import NOW, Point
from fieldlore_workers.embed import Embedder

NO_POINT = "give a time from 1901 to 2261, such as 2026-03-01T14:30Z, or a position such as scores:1:4711"


@dataclass(frozen=True)
class System:
    home: Home
    log: Log
    views: LiveViews
    blobs: Blobs
    models: Models
    upstream: Upstream | None
    replying: asyncio.Lock = dataclasses.field(default_factory=asyncio.Lock)
    forwarding: asyncio.Lock = dataclasses.field(default_factory=asyncio.Lock)
    calibrating: asyncio.Lock = dataclasses.field(default_factory=asyncio.Lock)
    evaluating: dict[str, asyncio.Task[None]] = dataclasses.field(default_factory=dict)
    caller: Caller = ADMINISTRATOR  # each request has a copy of the system, which shows only its caller's fields

    @property
    def history(self) -> History:
        return self.views.store.history.within(self.caller.fields)

    @property
    def fields(self) -> dict[str, FieldTerms]:
        return {name: terms for name, terms in self.views.store.fields.items() if self.caller.may_use(name)}

    @property
    def registry(self) -> Registry:
        return self.views.store.adapters.registry

    def served(self) -> tuple[str | None, str | None, Row]:
        """For a model on Ray: its name, the run in use, and what a request to it carries besides the messages."""
        if not (base := self.log.settings.base_model):
            return None, None, {}
        run_id = (registry := self.registry).in_use(ANSWERS, base)
        return registry.model_name(run_id, base), run_id, {"weights": registry.weights(run_id, base).model_dump()}

    def sieve(self, field: str) -> str | None:
        return self.registry.weights(self.registry.in_use(f"extractor/{field}", ""), "").adapter

    @property
    def usual_field(self) -> str:
        return "general" if self.caller.may_use("general") else next(iter(self.fields))

    @property
    def embedder(self) -> Embedder:
        return self.models.embedder

    def shelf(self, field: str | None, agent: str | None, release: str | None = None) -> Shelf:
        """This blocks the first time that a release is asked for."""
        pinned = self.release_for(agent, release)
        cleared = partial(still_open, self.history, agent) if pinned else list
        fields = [field] if field else sorted(self.caller.fields or ())
        return Shelf(self.views.store.index.of_release(pinned), fields, agent, cleared)

    def field(self, name: str) -> str:
        """A typo must not lower a floor, so an unknown field is an error."""
        known = self.views.store.fields
        if spelled(name) not in known:
            raise HTTPException(422, unknown_field(name, list(known)))
        if not self.caller.may_use(spelled(name)):
            raise HTTPException(403, f"your token is not for {spelled(name)}, but for {', '.join(self.fields)}")
        return spelled(name)

    def point(self, named: str | None) -> Point:
        """From a time, or a position such as scores:1:4711. This blocks."""
        if not named:
            return NOW
        if not (position := POSITION.fullmatch(named)):
            try:
                return Point(_MOMENT.validate_python(named))
            except ValidationError:
                raise HTTPException(422, NO_POINT) from None
        place: Row = {"topic": position[1], "partition": int(position[2]), "offset": int(position[3])}
        for event in self.history.rows("event_at", **place):
            return Point(event["recorded_at"], **place, partitions=self.log.partitions)
        raise HTTPException(404, f"the log has no event at {named}")

    def release_for(self, agent: str | None, named: str | None) -> Row | None:
        name = named or self.views.store.pins.get(agent or "")
        return self.release(name) if name else None

    def release(self, name: str) -> Row:
        if name not in self.views.store.releases:
            raise HTTPException(404, f"no release is called {name}: see `fieldlore releases`")
        return self.views.store.releases[name]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


async def _system(request: Request) -> System:
    system: System = request.app.state.system
    return dataclasses.replace(system, caller=getattr(request.state, "caller", NOBODY))


async def _actor(request: Request) -> str:
    return str(request.state.caller.name)


def _moment(given: datetime) -> datetime:
    if not 1900 < given.year < 2262:
        raise ValueError("the year must be between 1901 and 2261")
    return given.astimezone(UTC) if given.tzinfo else given.replace(tzinfo=UTC)


Sys = Annotated[System, Depends(_system)]
Actor = Annotated[str, Depends(_actor)]
Moment = Annotated[datetime, AfterValidator(_moment)]  # a time with no zone is in UTC
AsOf = Annotated[str | None, Field(max_length=100, description="A time, or a position: TOPIC:PARTITION:OFFSET.")]
_MOMENT: TypeAdapter[datetime] = TypeAdapter(Moment)
