"""Finding the active assets that bear on a question, and setting them out in the practitioners' own words."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from fieldlore_infra.vectors import Hit, VectorStore
from fieldlore_streams.views.assets import EVERYONE, as_seen_by
from fieldlore_streams.views.history import Row
from fieldlore_workers.embed import Embedder

RELEVANT = 0.40  # cosine; docs/figures.md has the measurement behind it
WITHIN_BEST = 0.25  # an asset this far below the best one is about something else
SHORTLIST = 40
MOST = 8
MOST_SPANS = 100
WARNINGS = ("constraint", "negative_example")
ASKS_FOR_WARNINGS = re.compile(
    r"\b(avoid|never|not|mistakes?|pitfalls?|forbidden|banned|wrong)\b|n['’]t\b|不得|避免", re.I
)
WARNING_BONUS = 0.12  # the embedder barely tells "do" from "don't"


@dataclass(frozen=True)
class Found:
    assets: list[Row]
    reason: str
    reached: list[str]

    @property
    def constraints(self) -> list[Row]:
        return [asset for asset in self.assets if asset["kind"] == "constraint"]


def consult(
    embedder: Embedder,
    vectors: VectorStore,
    question: str,
    facts: Sequence[str],
    field: str | None,
    agent: str | None,
    withheld: Callable[[list[str]], set[str]],
) -> Found:
    vector = embedder.embed([" ".join([question, *facts])])[0]
    scope = scope_of(field, agent)
    hits = vectors.search(vector, where=scope | {"use": ["in_use"]}, limit=SHORTLIST)
    waiting = vectors.search(vector, where=scope | {"use": ["waiting"]}, limit=MOST)
    reached = [hit.id for hit in waiting if hit.score >= RELEVANT]
    hits = [hit for hit in hits if hit.id not in hidden] if (hidden := withheld([hit.id for hit in hits])) else hits
    if chosen := _choose(hits, bool(ASKS_FOR_WARNINGS.search(question))):
        return Found(
            [_brief(as_seen_by(asset, agent)) for asset in chosen], "approved assets bear on the question", reached
        )
    if reached:
        return Found([], "no approved asset covers the question, but some that may are awaiting review", reached)
    return Found([], "no approved asset covers the question", [])


def _brief(asset: Row) -> Row:
    return asset | {"evidence": asset["evidence"][:MOST_SPANS]}


def scope_of(field: str | None, agent: str | None) -> dict[str, list[str]]:
    return {"audience": [EVERYONE, agent or EVERYONE]} | ({"field": [field]} if field else {})


def _choose(hits: list[Hit], warnings_first: bool) -> list[Row]:
    least = max(RELEVANT, hits[0].score - WITHIN_BEST) if hits else RELEVANT
    relevant = [hit for hit in hits if hit.score >= least]
    relevant.sort(key=lambda hit: -hit.score - WARNING_BONUS * (warnings_first and hit.payload["kind"] in WARNINGS))
    return [hit.payload for hit in relevant[:MOST]]


def compose(found: Found) -> str:
    if not found.assets:
        return f"I cannot answer: {found.reason}."
    return "\n\n".join(f"[{number}] {_cited(asset)}" for number, asset in enumerate(found.assets, 1))


def _cited(asset: Row) -> str:
    """The citation is also how an answer is known if it is published back as a record."""
    first, *rest = filter(str.strip, asset["statement"].splitlines())
    return "\n".join([f"{first} (fieldlore {asset['asset_id']})", *rest])
