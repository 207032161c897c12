"""The views that the API serves: waiting for them, and swapping in rebuilt ones."""

import asyncio
import secrets
from collections.abc import AsyncIterator, Callable, Coroutine, Iterable
from contextlib import asynccontextmanager, suppress
from typing import Any

from fieldlore_infra.home import Home
from fieldlore_infra.kafka_client import LogUnavailable
from fieldlore_infra.log import Log
from fieldlore_schemas.envelope import originating
from fieldlore_schemas.events.pipeline import RefoldRequested
from fieldlore_schemas.topics import FACTS, PERMANENT, SOURCE_OF, Positions, Topic
from fieldlore_streams.audit.chain import keep_checkpoint
from fieldlore_streams.audit.snapshot import Snapshot
from fieldlore_streams.views.rebuild import refill
from fieldlore_streams.views.sink import Sink
from fieldlore_streams.views.store import Store

Spawn = Callable[[Coroutine[Any, Any, None]], asyncio.Task[None]]

STALL_SECONDS = 120
STALLED = "the events are stored, but processing has stalled: see `fieldlore status`"
FILLING = "the views are still being filled from the log: see the lag in `fieldlore status`"
FRESHEN_SECONDS = 0.5
GRACE_SECONDS = 3  # for queries that began on the views that a rebuild replaced


class LiveViews:
    """The folder `views` holds a file for each generation, and the link `current` names the one in use.

    The file lists the withdrawals that were carried out before that generation was made.
    """

    def __init__(self, home: Home, log: Log, spawn: Spawn) -> None:
        self.home, self.log, self.spawn = home, log, spawn
        self.folder = home.folder("views")
        self.rebuilding, self.logged_at_start = asyncio.Lock(), Positions()
        link = self.folder / "current"
        self.sink = Sink(log, self._open(link.readlink().name if link.is_symlink() else _new_name()))
        self._choose(self.store.name)
        for left in self.folder.glob("v*"):
            if left.name != self.store.name:
                self._drop(self._open(left.name))

    @property
    def store(self) -> Store:
        return self.sink.store

    async def start(self) -> None:
        ends = await self.log.ends(*PERMANENT)
        if any(position > ends.get(place, 0) for place, position in self.store.read.items()):
            raise RuntimeError(
                f"the views in {self.home.path} have read further than this Kafka's log goes. "
                f"Name the right Kafka, or delete {self.folder / 'current'} to make the views anew."
            )
        self.following, self.logged_at_start = self.spawn(self.sink.run()), ends

    @property
    def are_filled(self) -> bool:
        """Whether they show all that was logged before this process began. Until then they could miss a ban."""
        self.logged_at_start = {at: end for at, end in self.logged_at_start.items() if self.store.read.get(at, 0) < end}
        return not self.logged_at_start

    async def filled(self, seconds: float | None = None) -> bool:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while not self.are_filled:
                    await self.next_write()
        return self.are_filled

    async def reach(self, positions: Positions, sink: Sink | None = None, patience: float = STALL_SECONDS) -> None:
        """Wait until a read would show everything up to these positions, for as long as that gets nearer."""
        clock = asyncio.get_running_loop().time
        least, deadline = None, clock() + patience
        while behind := sum(max(0, at - (sink or self.sink).store.applied(place)) for place, at in positions.items()):
            if behind != least:
                least, deadline = behind, clock() + patience
            if clock() > deadline:
                raise LogUnavailable(STALLED)
            await self.next_write(sink)

    async def next_write(self, sink: Sink | None = None) -> None:
        """Returns after the next write, or a second."""
        waiting = asyncio.create_task((sink or self.sink).next_write())
        try:
            await asyncio.wait([waiting], timeout=1)
        finally:
            waiting.cancel()

    async def written(self, store: Store, table: str, seen: int) -> None:
        """Wait for another write to the table, or for new views, without hurrying the sink."""
        while store is self.store and store.writes[table] == seen:
            with suppress(TimeoutError):
                await asyncio.wait_for(self.sink.advanced.wait(), 1)

    async def until(self, shown: Callable[[], bool]) -> None:
        """Wait for something that a worker is yet to log."""
        try:
            async with asyncio.timeout(STALL_SECONDS):
                while not await asyncio.to_thread(shown):
                    await self.next_write()
        except TimeoutError:
            raise LogUnavailable(STALLED) from None

    async def catch_up(self, *topics: Topic) -> None:
        await self.reach(await self.log.ends(*topics))

    async def freshen(self, topic: Topic) -> None:
        """Catch up if that is quick. A read is still served during a backlog or an outage."""
        with suppress(TimeoutError):
            await asyncio.wait_for(self.catch_up(topic), FRESHEN_SECONDS)

    async def rebuild(self, actor: str) -> int:
        """Remake the processors' state, history and the index."""
        async with self.rebuilding:
            for source in SOURCE_OF.values():
                await self.log.broadcast(source, RefoldRequested(**originating(actor)))
            return await self.renew(self.purged)

    async def renew(self, purged: Iterable[str]) -> int:
        """For the holder of `rebuilding`. The old views serve until the new have caught up, and are then deleted."""
        await asyncio.to_thread(keep_checkpoint, self.home, self.store.history, self.store.read)
        fresh = Sink(self.log, await asyncio.to_thread(self._open, _new_name()))
        try:
            facts = await refill(self.log, fresh.store, self.home.folder("scratch"))
        except BaseException:
            self.spawn(asyncio.to_thread(self._drop, fresh.store))
            raise
        following = self.spawn(fresh.run())
        try:
            await self.reach(await self.log.ends(*SOURCE_OF.values()), patience=3600)
            await self.reach(await self.log.ends(*FACTS), fresh)
        except BaseException:
            self.spawn(self._retire(fresh, following))
            raise
        (self.folder / fresh.store.name).write_text("\n".join(purged))
        self._choose(fresh.store.name)
        retiring = self.spawn(self._retire(self.sink, self.following))
        self.sink, self.following = fresh, following
        await asyncio.shield(retiring)
        return facts

    @asynccontextmanager
    async def still(self) -> AsyncIterator[Snapshot]:
        """A copy of history that shows exactly the facts up to its positions, and all that follows from them."""
        async with self.rebuilding:
            await self.catch_up(*FACTS)
            (marker := self.folder / _new_name()).touch()  # so that a crash does not leave the copy behind
            snapshot = await self.sink.aside(lambda store: Snapshot.of(store, marker.name), self.store)
            try:
                await self.reach({place: at for place, at in snapshot.read.items() if place[0] in FACTS})
                await snapshot.settle(self.log, self.store.read)
                yield snapshot
            finally:
                await asyncio.shield(asyncio.to_thread(snapshot.history.drop))
                marker.unlink()

    async def _retire(self, sink: Sink, following: asyncio.Task[None]) -> None:
        sink.stopping = True
        sink.wanted.set()
        await following
        await asyncio.sleep(GRACE_SECONDS)
        await asyncio.to_thread(self._drop, sink.store)

    def _open(self, name: str) -> Store:
        (self.folder / name).touch()
        return Store(self.home, self.log.settings, name)

    def _choose(self, name: str) -> None:
        draft = self.folder / "next"
        draft.unlink(missing_ok=True)
        draft.symlink_to(name)
        draft.replace(self.folder / "current")
        self.purged = frozenset((self.folder / name).read_text().split())

    def _drop(self, store: Store) -> None:
        store.drop()
        (self.folder / store.name).unlink()


def _new_name() -> str:
    return f"v{secrets.token_hex(6)}"
