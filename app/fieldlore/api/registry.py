"""The shipped schemas, on the paths of Confluent's schema registry. They are public, and cannot be changed."""

import json

from fastapi import APIRouter
from fastapi.responses import JSONResponse
from fastavro.schema import to_parsing_canonical_form
from pydantic import BaseModel

from fieldlore.api.system import Sys, System
from fieldlore_schemas.schema import Version, shipped
from fieldlore_streams.views.history import Row

router = APIRouter(tags=["schema registry"])


class Offered(BaseModel):
    schema_text: str

    model_config = {"alias_generator": lambda name: name.removesuffix("_text")}


def _subjects(system: System) -> dict[str, list[Version]]:
    """One for each event's full name, and `TOPIC-value` for each intake topic."""
    names = {f"fieldlore.{version.name}": version.name for version in shipped()}
    names |= {f"{name}-value": t.submission.__name__ for name, t in system.log.topics.items() if t.submission}
    return {subject: [version for version in shipped() if version.name == name] for subject, name in names.items()}


def _described(subject: str, versions: list[Version], version: Version) -> Row:
    return {
        "subject": subject,
        "version": versions.index(version) + 1,
        "id": version.id,
        "schema": json.dumps(version.schema),
    }


def _error(code: int, message: str) -> JSONResponse:
    return JSONResponse({"error_code": code, "message": message}, int(str(code)[:3]))


@router.get("/schemas/ids/{schema_id}", response_model=None)
async def schema_by_id(schema_id: int) -> Row | JSONResponse:
    found = ({"schema": json.dumps(version.schema)} for version in shipped() if version.id == schema_id)
    return next(found, None) or _error(40403, "Schema not found")


@router.get("/subjects")
async def subjects(system: Sys) -> list[str]:
    return sorted(_subjects(system))


@router.get("/subjects/{subject}/versions", response_model=None)
async def subject_versions(system: Sys, subject: str) -> list[int] | JSONResponse:
    return list(range(1, len(_subjects(system).get(subject, ())) + 1)) or _error(40401, "Subject not found")


@router.get("/subjects/{subject}/versions/{number}", response_model=None)
async def subject_version(system: Sys, subject: str, number: str) -> Row | JSONResponse:
    versions = _subjects(system).get(subject)
    if not versions:
        return _error(40401, "Subject not found")
    version = {"latest": versions[-1], "-1": versions[-1]} | {str(n): each for n, each in enumerate(versions, 1)}
    return _described(subject, versions, version[number]) if number in version else _error(40402, "Version not found")


@router.post("/subjects/{subject}", response_model=None)
@router.post("/subjects/{subject}/versions", response_model=None, name="register")
async def look_up(system: Sys, subject: str, offered: Offered) -> Row | JSONResponse:
    """Serializers register their schema before they send. A shipped one gets its id; any other is refused."""
    versions = _subjects(system).get(subject, [])
    try:
        canonical = to_parsing_canonical_form(json.loads(offered.schema_text))
    except Exception:  # fastavro raises whatever a malformed schema happens to trip
        return _error(42201, "Invalid Avro schema")
    for version in reversed(versions):
        if to_parsing_canonical_form(version.schema) == canonical:
            return _described(subject, versions, version)
    return _error(409, f"fieldlore takes only its own schemas: use the one at /subjects/{subject}/versions/latest")
