"""The routes, and how errors become answers."""

import errno
from functools import lru_cache, partial
from importlib.metadata import version

from aiokafka.errors import KafkaError
from fastapi import Depends, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.security import HTTPBearer
from mcp.server.transport_security import TransportSecuritySettings

from fieldlore.agent.upstream import UpstreamFailure
from fieldlore.api import (
    adapters,
    answers,
    assertions,
    audit,
    calibration,
    cases,
    confidence,
    console,
    consolidation,
    evaluations,
    events,
    experts,
    gaps,
    glossary,
    health,
    inbox,
    library,
    otlp,
    pairs,
    proxy,
    queue,
    records,
    registry,
    releases,
    reviews,
    runs,
    scores,
    skills,
    tokens,
    withdrawals,
)
from fieldlore.api.access import Access
from fieldlore.api.sessions import Sessions
from fieldlore.api.system import System
from fieldlore.api.uploads import Bounded
from fieldlore.client import Client
from fieldlore.mcp_server import create_server
from fieldlore_infra.kafka_client import LogUnavailable

OPERATIONS = (
    health,
    records,
    library,
    queue,
    reviews,
    consolidation,
    releases,
    skills,
    tokens,
    withdrawals,
    cases,
    glossary,
    answers,
    gaps,
    runs,
    inbox,
    experts,
    proxy,
    scores,
    otlp,
    assertions,
    confidence,
    events,
    audit,
    pairs,
    calibration,
    adapters,
    console,
    evaluations,
)


def create_app(system: System) -> FastAPI:
    # Each tool calls the API with its own caller's token, so that it is admitted like any other request.
    client = lru_cache(64)(partial(Client, system.log.settings.url))
    tools = create_server(lambda headers: client(headers["authorization"].partition(" ")[2]))
    # The token guards it, so it needs no list of hosts as well.
    unlisted = TransportSecuritySettings(enable_dns_rebinding_protection=False)
    over_http = tools.streamable_http_app(json_response=True, stateless_http=True, transport_security=unlisted)
    # The interactive documentation pages would load scripts from a CDN.
    app = FastAPI(
        title="fieldlore",
        version=version("fieldlore"),
        docs_url=None,
        redoc_url=None,
        lifespan=lambda _: tools.session_manager.run(),
    )
    app.router.routes += over_http.routes
    app.state.system, app.state.sessions = system, Sessions(system.home.token())
    app.add_middleware(Bounded)
    app.add_middleware(Access, views=system.views, sessions=app.state.sessions, token=system.home.token())
    for module in OPERATIONS:
        app.include_router(module.router, prefix="/v1", dependencies=[Depends(HTTPBearer(auto_error=False))])
    if not system.log.settings.registry_url:
        app.include_router(registry.router)
    app.get("/metrics", include_in_schema=False)(health.metrics)
    app.include_router(console.public)
    app.mount("/console", console.Files(directory=console.FOLDER))
    app.exception_handler(RequestValidationError)(_invalid)
    app.exception_handler(LogUnavailable)(_unavailable)
    app.exception_handler(KafkaError)(_unavailable)
    app.exception_handler(OSError)(_out_of_room)
    app.exception_handler(UpstreamFailure)(_failed_upstream)
    return app


async def _invalid(_: Request, invalid: RequestValidationError) -> JSONResponse:
    problems = (
        f"{'.'.join(map(str, each['loc'][1:])) or 'body'}: {_plainly(each['msg'])}" for each in invalid.errors()
    )
    return JSONResponse({"detail": "; ".join(problems).encode(errors="replace").decode()}, 422)


def _plainly(message: str) -> str:
    return message.replace(r"String should match pattern '\S'", "it cannot be empty")


async def _unavailable(_: Request, error: Exception) -> JSONResponse:
    return JSONResponse({"detail": str(error)}, 503)


async def _out_of_room(_: Request, error: OSError) -> JSONResponse:
    if error.errno != errno.ENOSPC:
        raise error
    return JSONResponse({"detail": "the server's disk is full: make room there, and send it again"}, 507)


async def _failed_upstream(_: Request, failure: UpstreamFailure) -> JSONResponse:
    """In the form that OpenAI's clients read, too."""
    return JSONResponse({"detail": str(failure), "error": {"message": str(failure)}}, failure.status, failure.headers)
