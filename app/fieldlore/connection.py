"""HTTP to a running fieldlore, with every failure as one kind of error."""

import getpass
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from typing import IO, Any
from urllib.parse import urlencode

import urllib3

from fieldlore_infra.home import Home

Json = dict[str, Any]

ISSUED = "flt_"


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
        self.authorization = {"Authorization": f"Bearer {token or home.token()}"}
        # An issued token names its holder. The home's own names nobody, so the login name stands in.
        self.user = None if (token or "").startswith(ISSUED) else getpass.getuser()
        self.http = urllib3.PoolManager(maxsize=16, retries=False)  # it imports in a fifth of httpx's time

    def call(self, method: str, path: str, body: Any = None, /, content: Any = None, **query: Any) -> Any:
        headers = {"Content-Type": "application/octet-stream" if body is None else "application/json"}
        # NaN is let through, so that the server refuses that one row and takes the others.
        content = content if body is None else json.dumps(body, default=_plain).encode()
        with self.stream(method, path, query, content, headers) as response:
            return json.loads(response.read())

    @contextmanager
    def stream(
        self,
        method: str,
        path: str,
        query: Json,
        content: Any = None,
        headers: dict[str, str] | None = None,
        silence: float | None = None,
    ) -> Iterator[urllib3.BaseHTTPResponse]:
        given = urlencode({name: value for name, value in query.items() if value is not None}, True, errors="replace")
        try:
            with self.http.request(
                method,
                f"{self.url}/v1{path}?{given}",
                body=content,
                headers=self.authorization | (headers or {}),
                timeout=urllib3.Timeout(connect=30, read=silence),
                preload_content=False,
            ) as response:
                if response.status >= 300:
                    raise FieldloreError(_detail(response), response.status)
                yield response
        except urllib3.exceptions.HTTPError as error:
            cause = error.__cause__ or error
            raise FieldloreError(f"no answer from {self.url} ({cause}): see `fieldlore status`") from error


def lines_of(response: urllib3.BaseHTTPResponse) -> Iterator[bytes]:
    """Each line as soon as it has arrived."""
    rest = b""
    for chunk in response.stream(None):
        *lines, rest = (rest + chunk).split(b"\n")
        yield from lines


def chunks_of(file: IO[bytes]) -> Iterator[bytes]:
    while chunk := file.read(1 << 20):
        yield chunk


def _plain(value: Any) -> Any:
    """Times, and numpy's numbers."""
    return value.isoformat() if isinstance(value, date) else value.item() if hasattr(value, "item") else str(value)


def _detail(response: urllib3.BaseHTTPResponse) -> str:
    try:
        return str(json.loads(response.read())["detail"])
    except ValueError, KeyError, TypeError:
        return f"the server answered {response.status}: see logs/api.log in its home"
