"""Has each new or reworded asset compared with its neighbours, and logs what the judge made of it.

What is due is the library's own state, so nothing is lost in a crash. An asset is indexed before it falls due, so of
two that arrive together at least one finds the other.
"""

import asyncio
import logging
from itertools import groupby
from typing import Any

import httpx
from pydantic import TypeAdapter
from ray.exceptions import RayError
from tenacity import retry, retry_if_exception_type, stop_after_attempt

from fieldlore_infra.home import Home
from fieldlore_infra.log import Log
from fieldlore_schemas.comparison import Neighbourhood
from fieldlore_schemas.envelope import originating
from fieldlore_schemas.events.library import AssetsCompared
from fieldlore_schemas.topics import LIBRARY
from fieldlore_workers.crew import Crew

FOR_EACH_JUDGE = 100
FEW = 20  # too few to be worth a second judge's start
SECONDS = 300


class Consolidating:
    def __init__(self, home: Home, log: Log, judges: Crew) -> None:
        self.home, self.log, self.judges = home, log, judges

    async def run(self) -> None:
        running = self.home.running()
        if not (url := self.log.settings.url or (running and running.url)):
            raise ValueError("set FIELDLORE_URL and FIELDLORE_TOKEN: the workers ask the API for assets' neighbours")
        async with httpx.AsyncClient(base_url=url, timeout=SECONDS, trust_env=False) as http:
            while True:
                due = await self._due(http)
                shares = min(self.judges.size, -(-len(due) // FEW))
                fields = (
                    list(own) for n in range(shares) for _, own in groupby(sorted(due[n::shares], key=_field), _field)
                )
                await self.log.append(LIBRARY, await asyncio.gather(*map(self._compare, fields)))

    async def _due(self, http: httpx.AsyncClient) -> list[Neighbourhood]:
        try:
            answer = await http.get(
                "/v1/comparisons/due",
                params={"limit": FOR_EACH_JUDGE * self.judges.size},
                headers={"Authorization": f"Bearer {self.log.settings.own_token(self.home)}"},
            )
            return TypeAdapter(list[Neighbourhood]).validate_json(answer.raise_for_status().content)
        except httpx.HTTPError as error:  # the API is starting, or has lost Kafka; `status` shows either
            if not isinstance(error, httpx.ConnectError):
                logging.getLogger(__name__).warning("cannot learn what is due for comparison: %s", error)
            await asyncio.sleep(0.5)
            return []

    @retry(retry=retry_if_exception_type(RayError), stop=stop_after_attempt(3), reraise=True)
    async def _compare(self, due: list[Neighbourhood]) -> AssetsCompared:
        async with self.judges.member() as judge:
            found: dict[str, Any] = await asyncio.wait_for(judge.compare.remote(due), SECONDS)
        return AssetsCompared(**originating("fieldlore"), field=due[0].field, **found)


def _field(around: Neighbourhood) -> str:
    return around.field
