"""Following the event stream, through restarts of the server."""

import json
import time
from collections.abc import Iterator

from fieldlore.connection import Connection, FieldloreError, Json, lines_of

SILENCE_SECONDS = 30  # the server speaks every ten
RECONNECT_SECONDS = 60


def listen(connection: Connection, query: Json) -> Iterator[Json]:
    last_id, heard = query.pop("last_event_id", None), time.monotonic()
    while True:
        headers = {"Last-Event-ID": last_id} if last_id else {}
        try:
            with connection.stream("GET", "/events", query, headers=headers, silence=SILENCE_SECONDS) as response:
                frame: dict[bytes, bytes] = {}
                for line in lines_of(response):
                    name, _, frame[name] = line.partition(b": ")
                    heard = time.monotonic()
                    if name == b"data":
                        last_id = frame.get(b"id", b"").decode() or last_id
                        yield {"event": frame[b"event"].decode(), "event_id": last_id, **json.loads(frame[b"data"])}
        except FieldloreError as error:
            if error.status not in (None, 503) or time.monotonic() - heard > RECONNECT_SECONDS:
                raise
        time.sleep(0.5)
