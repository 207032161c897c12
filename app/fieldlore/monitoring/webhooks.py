"""Posts each alert to a URL, in order and at least once. One that cannot be delivered becomes a dead letter."""

import html
import time
from collections import deque
from datetime import UTC, datetime

import httpx
import orjson
from standardwebhooks import Webhook
from tenacity import retry, retry_if_exception, stop_after_attempt, wait_exponential

from fieldlore_infra.batches import Batch
from fieldlore_infra.log import Log
from fieldlore_schemas.codec import One
from fieldlore_schemas.envelope import derive_id
from fieldlore_schemas.events.pipeline import dead_letter
from fieldlore_schemas.topics import ALERTS, CONFIDENCE, DEAD_LETTERS, Positions
from fieldlore_streams.views.alerts import alert_of
from fieldlore_streams.views.history import Row

COMMIT_SECONDS = 1  # between alerts, there is no need to commit after every batch of steps
ATTEMPTS = 10  # over about three minutes


def _passing(error: BaseException) -> bool:
    if isinstance(error, httpx.HTTPStatusError):
        return error.response.is_server_error or error.response.status_code in (408, 425, 429)
    return isinstance(error, httpx.HTTPError)


class Webhooks:
    def __init__(self, log: Log, url: str) -> None:
        secret = log.settings.webhook_secret
        self.log, self.url, self.group = log, url, derive_id("webhook", url)
        self.signer = Webhook(secret.get_secret_value()) if secret else None
        self.recent: deque[str] = deque(maxlen=1000)  # a restarted processor sends its last alerts again

    async def enrol(self) -> None:
        """A new URL hears of what happens from now on, not of all history."""
        await self.log.start_from_now(self.group, CONFIDENCE, ALERTS)

    async def run(self) -> None:
        passed, due = Positions(), 0.0
        async with self.log.group(self.group, CONFIDENCE, ALERTS) as consumer, httpx.AsyncClient(timeout=10) as http:
            while True:
                for batch in await self.log.fetch(consumer):
                    for each in self.log.decode(batch):
                        if isinstance(each, One) and (alert := alert_of(each.event)) and alert["id"] not in self.recent:
                            await self._deliver(http, alert, batch, each.offset)
                            await self.log.commit(consumer, {batch.place: each.offset + 1})
                    passed[batch.place] = batch.end
                if passed and time.monotonic() > due:
                    await self.log.commit(consumer, passed)
                    passed, due = {}, time.monotonic() + COMMIT_SECONDS

    async def _deliver(self, http: httpx.AsyncClient, alert: Row, batch: Batch, offset: int) -> None:
        # Chat services show `text`, and read angle brackets in it as mentions and links.
        text = html.escape("{agent} in {field}: {0}. {reason}".format(alert["type"].replace("_", " "), **alert), False)
        body = orjson.dumps(alert | {"text": text}, option=orjson.OPT_UTC_Z)
        try:
            await self._post(http, alert["id"], body)
        except httpx.HTTPError as error:
            # A webhook's path is often its secret, so only its host is named.
            cause = error.response.status_code if isinstance(error, httpx.HTTPStatusError) else type(error).__name__
            reason = f"the webhook at {httpx.URL(self.url).host} did not take this alert ({cause})"
            await self.log.append(
                DEAD_LETTERS,
                [dead_letter(f"{batch.topic.name} to {self.group}", batch.partition, offset, body, reason)],
            )
        self.recent.append(alert["id"])

    @retry(
        retry=retry_if_exception(_passing),
        stop=stop_after_attempt(ATTEMPTS),
        wait=wait_exponential(0.5, 60),
        reraise=True,
    )
    async def _post(self, http: httpx.AsyncClient, alert_id: str, body: bytes) -> None:
        now = datetime.now(UTC)
        headers = {
            "content-type": "application/json",
            "webhook-id": alert_id,
            "webhook-timestamp": str(int(now.timestamp())),
        }
        if self.signer:
            headers["webhook-signature"] = self.signer.sign(alert_id, now, body.decode())
        async with http.stream("POST", self.url, content=body, headers=headers) as response:
            response.raise_for_status()
