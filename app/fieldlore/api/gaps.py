"""Questions that went unanswered, and still would."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field

from fieldlore.agent.consulting import Consultation
from fieldlore.api.system import Body, Sys, System
from fieldlore_schemas.topics import INTERACTIONS
from fieldlore_streams.views.history import Row

router = APIRouter()

LOOKED_AT = 200


class Wanted(Body):
    field: str = ""
    limit: int = Field(50, ge=1, le=LOOKED_AT)


@router.get("/gaps")
async def gaps(system: Sys, wanted: Annotated[Wanted, Query()]) -> list[Row]:
    """The most asked first. One that is `awaiting_review` needs a reviewer, and no interview."""
    await system.views.catch_up(INTERACTIONS)
    return await asyncio.to_thread(unanswered, system, wanted.field, wanted.limit)


def unanswered(system: System, field: str, limit: int) -> list[Row]:
    left: list[Row] = []
    for asked in system.history.rows("unanswered", field=field and system.field(field), limit=LOOKED_AT):
        shelf = system.shelf(asked["field"] or None, asked["agents"][0] or None)
        found = Consultation(system.models, shelf, asked["question"], ()).find()
        left += [] if found.assets else [asked | {"awaiting_review": bool(found.reached)}]
        if len(left) == limit:
            break
    return left
