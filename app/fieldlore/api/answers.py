"""Answering a question from the active assets."""

import asyncio
from typing import Annotated

from fastapi import APIRouter
from pydantic import Field

from fieldlore.api import shapes
from fieldlore.api.system import Actor, Body, Sys, System
from fieldlore.consulting import Found, compose, consult
from fieldlore_schemas.envelope import Name, originating
from fieldlore_schemas.events.interactions import Citation, QuestionAnswered
from fieldlore_schemas.topics import INTERACTIONS
from fieldlore_streams.views import assets
from fieldlore_streams.views.history import Row

router = APIRouter()

Sentence = Annotated[str, Field(pattern=r"\S", max_length=10_000)]


class Question(Body):
    question: Sentence
    facts: list[Sentence] = Field([], max_length=100)
    agent: Name | None = None
    field: str | None = None
    release: str | None = Field(None, description="By default, the one that the agent is pinned to.")


@router.post("/ask", response_model=shapes.Answer)
async def ask(system: Sys, actor: Actor, asked: Question) -> Row:
    """The relevant active assets with their quotations, or an abstention. No answer leaves before it is logged."""
    field = system.field(asked.field) if asked.field else None
    release = system.release_for(asked.agent, asked.release)
    found = await asyncio.to_thread(_consult, system, asked, field, release)
    answered = QuestionAnswered(
        **originating(actor),
        **asked.model_dump() | {"field": field, "release": release and release["name"]},
        reached=found.reached,
        decision="answer" if found.assets else "abstain",
        text=compose(found),
        reason=found.reason,
        citations=[Citation(**{name: asset[name] for name in Citation.model_fields}) for asset in found.assets],
    )
    await system.log.append(INTERACTIONS, [answered])
    given = {"interaction_id": answered.id, "assets": found.assets, "constraints": found.constraints, "questions": []}
    return answered.model_dump(include={"decision", "text", "reason"}) | given


def _consult(system: System, asked: Question, field: str | None, release: Row | None) -> Found:
    def withheld(ids: list[str]) -> set[str]:
        return assets.closed_to(system.history, asked.agent, ids) if release else set()

    vectors = system.views.store.index.of_release(release)
    return consult(system.embedder, vectors, asked.question, asked.facts, field, asked.agent, withheld)
