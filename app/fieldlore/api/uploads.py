"""Request bodies: files go to disk, and everything is bounded."""

import asyncio
import shutil
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import IO

from fastapi import HTTPException, Request
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from fieldlore.limits import BODY_BYTES, FILE_BYTES, too_large
from fieldlore_infra.home import Home

FILE_PATHS = ("/v1/records", "/v1/scores/file")
FILE_BODY = {"requestBody": {"required": True, "content": {"application/octet-stream": {}, "multipart/form-data": {}}}}


class Bounded:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        most, size = FILE_BYTES if scope.get("path") in FILE_PATHS else BODY_BYTES, 0

        async def counted() -> Message:
            nonlocal size
            message = await receive()
            size += len(message.get("body", b""))
            if max(size, int(Headers(scope=scope).get("content-length", 0))) > most:
                raise HTTPException(413, too_large(most))
            return message

        await self.app(scope, counted if scope["type"] == "http" else receive, send)


@asynccontextmanager
async def received(request: Request, home: Home) -> AsyncIterator[tuple[Path, str | None]]:
    """The body, or the one file of a form, as a temporary file that is never whole in memory, and its name."""
    with tempfile.NamedTemporaryFile(dir=home.folder("scratch")) as file:
        name = None
        if request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
            name = await _copy_from_form(request, file)
        else:
            async for chunk in request.stream():
                file.write(chunk)
        file.flush()
        yield Path(file.name), name


async def _copy_from_form(request: Request, file: IO[bytes]) -> str | None:
    async with request.form() as form:
        parts = [part for _, part in form.multi_items()]
        if len(parts) != 1 or isinstance(parts[0], str):
            raise HTTPException(422, "a form must hold one file and nothing else: options go in the query")
        await asyncio.to_thread(shutil.copyfileobj, parts[0].file, file)
        return parts[0].filename
