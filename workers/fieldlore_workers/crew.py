"""A few Ray actors of one class, lent out one at a time and replaced when they die or overrun."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import ray
from ray.exceptions import RayActorError


class Crew:
    def __init__(self, kind: type, size: int, *arguments: object) -> None:
        # No CPU is reserved: the actors mostly wait for each other, and would otherwise not all start on two cores.
        self.kind: Any = ray.remote(num_cpus=0)(kind)
        self.size, self.arguments = size, arguments
        self.idle: asyncio.LifoQueue[Any] = asyncio.LifoQueue()
        for _ in range(size - 1):
            self.idle.put_nowait(None)  # started when first needed
        self.first = self._hire()
        self.idle.put_nowait(self.first)

    async def started(self) -> None:
        await self.first.__ray_ready__.remote()

    @asynccontextmanager
    async def member(self) -> AsyncIterator[Any]:
        actor = await self.idle.get() or self._hire()
        try:
            yield actor
        except (RayActorError, TimeoutError):
            ray.kill(actor)
            actor = None
            raise
        finally:
            self.idle.put_nowait(actor)

    def _hire(self) -> Any:
        return self.kind.remote(*self.arguments)
