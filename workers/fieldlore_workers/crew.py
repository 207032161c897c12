"""A few Ray actors of one class, lent out one at a time and replaced when they die or overrun."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import ray
from ray.exceptions import RayActorError


def gpu_share(share: float) -> float:
    """Ray hides the GPU from an actor that asks for none."""
    return share if ray.cluster_resources().get("GPU") else 0


class Crew:
    def __init__(
        self, kind: type, size: int, *arguments: object, keep: int = 1, gpu: float = 0, idle_seconds: float = 20
    ) -> None:
        """After `idle_seconds` with no work, all but `keep` give their memory back."""
        # No CPU is reserved: the actors mostly wait for each other, and would otherwise not all start on two cores.
        self.kind: Any = ray.remote(num_cpus=0, num_gpus=gpu)(kind)
        self.size, self.arguments, self.keep, self.idle_seconds = size, arguments, keep, idle_seconds
        self.places = asyncio.Semaphore(size)
        self.idle = [self._hire() for _ in range(keep)]  # the others are started when first needed
        self.dismissal: asyncio.TimerHandle | None = None

    async def started(self) -> None:
        await self.idle[0].__ray_ready__.remote()

    @asynccontextmanager
    async def member(self) -> AsyncIterator[Any]:
        async with self.places:
            actor = self.idle.pop() if self.idle else self._hire()
            try:
                yield actor
            except RayActorError, TimeoutError:
                ray.kill(actor)
                actor = None
                raise
            finally:
                if actor:
                    self._rest(actor)

    def _rest(self, actor: Any) -> None:
        self.idle.append(actor)
        if self.dismissal:
            self.dismissal.cancel()
        self.dismissal = asyncio.get_running_loop().call_later(self.idle_seconds, self._dismiss)

    def _dismiss(self) -> None:
        while len(self.idle) > self.keep:
            ray.kill(self.idle.pop())

    def _hire(self) -> Any:
        return self.kind.remote(*self.arguments)
