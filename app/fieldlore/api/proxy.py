"""An OpenAI-compatible endpoint in front of the language model, with the libraries, corrections and gate."""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Annotated, Any, Self

import httpx
import orjson
from fastapi import APIRouter, Header, HTTPException, Response
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, ConfigDict, Field, model_validator

from fieldlore.agent.composing import compose
from fieldlore.agent.upstream import Json, Upstream, UpstreamFailure, said_in
from fieldlore.api.interaction import WITHHELD, Interaction
from fieldlore.api.system import Actor, Sys, System
from fieldlore_schemas.envelope import Name, originating
from fieldlore_schemas.events.interactions import AnswerStreamed
from fieldlore_schemas.topics import INTERACTIONS
from fieldlore_workers.completions import completion

router = APIRouter()

Named = Annotated[str | None, Header(min_length=1, max_length=256)]
LONGEST_TURN, LONGEST_LOGGED = 10_000, 1_000_000


class Chat(BaseModel):
    """Whatever else it holds is passed on as it is."""

    model_config = ConfigDict(extra="allow")

    model: Name
    messages: list[dict[str, Any]] = Field(min_length=1)
    stream: bool | None = None

    @model_validator(mode="after")
    def can_be_sent_on(self) -> Self:
        try:
            json.dumps([self.messages, self.model_extra], ensure_ascii=False, allow_nan=False).encode()
        except ValueError:
            raise ValueError("it holds NaN, or half of a character") from None
        return self


@router.get("/models")
async def models(system: Sys) -> Json:
    return await upstream_of(system).call("GET", "models")


@router.post("/chat/completions", response_class=Response)
async def chat(
    system: Sys,
    actor: Actor,
    given: Chat,
    x_fieldlore_agent: Named = None,
    x_fieldlore_field: Named = None,
    x_fieldlore_conversation: Named = None,
) -> Response:
    """The agent is the model, unless the token or a header names another."""
    upstream, turns = upstream_of(system), [_words(each) for each in given.messages if each.get("role") == "user"]
    whose = {
        "agent": system.caller.agent(x_fieldlore_agent) or given.model,
        "field": x_fieldlore_field,
        "conversation": x_fieldlore_conversation,
    }
    turn = Interaction(system, actor, "chat", "".join(turns[-1:]), **whose)  # type: ignore[arg-type]
    await turn.consult()
    briefing = await turn.brief(given.model, turns, only_these=False)
    request = (
        given.model_dump(exclude_unset=True) | {"messages": _briefed(given.messages, briefing.prompt)} | turn.weights
    )
    headers = {"X-Fieldlore-Interaction": turn.id, "X-Fieldlore-Decision": "answer"}
    if briefing.writing.gate == "closed":
        text = await _withhold(turn, upstream, request, briefing.writing.shortfall)
        notice = completion(turn.id, given.model, bool(given.stream), text)
        notice.headers.update(headers | {"X-Fieldlore-Decision": "escalate"})
        return notice
    if given.stream:
        await turn.log("answer", "", turn.found.reason)
        opened = await upstream.open("POST", "chat/completions", request)
        return StreamingResponse(_relayed(turn, opened), headers=headers, media_type="text/event-stream")
    written = await upstream.call("POST", "chat/completions", request)
    turn.draft = said_in(written)[:LONGEST_LOGGED]
    await turn.log("answer", turn.draft, turn.found.reason)
    return Response(orjson.dumps(written), headers=headers, media_type="application/json")


def upstream_of(system: System) -> Upstream:
    if not system.upstream:
        raise HTTPException(
            409, "no language model is set: give base_model, or llm_url and llm_model, in fieldlore.toml"
        )
    return system.upstream


def _words(message: Json) -> str:
    content = message.get("content")
    parts = (each.get("text") for each in content if isinstance(each, dict)) if isinstance(content, list) else [content]
    return "\n".join(each for each in parts if isinstance(each, str))[-LONGEST_TURN:]


def _briefed(messages: list[Json], prompt: str) -> list[Json]:
    """Many chat templates take only one system message."""
    first, *rest = messages
    if prompt and first.get("role") in ("system", "developer") and isinstance(first.get("content"), str):
        return [first | {"content": f"{first['content']}\n\n{prompt}"}, *rest]
    return [{"role": "system", "content": prompt}, *messages] if prompt else messages


async def _withhold(turn: Interaction, upstream: Upstream, request: Json, shortfall: str) -> str:
    whole = {name: value for name, value in request.items() if name not in ("stream", "stream_options")}
    try:
        turn.draft = said_in(await upstream.call("POST", "chat/completions", whole))[:LONGEST_LOGGED]
    except UpstreamFailure as failure:  # some servers quote a generation in their errors
        raise UpstreamFailure(
            f"the language model failed, with HTTP {failure.status}", failure.status, failure.headers
        ) from None
    text = f"{WITHHELD}\n\n{compose(turn.found)}" if turn.found.assets else WITHHELD
    await turn.escalate(shortfall)
    await turn.log("escalate", text, WITHHELD)
    return text


async def _relayed(turn: Interaction, opened: httpx.Response) -> AsyncIterator[str]:
    said: list[str] = []
    try:
        async for line in opened.aiter_lines():
            with suppress(ValueError, UpstreamFailure):  # a comment, or the end
                said.append(said_in(orjson.loads(line.removeprefix("data:"))))
            yield line + "\n"
    except httpx.HTTPError:
        yield '\ndata: {"error": {"message": "the language model broke off"}}\n\n'
    finally:
        await asyncio.shield(_finish(turn, opened, "".join(said)[:LONGEST_LOGGED]))  # also if the caller hangs up


async def _finish(turn: Interaction, opened: httpx.Response, text: str) -> None:
    await opened.aclose()
    await turn.system.log.append(
        INTERACTIONS,
        [AnswerStreamed(**originating(turn.actor), rests_on=turn.rests_on, interaction_id=turn.id, text=text)],
    )
    await turn.listen_to(text)
