"""Submitting answers and test results, and reading what contradicts what."""

import asyncio
import re
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query
from pydantic import Field

from fieldlore.agent.consulting import RELEVANT
from fieldlore.api.confidence import Newest
from fieldlore.api.system import Actor, Body, Sys, System
from fieldlore_schemas.envelope import Name, Share, derive_id, originating
from fieldlore_schemas.events.assertions import AssetWords, Stated, WordsSubmitted
from fieldlore_schemas.topics import SCORES, WORDS
from fieldlore_streams.views.corrections import corrections_of
from fieldlore_streams.views.history import Row

router = APIRouter()

Phrase = Annotated[str, Field(pattern=r"\S", max_length=1000, coerce_numbers_to_str=True)]
ASSETS_TO_A_SENTENCE = 3
SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n+")
MOST_SENTENCES = 1000  # the parser reads no more
EVERY = 2**32 - 1


class ReadyMade(Body):
    subject: Phrase
    value: Phrase
    conditions: list[Phrase] = Field([], max_length=20)
    type: Name | None = None


class Result(Body):
    id: Name | None = Field(None, description="A repeated id counts once.")
    field: str
    text: str = Field("", max_length=100_000)
    assertions: list[ReadyMade] = Field([], max_length=200)


class Answer(Result):
    agent: Name
    conversation: Name | None = None
    pass_rate: Share | None = Field(None, description="The answer's score. It and the penalty then make one step.")


@router.post("/assertions")
async def check_answer(system: Sys, actor: Actor, answer: Answer, wait: bool = False) -> Row:
    """Hold an agent's answer against itself, its earlier answers, test results and the active assets."""
    system.caller.agent(answer.agent)
    return await hear_answer(system, actor, await _with_own_id(system, answer, answer.agent), [], wait)


async def hear_answer(system: System, actor: str, answer: Answer, rests_on: list[str], wait: bool = False) -> Row:
    nearest = await asyncio.to_thread(_nearest_assets, system, answer)
    words = [AssetWords(**{name: each[name] for name in AssetWords.model_fields}) for each in nearest]
    own = answer.model_dump(include={"agent", "conversation", "pass_rate"})
    rests_on = sorted({*rests_on, *(each["worded_from"] for each in nearest)})
    return await _submit(system, actor, answer, wait, assets=words, rests_on=rests_on, **own)


@router.post("/results")
async def report_result(system: Sys, actor: Actor, result: Result, wait: bool = False) -> Row:
    """Report what a test has shown. Agents that say otherwise, before or after, are corrected."""
    result = await _with_own_id(system, result, None)
    return await _submit(system, actor, result, wait, assets=[], agent=None, conversation=None, pass_rate=None)


async def _with_own_id[Given: Result](system: System, given: Given, agent: str | None) -> Given:
    """Words are withdrawn by their id, and a sender's ids differ only within an agent and field."""
    linked = await asyncio.to_thread(system.history.rows, "interaction", id=given.id) if given.id else []
    if not given.id or linked:
        return given
    return given.model_copy(update={"id": derive_id("t", agent, system.field(given.field), given.id)})


async def _submit(system: System, actor: str, given: Result, wait: bool, **more: Any) -> Row:
    if not (given.text.strip() or given.assertions):
        raise HTTPException(422, "give some text, or ready-made assertions")
    stated = [Stated(**each.model_dump()) for each in given.assertions]
    envelope = originating(actor, **given.model_dump(include={"id"}, exclude_none=True))
    words = WordsSubmitted(**envelope, field=system.field(given.field), text=given.text, stated=stated, **more)
    await system.log.append(WORDS, [words])
    if not wait:
        return {"id": words.id, "event": words.parsed_id}
    copies = 1 if words.agent else system.log.partitions
    await system.views.until(lambda: system.history.rows("copies", id=words.parsed_id)[0]["count"] >= copies)
    await system.views.catch_up(SCORES)
    about = {"agent": "", "field": words.field, "event": words.parsed_id, "limit": EVERY}
    found = await asyncio.to_thread(system.history.rows, "contradictions", **about, verified=False)
    return {
        "id": words.id,
        "event": words.parsed_id,
        "assertions": await asyncio.to_thread(system.history.rows, "assertions", **about),
        "contradictions": found if system.caller.reads else [each | _unquoted(each, words.parsed_id) for each in found],
    }


def _unquoted(contradiction: Row, own: str) -> Row:
    """A producer learns that there is one, but not the words of an asset or of anyone else."""
    hidden = [] if contradiction["answer"] == own else ["said", "subject"]
    return dict.fromkeys(hidden if contradiction["kind"] == "mathematical" else [*hidden, "against"], "") | {
        "rests_on": []
    }


def _nearest_assets(system: System, answer: Answer) -> list[Row]:
    shelf = system.shelf(system.field(answer.field), answer.agent)
    said = [
        *filter(None, SENTENCE_END.split(answer.text)),
        *(f"{each.subject}: {each.value}" for each in answer.assertions),
    ]
    hits = (
        hit
        for vector in system.embedder.embed(list(dict.fromkeys(said))[:MOST_SENTENCES])
        for hit in shelf.near(vector, ASSETS_TO_A_SENTENCE)
    )
    # What a negative example or a corner case describes is not what holds in general.
    near = {
        hit.id: hit.payload
        for hit in hits
        if hit.score >= RELEVANT and hit.payload["kind"] not in ("negative_example", "corner_case")
    }
    return list(near.values())


@router.get("/assertions")
def assertions(system: Sys, wanted: Annotated[Newest, Query()]) -> list[Row]:
    """What agents asserted and tests showed, newest first. A test's `agent` is null."""
    return system.history.rows("assertions", **wanted.checked(system), event="", limit=wanted.limit)


@router.get("/contradictions")
def contradictions(system: Sys, wanted: Annotated[Newest, Query()]) -> list[Row]:
    """Newest first. One that is not `verified` is a dispute: nobody yet knows which side is right."""
    return system.history.rows("contradictions", **wanted.checked(system), event="", verified=False, limit=wanted.limit)


@router.get("/corrections")
def corrections(system: Sys, wanted: Annotated[Newest, Query()]) -> list[Row]:
    """The verified contradictions that still hold, and experts' replies, each with a `text` to put before the agent."""
    return corrections_of(system.history, **wanted.checked(system))[: wanted.limit]
