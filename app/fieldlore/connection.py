"""HTTP to a running fieldlore, with every failure as one kind of error."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from typing import Any

import httpx

from fieldlore_infra.home import Home

Json = dict[str, Any]


class FieldloreError(Exception):
    """The message names the cause and the remedy. `status` is the HTTP status, or None when nothing answered."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class Connection:
    def __init__(self, url: str | None, token: str | None) -> None:
        url, token = url or os.environ.get("FIELDLORE_URL"), token or os.environ.get("FIELDLORE_TOKEN")
        home = Home.locate()
        running = home.running()
        if not url and not running:
            raise FieldloreError(f"fieldlore is not running in {home.path}: start it with `fieldlore up --detach`")
        self.url = (url or running.url).rstrip("/")  # type: ignore[union-attr]
        local = running is not None and self.url == running.url
        if not token and not local:  # this home's token is never sent anywhere else
            raise FieldloreError(f"{self.url} needs a token: set FIELDLORE_TOKEN")
        self.http = httpx.Client(
            base_url=f"{self.url}/v1",
            headers={"Authorization": f"Bearer {token or home.token()}"},
            timeout=httpx.Timeout(None, connect=10),
            trust_env=not local,
            verify=self.url.startswith("https"),  # loading certificates is slow, and plain HTTP has no use for them
        )

    def call(self, method: str, path: str, body: Any = None, /, content: Any = None, **query: Any) -> Any:
        headers = {"Content-Type": "application/octet-stream" if body is None else "application/json"}
        # NaN is let through, so that the server refuses that one row and takes the others.
        content = content if body is None else json.dumps(body, default=_plain)
        with self.stream(method, path, content=content, headers=headers, query=query) as response:
            return json.loads(response.read())

    @contextmanager
    def stream(self, method: str, path: str, query: Json, **options: Any) -> Iterator[httpx.Response]:
        given = {name: value for name, value in query.items() if value is not None}
        try:
            with self.http.stream(method, path, params=given, **options) as response:
                if not response.is_success:
                    raise FieldloreError(_detail(response), response.status_code)
                yield response
        except (httpx.TransportError, httpx.InvalidURL) as error:
            raise FieldloreError(f"no answer from {self.url} ({error}): see `fieldlore status`") from error


def lines_of(response: httpx.Response) -> Iterator[bytes]:
    """Split at line feeds only: httpx would also split at the separators that users' text may hold."""
    rest = b""
    for chunk in response.iter_bytes():
        *lines, rest = (rest + chunk).split(b"\n")
        yield from lines


def _plain(value: Any) -> Any:
    """Times, and numpy's numbers."""
    return value.isoformat() if isinstance(value, date) else value.item() if hasattr(value, "item") else str(value)


def _detail(response: httpx.Response) -> str:
    try:
        return str(json.loads(response.read())["detail"])
    except (ValueError, KeyError, TypeError):
        return f"the server answered {response.status_code}: see logs/api.log in its home"
