"""The routes, and how errors become answers."""

from importlib.metadata import version

from aiokafka.errors import KafkaError
from fastapi import Depends, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, PlainTextResponse
from fastapi.security import HTTPBearer

from fieldlore.api import (
    answers,
    assertions,
    audit,
    cases,
    confidence,
    consolidation,
    events,
    glossary,
    health,
    library,
    otlp,
    queue,
    records,
    registry,
    releases,
    reviews,
    scores,
    skills,
)
from fieldlore.api.access import Access
from fieldlore.api.system import System
from fieldlore.api.uploads import Bounded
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
    cases,
    glossary,
    answers,
    scores,
    otlp,
    assertions,
    confidence,
    events,
    audit,
)


def create_app(system: System) -> FastAPI:
    # The interactive documentation pages would load scripts from a CDN.
    app = FastAPI(title="fieldlore", version=version("fieldlore"), docs_url=None, redoc_url=None)
    app.state.system = system
    app.add_middleware(Bounded)
    app.add_middleware(Access, token=system.home.token())
    for module in OPERATIONS:
        app.include_router(module.router, prefix="/v1", dependencies=[Depends(HTTPBearer(auto_error=False))])
    if not system.log.settings.registry_url:
        app.include_router(registry.router)
    app.get("/metrics", include_in_schema=False)(health.metrics)
    app.get("/", include_in_schema=False)(_front_page)
    app.exception_handler(RequestValidationError)(_invalid)
    app.exception_handler(LogUnavailable)(_unavailable)
    app.exception_handler(KafkaError)(_unavailable)
    return app


async def _front_page() -> PlainTextResponse:
    return PlainTextResponse("fieldlore is running. Its API is under /v1, described at /openapi.json.\n")


async def _invalid(_: Request, invalid: RequestValidationError) -> JSONResponse:
    problems = (f"{'.'.join(map(str, each['loc'][1:])) or 'body'}: {each['msg']}" for each in invalid.errors())
    return JSONResponse({"detail": "; ".join(problems).encode(errors="replace").decode()}, 422)


async def _unavailable(_: Request, error: Exception) -> JSONResponse:
    return JSONResponse({"detail": str(error)}, 503)
