"""Cases, and the interview that fills in what they lack."""

import asyncio
import sys
from dataclasses import asdict
from itertools import groupby
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query
from pydantic import Field, StringConstraints

from fieldlore.api import shapes
from fieldlore.api.gaps import unanswered
from fieldlore.api.publication import ANYONE, Publication, enter_answers
from fieldlore.api.system import Actor, Body, Sys, System
from fieldlore_schemas.envelope import derive_id, originating
from fieldlore_schemas.events.records import GapAnswered
from fieldlore_schemas.topics import LIBRARY
from fieldlore_streams.corpus.gaps import Gap, gaps, stakes_of
from fieldlore_streams.views import assets, cases, records
from fieldlore_streams.views.history import Row

router = APIRouter()

ASKED = 20
Reply = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=20_000)]


class Whose(Body):
    field: str = ""
    practitioner: str = ""
    record_id: str = ""


class Wanted(Whose):
    limit: int = Field(20, ge=1)


class Replies(Whose):
    answers: dict[str, Reply] = Field(min_length=1, max_length=1000, description="By `gap_id`.")


@router.get("/cases", name="cases")
def listed(system: Sys, whose: Annotated[Whose, Query()]) -> list[Row]:
    """Each case, with the elements that it lacks and the layers that it has."""
    return cases.cases(system.history, whose.field and system.field(whose.field), whose.practitioner, whose.record_id)


@router.get("/cases/{case_id}")
def case(system: Sys, case_id: str) -> Row:
    if found := cases.case(system.history, case_id):
        return found
    raise HTTPException(404, f"no case of a current record has the id {case_id}: see `fieldlore cases`")


@router.get("/interview")
def interview(system: Sys, wanted: Annotated[Wanted, Query()]) -> list[Gap]:
    """What the records leave unsaid, as questions, the most useful first."""
    return _gaps(system, wanted, wanted.limit)


@router.post("/interview", response_model=list[shapes.Record])
async def answer_interview(system: Sys, actor: Actor, given: Replies) -> list[Row]:
    """Publish answers. Those about one record become one record, with its practitioner, consent and readers."""
    asked = {gap.gap_id: gap for gap in await asyncio.to_thread(_gaps, system, given)}
    if unknown := given.answers.keys() - asked.keys():
        raise HTTPException(404, f"no open question has the id {', '.join(sorted(unknown))}: see `fieldlore interview`")

    def source(gap: Gap) -> tuple[str, str]:
        return gap.record_id or gap.gap_id, gap.practitioner

    answered = groupby(sorted((asked[gap_id] for gap_id in given.answers), key=source), source)
    return [await _publish(system, actor, {gap: given.answers[gap.gap_id] for gap in own}) for _, own in answered]


def _gaps(system: System, whose: Whose, limit: int = sys.maxsize) -> list[Gap]:
    history, fields = system.history, [system.field(whose.field)] if whose.field else []
    found = [
        version
        for version in assets.versions(history, fields=fields, statuses=assets.LIVE)
        if not version["outdated"] and assets.is_supported(version, whose.practitioner, whose.record_id)
    ]
    answers = history.rows("gap_answers", case_id="")
    uses = {row["asset_id"]: row["questions"] for row in history.rows("reached")}
    asked = unanswered(system, whose.field, ASKED) if whose.practitioner and not whose.record_id else []
    open_questions = [each | {"practitioner": whose.practitioner} for each in asked if not each["awaiting_review"]]
    done = {each["gap_id"] for each in answers}
    interviews = {each["record_id"] for each in answers}  # or each answer would raise a new "why?"
    found.sort(key=lambda version: -stakes_of(version, uses))
    told, read = listed(system, whose), 10 * limit
    while True:  # assets' words are fetched only until the others could not make the list
        ranked = gaps(assets.dressed(history, found[:read]), told, open_questions, uses, done)
        best = [gap for gap in ranked if _is_wanted(vars(gap), whose) and gap.record_id not in interviews][:limit]
        if read >= len(found) or (len(best) == limit and best[-1].usefulness >= stakes_of(found[read], uses)):
            return best
        read *= 8


def _is_wanted(source: Row, whose: Whose) -> bool:
    return whose.practitioner in ("", source["practitioner"]) and whose.record_id in ("", source["record_id"])


async def _publish(system: System, actor: str, answers: dict[Gap, str]) -> Row:
    first = next(iter(answers))
    sources = await asyncio.to_thread(records.latest, system.history, [first.record_id])
    asked_about: Row = next(iter(sources), {"consent": None, "visible_to": []})
    publication = Publication(
        path="Interview.json",
        origin=derive_id("i", sorted(gap.gap_id for gap in answers)),
        field=first.field,
        practitioner=first.practitioner,
        consent=asked_about["consent"],
        visible_to=asked_about["visible_to"] or [ANYONE],
    )
    rows = [{"title": gap.about, "question": gap.question, "answer": answer} for gap, answer in answers.items()]
    quoted = sorted({owner for gap in answers for owner in gap.rests_on})
    record = await enter_answers(system, actor, publication, rows, quoted, is_advice=not first.record_id)
    events = [_answered(actor, gap, answer, record["record_id"]) for gap, answer in answers.items()]
    await system.views.reach(await system.log.append(LIBRARY, events))
    return record


def _answered(actor: str, gap: Gap, answer: str, record_id: str) -> GapAnswered:
    asked = {name: value for name, value in asdict(gap).items() if name in GapAnswered.model_fields}
    return GapAnswered(**originating(actor) | asked | {"record_id": record_id}, answer=answer)
