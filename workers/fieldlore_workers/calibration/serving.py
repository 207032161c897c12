"""The model on Ray as an OpenAI-compatible endpoint, which only the API calls."""

import secrets
import uuid
from collections.abc import Awaitable, Callable
from contextlib import nullcontext
from typing import Any, Literal
from urllib.parse import urlsplit

import uvicorn
from fastapi import FastAPI, HTTPException, Request, Response
from pydantic import BaseModel, Field
from ray.exceptions import RayError, RayTaskError

from fieldlore_infra.blobs import Blobs
from fieldlore_schemas.events.calibrations import Weights
from fieldlore_workers.calibration.generator import Generator
from fieldlore_workers.completions import completion
from fieldlore_workers.crew import Crew, gpu_share

MOST_TOKENS = 256


class TextPart(BaseModel):
    text: str


class Message(BaseModel):
    role: Literal["system", "developer", "user", "assistant"]
    content: str | list[TextPart]

    def plain(self) -> dict[str, str]:
        text = self.content if isinstance(self.content, str) else "\n".join(part.text for part in self.content)
        return {"role": "system" if self.role == "developer" else self.role, "content": text}


class Completion(BaseModel):
    weights: Weights
    model: str
    messages: list[Message]
    stream: bool | None = None
    temperature: float | None = Field(None, ge=0, le=2)
    max_tokens: int | None = Field(None, ge=1)
    max_completion_tokens: int | None = Field(None, ge=1)
    tools: list[Any] | None = Field(None, max_length=0, description="This model calls no tools.")


async def serve_model(url: str, token: str, base: str, blobs: Blobs) -> None:
    generators = Crew(Generator, 1, blobs, gpu=gpu_share(0.25))
    app = FastAPI(openapi_url=None)

    @app.middleware("http")
    async def admit(request: Request, answer: Callable[[Request], Awaitable[Response]]) -> Response:
        is_known = secrets.compare_digest(request.headers.get("authorization", "").encode(), f"Bearer {token}".encode())
        return await answer(request) if is_known else Response(status_code=401)

    @app.get("/models")
    def models() -> dict[str, Any]:
        return {"object": "list", "data": [{"id": base, "object": "model", "created": 0, "owned_by": "fieldlore"}]}

    @app.post("/chat/completions")
    async def complete(given: Completion) -> Response:
        most, said = given.max_completion_tokens or given.max_tokens or MOST_TOKENS, [m.plain() for m in given.messages]
        try:
            async with generators.member() as generator:
                written = await generator.complete.remote(given.weights, said, most, given.temperature or 0)
        except RayError as error:
            cause = error.cause if isinstance(error, RayTaskError) else "its worker died, perhaps for lack of memory"
            raise HTTPException(400 if isinstance(cause, OverflowError) else 503, str(cause)[:1000]) from None
        return completion(uuid.uuid4().hex, given.model, bool(given.stream), **written)

    address = urlsplit(url)
    server = uvicorn.Server(uvicorn.Config(app, address.hostname or "", address.port or 80, log_level="warning"))
    server.capture_signals = nullcontext  # type: ignore[assignment, method-assign]  # they are to end the whole process
    await server.serve()
