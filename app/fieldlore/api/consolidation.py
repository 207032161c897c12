"""What the judge on Ray asks for, since only this process holds the embedded index."""

import asyncio
from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Query

from fieldlore.api.system import Sys
from fieldlore_schemas.comparison import Neighbourhood
from fieldlore_schemas.topics import LIBRARY

router = APIRouter()

SECONDS = 20


@router.get("/comparisons/due")
async def comparisons_due(system: Sys, limit: Annotated[int, Query(ge=1, le=1000)] = 100) -> list[Neighbourhood]:
    """Assets that wait to be compared, oldest first, with their neighbours. It waits a while for one."""
    await system.views.catch_up(LIBRARY)
    with suppress(TimeoutError, asyncio.CancelledError):  # it is always waiting when the server stops
        async with asyncio.timeout(SECONDS):
            while True:
                store = system.views.store
                seen = store.writes["comparisons"]
                if due := await asyncio.to_thread(store.index.due, limit):
                    return due
                await system.views.written(store, "comparisons", seen)
    return []
