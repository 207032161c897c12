"""What the operations work with."""

import asyncio
import dataclasses
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from typing import Annotated

from fastapi import Depends, HTTPException, Request
from pydantic import AfterValidator, BaseModel, ConfigDict

from fieldlore.agent.consulting import Shelf
from fieldlore.agent.models import Models
from fieldlore.agent.upstream import Upstream
from fieldlore_infra.blobs import Blobs
from fieldlore_infra.home import Home
from fieldlore_infra.log import Log
from fieldlore_streams.confidence.fields import spelled, unknown_field
from fieldlore_streams.views.assets import still_open
from fieldlore_streams.views.history import History, Row
from fieldlore_streams.views.live import LiveViews
from fieldlore_workers.embed import Embedder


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

    @property
    def history(self) -> History:
        return self.views.store.history

    @property
    def embedder(self) -> Embedder:
        return self.models.embedder

    def shelf(self, field: str | None, agent: str | None, release: str | None = None) -> Shelf:
        """This blocks the first time that a release is asked for."""
        pinned = self.release_for(agent, release)
        cleared = partial(still_open, self.history, agent) if pinned else list
        return Shelf(self.views.store.index.of_release(pinned), field, agent, cleared)

    def field(self, name: str) -> str:
        """A typo must not lower a floor, so an unknown field is an error."""
        known = self.views.store.fields
        if spelled(name) not in known:
            raise HTTPException(422, unknown_field(name, list(known)))
        return spelled(name)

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
    return system


async def _actor(request: Request) -> str:
    return str(request.state.actor)


def _moment(given: datetime) -> datetime:
    if not 1900 < given.year < 2262:
        raise ValueError("the year must be between 1901 and 2261")
    return given.astimezone(UTC) if given.tzinfo else given.replace(tzinfo=UTC)


Sys = Annotated[System, Depends(_system)]
Actor = Annotated[str, Depends(_actor)]
Moment = Annotated[datetime, AfterValidator(_moment)]  # a time with no zone is in UTC
