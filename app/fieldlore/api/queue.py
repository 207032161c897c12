"""What awaits a reviewer, and the policy that says how many must approve."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field

from fieldlore.api import shapes
from fieldlore.api.library import Filter, Listing, chosen, with_results
from fieldlore.api.system import Actor, Sys, System
from fieldlore_schemas.envelope import originating
from fieldlore_schemas.events.library import Policy, PolicySet
from fieldlore_schemas.topics import INTERACTIONS, LIBRARY
from fieldlore_streams.corpus.holdings import DISPUTES
from fieldlore_streams.corpus.review import authors_may_review, reviewers_needed
from fieldlore_streams.views import assets
from fieldlore_streams.views.history import Row

router = APIRouter()


class Wanted(Filter):
    limit: int | None = Field(None, ge=1)


@router.get("/reviews/queue", response_model=list[shapes.Awaiting])
async def review_list(system: Sys, wanted: Annotated[Wanted, Query()]) -> list[Row]:
    """Disputes first, then what keeps failing, constraints, what questions reach, and what most people support."""
    await system.views.freshen(INTERACTIONS)
    return await asyncio.to_thread(_queue, system, wanted)


@router.get("/reviews/policies")
def policies(system: Sys) -> list[Row]:
    """Each field's policy, as it applies."""
    given = {row["field"]: Policy.model_validate_json(row["policy"]) for row in system.history.rows("policies")}
    return [
        {
            "field": name,
            "reviewers": reviewers_needed(policy := given.get(name, Policy()), terms.high_stakes),
            "authors_may_review": authors_may_review(policy, terms.high_stakes),
            "approve_from": policy.approve_from,
        }
        for name, terms in system.fields.items()
    ]


@router.put("/reviews/policies/{field}")
async def set_policy(system: Sys, actor: Actor, field: str, policy: Policy) -> Row:
    """Replace a field's policy. It applies from now on."""
    setting = PolicySet(**originating(actor), field=system.field(field), policy=policy)
    await system.views.reach(await system.log.append(LIBRARY, [setting]))
    return next(each for each in await asyncio.to_thread(policies, system) if each["field"] == setting.field)


def awaits(version: Row, policy: Row) -> str:
    """In plain words."""
    needed = version["awaited"] or policy["reviewers"]
    people = f"{needed} {'more ' if version['awaited'] else ''}reviewer{'s' * (needed > 1)}"
    barred = [*version["endorsers"]] if version["awaited"] else []
    barred += [] if policy["authors_may_review"] else ["its authors"]
    who = f"{people} other than {' and '.join(barred)}" if barred else people
    if rivals := _rivals(version):
        return f"settling of its dispute with {', '.join(rivals)}, by {who}"
    if version["failed_in"]:
        return f"a second look by {who}: {len(version['failed_in'])} recent answers that used it failed"
    return f"approval by {who}" if version["status"] == "candidate" else ""


def _queue(system: System, wanted: Wanted) -> list[Row]:
    live = chosen(system, Listing(**wanted.model_dump(exclude={"limit"}), status=list(assets.LIVE)))
    by_field = {policy["field"]: policy for policy in policies(system)}
    questions = {row["asset_id"]: row["questions"] for row in system.history.rows("reached")}
    notes = {
        each["asset_id"]: {"awaits": awaited, "questions": questions.get(each["asset_id"], 0)}
        for each in live
        if (awaited := awaits(each, by_field[each["field"]]))
    }
    waiting = sorted((each for each in live if each["asset_id"] in notes), key=lambda each: _rank(each, questions))
    shown = with_results(system, assets.dressed(system.history, waiting[: wanted.limit]))
    return [each | notes[each["asset_id"]] for each in shown]


def _rank(version: Row, questions: dict[str, int]) -> tuple[int, ...]:
    pressing = bool(_rivals(version)), bool(version["failed_in"]), version["kind"] == "constraint"
    supporters = len({each["practitioner"] for each in version["supports"]})
    return tuple(-each for each in (*pressing, questions.get(version["asset_id"], 0), version["awaited"], supporters))


def _rivals(version: Row) -> list[str]:
    return [link["asset_id"] for link in version["links"] if link["relation"] in DISPUTES]
