"""Decides how two pieces of advice relate: exactly where it can, by the model where it cannot."""

from functools import lru_cache
from typing import Any

from fieldlore_schemas.comparison import NEAR, Advice, Judgment, Neighbour, Neighbourhood
from fieldlore_schemas.events.library import Comparison
from fieldlore_workers.compare.by_words import Read, Verdict, by_words, in_doubt, why_not_one
from fieldlore_workers.compare.contrasts import contrasts
from fieldlore_workers.compare.model import PairModel
from fieldlore_workers.compare.scope import Scope, scope_of
from fieldlore_workers.embed import is_unspaced

ASKED = 3  # the most neighbours of one asset that the model is asked about, however large the library
AGREEMENT, CONFLICT, DISPUTE, ALTERNATIVE = 0.8, 0.45, 0.55, 0.6  # the least probabilities
CLOSE, LEEWAY = 0.7, 0.17  # so near, a clash needs less, since few neighbours are and a missed one would mislead
SELF_DOUBT = 0.3  # and needs more between one person's statements, which seldom clash
DISPUTES = ("conflict", "unresolved")
UNRELATED: Verdict = "unrelated", ""


class Judge:
    def __init__(self, threads: int = 1) -> None:
        self.model = PairModel(threads)

    def compare(self, due: list[Neighbourhood]) -> dict[str, Any]:
        """The comparisons, and what the model was asked for them."""
        self.model.calls = self.model.tokens = 0
        named = (around.model_dump(include={"asset_id", "wording_id", "due_at"}) for around in due)
        comparisons = [Comparison(**own, judgments=self._judge(each)) for own, each in zip(named, due, strict=True)]
        return {"comparisons": comparisons, "calls": self.model.calls, "tokens": self.model.tokens}

    def _judge(self, around: Neighbourhood) -> list[Judgment]:
        # One record's sentences share many words and seldom clash, and a procedure is too long for the model.
        others = [
            each for each in around.neighbours if not each.same_record and "skill" not in (each.kind, around.kind)
        ]
        found = (self._judgment(around, each, each in others[:ASKED]) for each in around.neighbours)
        return [each for each in found if each.reason]

    def _judgment(self, around: Neighbourhood, other: Neighbour, ask: bool) -> Judgment:
        relation, reason = self.relate(around, other, other.cosine, ask, other.same_people)
        if relation == "agreement" and not other.same_audience:
            relation, reason = "unrelated", "they agree, but not everyone who may see one may see the other"
        if relation in DISPUTES and sorted((around.kind, other.kind)) == ["constraint", "negative_example"]:
            relation, reason = "unrelated", "a ban does not clash with the mistake that it bans"
        judge = self.model.name if reason.startswith("a model") else "words"
        return Judgment(
            asset_id=other.asset_id, wording_id=other.wording_id, relation=relation, reason=reason, judge=judge
        )

    def relate(self, one: Advice, other: Advice, cosine: float, ask: bool = True, same_people: bool = False) -> Verdict:
        if cosine < NEAR:
            return UNRELATED
        ours, theirs = (_read(each.model_dump_json(include=_SAID)) for each in (one, other))
        reads, scope = (ours, theirs), scope_of(one.conditions, other.conditions)
        if scope == "disjoint":
            return "different_conditions", "their conditions cannot both hold"
        if verdict := by_words(*reads, scope):
            return verdict
        if not ask:
            return UNRELATED
        is_read = not (is_unspaced(one.statement) or is_unspaced(other.statement))
        verdict = self._by_model(*reads, scope, cosine, same_people) if is_read else UNRELATED
        return (in_doubt(*reads, scope) if verdict[0] == "unrelated" else None) or verdict

    def _by_model(self, one: Read, other: Read, scope: Scope, cosine: float, same_people: bool) -> Verdict:
        chances = self.model.chances(
            one.advice.statement, other.advice.statement, contrasts(one.whole, other.whole, cosine)
        )
        leeway = -SELF_DOUBT if same_people else LEEWAY * (cosine >= CLOSE)
        if chances["conflict"] >= CONFLICT - leeway and scope != "unknown":
            return "conflict", "a model finds that they cannot both be the rule"
        if chances["conflict"] + chances["unresolved"] >= DISPUTE - leeway:
            return "unresolved", "a model finds that they pull against each other"
        if chances["agreement"] >= AGREEMENT:
            if (difference := why_not_one(one, other)) in ("exceptions", "force"):
                return "unresolved", f"a model finds them alike, but they differ in their {difference}"
            if not difference:
                return "agreement", "a model finds that they advise the same"
        if chances["different_conditions"] >= ALTERNATIVE:
            return "different_conditions", "a model finds that they are for different situations"
        return "unrelated", "a model finds no relation"


_SAID = set(Advice.model_fields)


@lru_cache(maxsize=4096)
def _read(advice: str) -> Read:
    return Read.of(Advice.model_validate_json(advice))
