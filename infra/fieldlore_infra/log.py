"""The event log: appending events, and reading them back in batches."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Iterable, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from typing import Any, Self

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, TopicPartition
from aiokafka.admin import AIOKafkaAdminClient, RecordsToDelete
from aiokafka.errors import IllegalStateError, KafkaError
from tenacity import retry, retry_if_exception_type, stop_after_attempt, wait_fixed

from fieldlore_infra.batches import Batch
from fieldlore_infra.kafka_client import MESSAGE_BYTES, LogUnavailable, connection, create_topics, topic_name
from fieldlore_infra.keyring import Entries, Keyring
from fieldlore_infra.registry import open_codec
from fieldlore_infra.settings import Settings
from fieldlore_schemas.codec import Decoded
from fieldlore_schemas.envelope import Event, Sealable
from fieldlore_schemas.topics import KEYS, RECORD_INTAKE, TOPICS, Place, Positions, Topic, partition_of

PATIENCE = 30  # seconds; an idempotent producer would otherwise retry for ever
FETCH_BYTES = 1 << 20
KEY_PLACE = KEYS, 0
ROLL = b"fieldlore/roll"
FEW = (
    50  # up to this many messages share a request with other senders'; more are packed by hand, at a fifth of the cost
)


class Log:
    def __init__(self, settings: Settings, partitions: int) -> None:
        self.settings, self.partitions = settings, partitions
        self.codec = open_codec(settings)
        self.topics = {topic_name(settings, topic): topic for topic in TOPICS}
        self.producer = AIOKafkaProducer(
            **connection(settings),
            acks="all",
            enable_idempotence=True,
            compression_type="snappy",  # aiokafka runs lz4 at its slowest level, which costs a third of the speed
            max_batch_size=512 << 10,
            max_request_size=MESSAGE_BYTES,
        )
        self.scout, self.key_reader = self.consumer(), self.consumer(fetch_max_wait_ms=500)
        self.admin = AIOKafkaAdminClient(**connection(settings))
        self.keys, self.keys_read, self.learning = Keyring(), 0, asyncio.Lock()

    @classmethod
    async def connect(cls, settings: Settings, with_keys: bool = True) -> Self:
        """The processors go without keys, so that no fold can come to depend on words."""
        log = cls(settings, await create_topics(settings))
        await asyncio.gather(log.producer.start(), log.scout.start(), log.admin.start())
        if with_keys:
            log.codec.keys = log.keys
            await log.key_reader.start()
            log.key_reader.assign([log.address(KEY_PLACE)])
            await log.learn_keys()
        return log

    async def close(self) -> None:
        await asyncio.gather(self.producer.stop(), self.scout.stop(), self.key_reader.stop(), self.admin.close())

    def places(self, *topics: Topic) -> list[Place]:
        return [(topic, partition) for topic in topics for partition in range(self.partitions)]

    def address(self, place: Place) -> TopicPartition:
        return TopicPartition(topic_name(self.settings, place[0]), place[1])

    def decode(self, batch: Batch) -> Iterator[Decoded]:
        return self.codec.decode(batch.topic, batch.offsets, batch.messages)

    async def append(self, topic: Topic, events: Iterable[Event]) -> Positions:
        """Store each event in its key's partition. Returns the positions that cover them."""
        routed: dict[Place, list[bytes]] = defaultdict(list)
        for event in await self._keyed(list(events)):
            routed[topic, partition_of(event.key, self.partitions)] += self.codec.encode(event)
        return await self.send(routed)

    async def broadcast(self, topic: Topic, event: Event) -> Positions:
        await self._keyed([event])
        return await self.send(dict.fromkeys(self.places(topic), self.codec.encode(event)))

    async def _keyed(self, events: list[Event]) -> list[Event]:
        """A key is in the log before anything that is sealed under it."""
        owners = (owner for event in events if isinstance(event, Sealable) for owner in event.owners)
        await self._put_keys(self.keys.making(owners))
        return events

    async def destroy_keys(self, owners: Iterable[str]) -> None:
        await self.learn_keys()
        await self._put_keys(self.keys.destroying(owners))

    async def _put_keys(self, entries: Entries) -> None:
        if entries:
            await self.put(KEY_PLACE, {name.encode(): secret for name, secret in entries.items()})
            self.keys.learn(entries)

    async def learn_keys(self) -> None:
        address = self.address(KEY_PLACE)
        async with _patiently():
            end = (await self.scout.end_offsets([address]))[address]
        while self.keys_read < end:
            async with _patiently(), self.learning:
                fetched = await self.key_reader.getmany(timeout_ms=1000) if self.keys_read < end else {}
                for record in fetched.get(address, ()):
                    self.keys.learn({record.key.decode(errors="replace"): record.value})
                    self.keys_read = record.offset + 1

    async def roll(self) -> None:
        """Kafka closes an old segment only when something more is written to its partition."""
        await self.put(KEY_PLACE, {ROLL: None})
        await self.send({place: [ROLL] for place in self.places(RECORD_INTAKE)})

    async def send(self, routed: dict[Place, list[bytes]]) -> Positions:
        """Returns once Kafka has acknowledged every message."""
        filled = {place: messages for place, messages in routed.items() if messages}
        async with _patiently():
            ends = await asyncio.gather(*(self._deliver(self.address(place), each) for place, each in filled.items()))
        return dict(zip(filled, ends, strict=True))

    async def put(self, place: Place, entries: Mapping[bytes, bytes | None]) -> None:
        """Store entries of a compacted topic, in order."""
        topic, partition = self.address(place)
        async with _patiently():
            receipts = [await self.producer.send(topic, entry, key, partition) for key, entry in entries.items()]
            await asyncio.gather(*receipts)

    async def _deliver(self, address: TopicPartition, messages: Sequence[bytes]) -> int:
        topic, partition = address
        if len(messages) <= FEW:
            receipts = [await self.producer.send(topic, message, partition=partition) for message in messages]
            return int((await asyncio.gather(*receipts))[-1].offset) + 1
        packs = list(self._pack(messages))
        receipts = [await self.producer.send_batch(pack, topic, partition=partition) for pack in packs]
        return int((await asyncio.gather(*receipts))[-1].offset + packs[-1].record_count())

    def _pack(self, messages: Sequence[bytes]) -> Iterator[Any]:
        pack = self.producer.create_batch()
        for message in messages:
            while pack.append(timestamp=None, key=None, value=message) is None:
                yield pack
                pack = self.producer.create_batch()
        yield pack

    async def ends(self, *topics: Topic) -> Positions:
        places = self.places(*topics)
        async with _patiently():
            ends = await self.scout.end_offsets([self.address(place) for place in places])
        return {place: ends[self.address(place)] for place in places}

    async def extent(self, place: Place) -> tuple[int, int]:
        address = self.address(place)
        async with _patiently():
            return (await self.scout.beginning_offsets([address]))[address], (await self.scout.end_offsets([address]))[
                address
            ]

    def consumer(self, *topics: Topic, **options: Any) -> AIOKafkaConsumer:
        names = [topic_name(self.settings, topic) for topic in topics]
        safe = {"enable_auto_commit": False, "auto_offset_reset": "earliest", "max_partition_fetch_bytes": FETCH_BYTES}
        # A partition that is being handled is left out of the fetch in flight, and waits for that to return.
        return AIOKafkaConsumer(*names, **connection(self.settings), **{"fetch_max_wait_ms": 20} | safe | options)

    def group(self, name: str, *topics: Topic) -> AIOKafkaConsumer:
        """A consumer that shares the topics with others of its name, and takes over from a dead one in seconds."""
        timing = {"session_timeout_ms": 6000, "heartbeat_interval_ms": 500, "max_poll_interval_ms": 86_400_000}
        return self.consumer(*topics, group_id=f"{self.settings.topic_prefix}-{name}", fetch_max_wait_ms=200, **timing)

    async def start_from_now(self, name: str, *topics: Topic) -> None:
        """Put a group that has never read these topics at their ends."""
        async with self.group(name) as consumer:
            ends = await self.ends(*topics)
            consumer.assign([self.address(place) for place in ends])
            await self.commit(
                consumer, {at: end for at, end in ends.items() if await consumer.committed(self.address(at)) is None}
            )

    async def commit(self, consumer: AIOKafkaConsumer, positions: Positions) -> bool:
        """One that fails, in a rebalance or an outage, only means that work may be done again."""
        try:
            if positions:
                await consumer.commit({self.address(place): position for place, position in positions.items()})
        except KafkaError, IllegalStateError:
            return False
        return True

    async def trim(self, place: Place, position: int) -> None:
        """Delete the messages before a position. If that fails, the next trim takes them."""
        with suppress(KafkaError):
            await self.admin.delete_records({self.address(place): RecordsToDelete(position)})

    @asynccontextmanager
    async def follow(self, positions: Positions) -> AsyncIterator[AIOKafkaConsumer]:
        """A consumer in no group, at these positions."""
        consumer = self.consumer()
        try:
            await consumer.start()
            consumer.assign([self.address(place) for place in positions])
            for place, position in positions.items():
                consumer.seek(self.address(place), position)
            yield consumer
        finally:
            await asyncio.shield(consumer.stop())  # a reader that hangs up cancels us

    async def fetch(self, consumer: AIOKafkaConsumer, seconds: float = 1, **options: Any) -> list[Batch]:
        fetched = await consumer.getmany(timeout_ms=seconds * 1000, **options)
        batches = [Batch.of(self.topics[at.topic], at.partition, records) for at, records in fetched.items()]
        if self.codec.keys and any(batch.topic.holds_words for batch in batches):
            await self._learn_keys_for_good()
        return batches

    @retry(
        retry=retry_if_exception_type((LogUnavailable, KafkaError)),
        stop=stop_after_attempt(20),
        wait=wait_fixed(1),
        reraise=True,
    )
    async def _learn_keys_for_good(self) -> None:
        """What has been fetched is not fetched again, and without its keys it would look withdrawn."""
        await self.learn_keys()

    async def read(self, place: Place, start: int, end: int) -> AsyncIterator[Batch]:
        """The messages from `start` up to `end`."""
        if start >= end:
            return
        async with self.follow({place: start}) as consumer:
            while await consumer.position(self.address(place)) < end:
                batches = await self.fetch(consumer, PATIENCE)
                if not batches:
                    raise LogUnavailable(f"Kafka gave nothing from {place[0].name} for {PATIENCE} seconds")
                if wanted := batches[0].between(start, end):
                    yield wanted


@asynccontextmanager
async def _patiently() -> AsyncIterator[None]:
    try:
        async with asyncio.timeout(PATIENCE):
            yield
    except TimeoutError:
        raise LogUnavailable(f"Kafka did not answer in {PATIENCE} seconds: see `fieldlore status`") from None
