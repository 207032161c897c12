"""Finding the assets that bear on a question and hold in the caller's situation, and the constraints in scope."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from fieldlore.agent.models import Models
from fieldlore_infra.vectors import Hit, Vector, VectorStore
from fieldlore_schemas.comparison import Advice
from fieldlore_schemas.conditions import Conditions
from fieldlore_streams.views.assets import EVERYONE, as_seen_by
from fieldlore_streams.views.history import Row
from fieldlore_workers.applicability import Situation, Weighed, apart, applies

RELEVANT = 0.40  # a cosine, where only that is asked
MOST, MOST_SPANS, MOST_QUESTIONS, TOKENS = 8, 100, 3, 2000
CONSTRAINTS, NEAR_A_CONSTRAINT = 10, 0.3
COMPANIONS, NEAR_A_COMPANION, NEAR_IN_ITS_CASE = 2, 0.55, 0.3
_ASKS_LEAVE = re.compile(
    r"(?:^|[.?!,] )(?:can|may|should|shall|could|must|do|is it|am|are we) "
    r"(?:I|we|it|ok|okay|safe|allowed|\w+ to)\b|可以|能否|能不能",
    re.I,
)


@dataclass(frozen=True)
class Shelf:
    """What one caller may draw on."""

    store: VectorStore
    fields: Sequence[str]  # with none, all
    agent: str | None
    cleared: Callable[[list[Row]], list[Row]]  # leaves out of a release what has been closed since

    def where(self, **more: Sequence[str]) -> dict[str, Sequence[str]]:
        named = {"field": self.fields} if self.fields else {}
        return {"audience": [EVERYONE, self.agent or EVERYONE], "use": ["in_use"], **named, **more}

    def near(self, vector: Vector, limit: int, **more: Sequence[str]) -> list[Hit]:
        hits = self.store.search(vector, where=self.where(**more), limit=limit)
        cleared = {asset["asset_id"]: asset for asset in self.cleared([hit.payload for hit in hits])}
        return [Hit(hit.id, hit.score, cleared[hit.id]) for hit in hits if hit.id in cleared]

    def shown(self, asset: Row) -> Row:
        seen = as_seen_by(asset, self.agent)
        return seen | {"evidence": seen["evidence"][:MOST_SPANS]}


@dataclass(frozen=True)
class Found:
    reason: str
    reached: list[str]
    assets: list[Row] = field(default_factory=list)
    constraints: list[Row] = field(default_factory=list)
    questions: list[str] = field(default_factory=list)
    must_ask: bool = False
    quoted: list[Row] = field(default_factory=list)  # not cited, but the reason may hold their words
    verdict: str | None = None  # yes, no or ask

    @property
    def cited(self) -> list[Row]:
        return _distinct((*self.assets, *self.constraints))


class Consultation:
    def __init__(self, models: Models, shelf: Shelf, question: str, facts: Sequence[str]) -> None:
        self.models, self.shelf, self.question, self.facts = models, shelf, question, facts
        self.situation = Situation(facts, question)
        self.vector = models.embedder.embed([question])[0]
        self.weighed: dict[str, Weighed] = {}

    def find(self, tokens: int = TOKENS) -> Found:
        reached, relevant = self._reached(), self._relevant() or self._breached()
        holding = [asset for asset in relevant if self._applies(asset)]
        if not holding:
            return Found(self._why_not(relevant, reached), reached, quoted=relevant[:1])
        constraints = self._constraints(holding)
        chosen = _within([*holding, *self._companions(holding)], constraints, tokens)
        questions = (
            self.weighed[each["asset_id"]].follow_up
            for each in chosen[:MOST_QUESTIONS]
            if each["asset_id"] in self.weighed
        )
        assets, constraints = ([self._shown(each) for each in some] for some in (chosen, constraints))
        asked = list(dict.fromkeys(filter(None, questions)))
        must_ask = bool(asked) and self._turns_on_an_unknown(chosen[0])
        reason = "the answer turns on something unknown" if must_ask else "approved assets bear on the question"
        return Found(reason, reached, assets, constraints, asked, must_ask)

    def decide(self) -> Found:
        """A yes or a no from the best asset alone, whether or not its conditions hold."""
        reached, relevant = self._reached(), self._relevant() or self._breached()
        if not relevant:
            return Found(self._why_not(relevant, reached), reached)
        best, models = relevant[0], self.models
        ruled = applies(models.weigher, models.labeller, best["statement"], self.question, *apart(self.facts))
        asked = [ruled["follow_up"]] if ruled["follow_up"] else []
        assets, constraints = ([self._shown(each) for each in some] for some in ([best], self._constraints([best])))
        reason = "a small model's reading of the best asset, which is often wrong"
        return Found(reason, reached, assets, constraints, asked, bool(asked), verdict=ruled["answer"])

    def _reached(self) -> list[str]:
        waiting = self.shelf.store.search(self.vector, where=self.shelf.where(use=["waiting"]), limit=MOST)
        return [hit.id for hit in waiting if hit.score >= RELEVANT]

    def _relevant(self) -> list[Row]:
        matches = self.models.searcher.search(self.shelf.store, self.question, self.facts, self.shelf.where(), 2 * MOST)
        return self.shelf.cleared([each.payload for each in matches if each.relevant])[:MOST]

    def _breached(self) -> list[Row]:
        """A ban may be worded quite unlike the question that asks leave to break it."""
        hits = self.shelf.near(self.vector, 3, kind=["constraint"]) if _ASKS_LEAVE.search(self.question) else []
        near = (hit.payload for hit in hits if hit.score >= NEAR_A_CONSTRAINT / 2)
        return [
            each
            for each in near
            if self.models.weigher.breaches(self.question, advice_of(each), self.situation).holds is not False
        ]

    def _applies(self, asset: Row) -> bool:
        """True or unknown. An unmet prerequisite is just what the caller has to be told."""
        return (weighed := self._weigh(asset)).holds is not False or weighed.part == "prerequisite"

    def _weigh(self, asset: Row) -> Weighed:
        if asset["asset_id"] not in self.weighed:
            conditions = Conditions.model_validate(asset["conditions"])
            self.weighed[asset["asset_id"]] = self.models.weigher.weigh(conditions, self.situation)
        return self.weighed[asset["asset_id"]]

    def _constraints(self, holding: list[Row]) -> list[Row]:
        """The relevant ones, and whatever their rank: all of a field's if they are few, or else the nearest."""
        fields = sorted({asset["field"] for asset in holding})
        hits = self.shelf.near(self.vector, CONSTRAINTS + 1, kind=["constraint"], field=fields)
        near = (
            hit.payload
            for hit in hits
            if len(hits) <= CONSTRAINTS or hit.score >= NEAR_A_CONSTRAINT or share_a_case(hit.payload, holding)
        )
        return _distinct([*(each for each in holding if each["kind"] == "constraint"), *filter(self._applies, near)])

    def _companions(self, holding: list[Row]) -> list[Row]:
        vector = self.models.embedder.embed([holding[0]["statement"]])[0]
        hits = self.shelf.near(
            vector, 2 * COMPANIONS, kind=["corner_case", "negative_example"], field=[holding[0]["field"]]
        )
        near = (
            hit.payload
            for hit in hits
            if hit.score >= (NEAR_IN_ITS_CASE if share_a_case(hit.payload, holding) else NEAR_A_COMPANION)
        )
        return list(filter(self._applies, near))[:COMPANIONS]

    def _turns_on_an_unknown(self, best: Row) -> bool:
        """Asked what to do, conditional advice is an answer. Asked for leave, or for one of alternatives, it is not."""
        has_alternative = any(link["relation"] == "alternative" for link in best["links"])
        is_unknown = self.weighed[best["asset_id"]].holds is None
        return is_unknown and (has_alternative or bool(_ASKS_LEAVE.search(self.question)))

    def _why_not(self, relevant: list[Row], reached: list[str]) -> str:
        if relevant:
            deciding = self.weighed[relevant[0]["asset_id"]].unmet
            return f"what bears on the question does not apply in this situation, because of its condition “{deciding}”"
        return "no approved asset covers the question" + (", but some that may are awaiting review" if reached else "")

    def _shown(self, asset: Row) -> Row:
        return self.shelf.shown(asset) | {"holds": self._weigh(asset).holds}


def advice_of(asset: Row) -> Advice:
    return Advice(**{name: asset[name] for name in Advice.model_fields})


def tokens_in(asset: Row) -> int:
    """About four bytes of English, or one Chinese character, to a token."""
    return len(asset["statement"].encode()) // (4 if asset["statement"].isascii() else 3) + 1


def _within(ranked: list[Row], constraints: list[Row], tokens: int) -> list[Row]:
    """Constraints are paid for first, and never left out. Nor is the best asset."""
    left, paid, chosen = (
        tokens - sum(map(tokens_in, constraints)),
        {each["asset_id"] for each in constraints},
        list[Row](),
    )
    for asset in _distinct(ranked):
        cost = 0 if asset["asset_id"] in paid else tokens_in(asset)
        if not chosen or not cost or cost <= left:
            chosen.append(asset)
            left -= cost
    return chosen


def _distinct(assets: Iterable[Row]) -> list[Row]:
    return list({asset["asset_id"]: asset for asset in assets}.values())


def share_a_case(asset: Row, others: list[Row]) -> bool:
    cases = {span["case_id"] for other in others for span in other["evidence"]}
    return any(span["case_id"] in cases for span in asset["evidence"])
