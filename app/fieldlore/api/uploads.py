"""Request bodies that are files."""

import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from fastapi import HTTPException, Request

from fieldlore.limits import FILE_BYTES, too_large
from fieldlore_infra.home import Home

FILE_BODY = {"requestBody": {"required": True, "content": {"application/octet-stream": {}}}}


@asynccontextmanager
async def received(request: Request, home: Home) -> AsyncIterator[Path]:
    """The body as a temporary file, never whole in memory."""
    if int(request.headers.get("content-length", 0)) > FILE_BYTES:
        raise HTTPException(413, too_large())
    with tempfile.NamedTemporaryFile(dir=home.folder("scratch")) as file:
        async for chunk in request.stream():
            file.write(chunk)
            if file.tell() > FILE_BYTES:
                raise HTTPException(413, too_large())
        file.flush()
        yield Path(file.name)
