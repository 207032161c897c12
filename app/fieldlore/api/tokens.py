"""Issuing and revoking tokens."""

import asyncio
import secrets

from fastapi import APIRouter, HTTPException
from pydantic import Field

from fieldlore.api.access import digest_of
from fieldlore.api.roles import ADMINISTRATOR
from fieldlore.api.system import Actor, Body, Sys
from fieldlore.connection import ISSUED
from fieldlore_schemas.envelope import originating
from fieldlore_schemas.events.governance import Role, TokenIssued, TokenRevoked
from fieldlore_schemas.topics import GOVERNANCE
from fieldlore_streams.views.history import Row

router = APIRouter()

RESERVED = (ADMINISTRATOR.name, "fieldlore", "kafka-producer")


class Grant(Body):
    name: str = Field(
        pattern=r"^\S(.*\S)?$", max_length=256, description="The person or agent, as events will name them."
    )
    roles: list[Role] = Field(min_length=1, max_length=5)
    fields: list[str] = Field([], max_length=1000, description="With none, all.")


@router.get("/caller")
async def caller(system: Sys) -> Row:
    """Whose token this is."""
    own = system.caller
    return {"name": own.name, "roles": sorted(own.roles), "fields": sorted(own.fields or ())}


@router.get("/tokens")
def tokens(system: Sys) -> list[Row]:
    shown = ("token_id", "name", "roles", "issued_by", "issued_at", "revoked")
    return [{name: each[name] for name in shown} | {"fields": each["scope"]} for each in system.history.rows("tokens")]


@router.post("/tokens")
async def issue_token(system: Sys, actor: Actor, given: Grant) -> Row:
    """The `token` is shown this once."""
    if given.name.casefold() in RESERVED:
        raise HTTPException(422, f"{given.name} is a name that fieldlore itself acts under: choose another")
    if given.fields and "administrator" in given.roles:
        raise HTTPException(422, "an administrator could issue themselves any field, so cannot be kept to some")
    token, fields = ISSUED + secrets.token_urlsafe(32), sorted(set(map(system.field, given.fields)))
    issued = TokenIssued(
        **originating(actor), name=given.name, roles=sorted(set(given.roles)), fields=fields, digest=digest_of(token)
    )
    await system.views.reach(await system.log.append(GOVERNANCE, [issued]))
    return await _listed(system, issued.id) | {"token": token}


@router.delete("/tokens/{token_id}")
async def revoke_token(system: Sys, actor: Actor, token_id: str) -> Row:
    await _listed(system, token_id)
    await system.views.reach(
        await system.log.append(GOVERNANCE, [TokenRevoked(**originating(actor), token_id=token_id)])
    )
    return await _listed(system, token_id)


async def _listed(system: Sys, token_id: str) -> Row:
    for each in await asyncio.to_thread(tokens, system):
        if each["token_id"] == token_id:
            return each
    raise HTTPException(404, "no token has that id: see `fieldlore tokens`")
