"""A Faust transport that hands an agent one message for each fetched batch.

Faust's own path costs about 150 microseconds an event. This overrides private methods, so Faust is pinned.
"""

from typing import Any

import faust
from faust.transport import drivers
from faust.transport.drivers import aiokafka
from faust.types import ConsumerMessage

SCHEME = "batched"


class Thread(aiokafka.AIOKafkaConsumerThread):
    def _create_worker_consumer(self, transport: Any) -> Any:
        consumer = super()._create_worker_consumer(transport)
        consumer._fetch_max_wait_ms = 10  # Faust fixes it at 1,500, which a partition then waits behind
        return consumer


class Consumer(aiokafka.Consumer):
    def _new_consumer_thread(self) -> Thread:
        return Thread(self, loop=self.loop, beacon=self.beacon)

    async def _getmany(self, active_partitions: Any, timeout: float) -> Any:
        fetched = await super()._getmany(active_partitions, timeout)
        return {at: records if self._is_changelog_tp(at) else [records] for at, records in fetched.items() if records}

    def _to_message(self, tp: Any, record: Any) -> Any:
        value: Any
        last, key, value = (
            (record[-1], None, record) if isinstance(record, list) else (record, record.key, record.value)
        )
        return ConsumerMessage(
            tp.topic, tp.partition, last.offset, last.timestamp / 1000, last.timestamp_type, [], key, value, None,
            tp=tp, generation_id=self.app.consumer_generation_id,
        )  # fmt: skip

    def on_buffer_full(self, tp: Any) -> None:
        """A full queue blocks the fetcher, which is enough. Faust would also put it to sleep for a second."""

    async def _add_gap(self, tp: Any, offset_from: int, offset_to: int) -> None:
        """Batches are acknowledged in order, so the gaps between them need no tracking."""

    def _new_offset(self, tp: Any) -> int | None:
        acked = self._acked.pop(tp, None)
        self._acked_index.pop(tp, None)
        return max(acked) + 1 if acked else None


class Transport(aiokafka.Transport):
    Consumer = Consumer


class Batches(faust.Schema):  # type: ignore[type-arg]
    def loads_value(self, app: Any, message: Any, **_: Any) -> Any:
        return message.value


def register() -> None:
    drivers.TRANSPORTS.aliases[SCHEME] = f"{__name__}:Transport"
