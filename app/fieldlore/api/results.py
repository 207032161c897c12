"""Passes the score of an answer on to the assets that it used."""

import asyncio
from itertools import groupby
from operator import itemgetter

from fieldlore.api.system import System
from fieldlore_infra.kafka_client import LogUnavailable
from fieldlore_schemas.envelope import derive_id, originating
from fieldlore_schemas.events.library import AnswerScored, Seen
from fieldlore_schemas.topics import INTERACTIONS, LIBRARY
from fieldlore_streams.views.history import Row


async def keep_forwarding(system: System) -> None:
    """It first looks through all of history, for what a crash or an outage left."""
    everything = True
    while True:
        store = system.views.store
        seen = store.writes["graded"]
        try:
            await forward(system, everything)
        except LogUnavailable:
            everything = True
        else:
            everything = False
            await system.views.written(store, "graded", seen)


async def forward(system: System, everything: bool = False) -> None:
    async with system.forwarding:
        ids, history = system.views.store.take_graded(), system.views.store.history
        if not (ids or everything):
            return
        await system.views.catch_up(INTERACTIONS)  # an answer is logged before anyone can score it
        found = await asyncio.to_thread(
            lambda: history.rows("unforwarded", ids=[]) if everything else history.rows_for("unforwarded", ids)
        )
        await system.views.reach(await system.log.append(LIBRARY, [each for row in found for each in _scored(row)]))


def _scored(row: Row) -> list[AnswerScored]:
    by_field = itemgetter("field")
    return [
        AnswerScored(
            **originating("fieldlore", id=derive_id("u", row["interaction_id"], field), cause=row["interaction_id"]),
            field=field,
            interaction_id=row["interaction_id"],
            pass_rate=row["pass_rate"],
            used=[Seen(asset_id=each["asset_id"], version=each["version"]) for each in cited],
        )
        for field, cited in groupby(sorted(row["citations"], key=by_field), by_field)
    ]
