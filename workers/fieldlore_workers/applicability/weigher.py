"""Weighs conditions, planned actions and written claims against what is known."""

from fieldlore_schemas.comparison import Advice
from fieldlore_schemas.conditions import AllOf, Conditions, Criterion
from fieldlore_workers.applicability.amounts import amounts_in
from fieldlore_workers.applicability.breach import (
    Demand,
    demand_of,
    does,
    goes_against,
    passes_limit,
    says_to_skip,
    skips,
)
from fieldlore_workers.applicability.entailment import Meanings
from fieldlore_workers.applicability.findings import NEAR, SURE, finding, said
from fieldlore_workers.applicability.logic import Part, Weighed, all_of, any_of, opposite
from fieldlore_workers.applicability.situation import Situation
from fieldlore_workers.embed import Embedder, is_unspaced


class Weigher:
    """Threads may share one. The entailment model is loaded when it is first needed."""

    def __init__(self, embedder: Embedder, threads: int = 1) -> None:
        self.meanings = Meanings(embedder, threads)

    def weigh(self, conditions: Conditions, situation: Situation) -> Weighed:
        """An unmet prerequisite is reported only where no trigger or exception rules the advice out."""
        weighed = self._in_force(conditions, situation)
        if weighed.holds is not False:
            weighed = all_of([weighed, self._met(conditions.prerequisites, situation, "prerequisite")])
        return Weighed(True) if weighed.holds else weighed

    def breaches(self, action: str, constraint: Advice, situation: Situation) -> Weighed:
        """`holds` is True for a breach."""
        demand, situation = demand_of(constraint), situation.doing(action)
        offends = self._offends(action, demand, constraint.conditions, situation)
        if offends.holds is False:
            return offends
        return all_of([offends, self._in_force(_besides(demand, constraint.conditions), situation)])

    def contradicts(self, claim: str, source: str) -> bool:
        ours, theirs = said(claim), said(source)
        if ours == theirs or claim.strip(" .。") in source:
            return False
        if not (ours.negated or says_to_skip(source)) and skips(self.meanings, claim, source):
            return True
        if self.meanings.cosine(claim, source) < NEAR:
            return False
        if ours.words <= theirs.words and _amounts_clash(claim, source):
            return True
        if is_unspaced(claim) or ours.words == theirs.words:
            return ours.negated != theirs.negated and len(ours.words & theirs.words) >= 0.7 * len(ours.words)
        return self.meanings.chances(source, claim).contradicts >= SURE

    def _offends(self, action: str, demand: Demand, conditions: Conditions, situation: Situation) -> Weighed:
        if (is_past := passes_limit(self.meanings, action, demand)) is not None:
            return Weighed(is_past)
        if not (demand.is_ban or conditions.prerequisites):
            return Weighed(goes_against(self.meanings, action, demand.deed))
        if (is_done := does(self.meanings, action, demand.deed)) is False:
            return Weighed(False)
        question = f"Does it amount to this: {demand.deed}?"
        answers = (not fact.denied for fact in situation.known if fact.asked.casefold() == question.casefold())
        is_done = is_done or next(answers, None)
        doing = Weighed(is_done, question if is_done is None else None)
        return all_of([doing, self._unexcused(action, demand, conditions, situation)])

    def _unexcused(self, action: str, demand: Demand, conditions: Conditions, situation: Situation) -> Weighed:
        if demand.needs and skips(self.meanings, action, demand.needs):
            return Weighed(True, unmet=demand.needs, part="prerequisite")
        needed = [AllOf(tests=[Criterion(words=demand.needs)])] if demand.needs else conditions.prerequisites
        if demand.is_ban and not demand.needs:  # "Never do it, as long as…" bans it while that holds
            return self._met(needed, situation, "trigger")
        return opposite(self._met(needed, situation, "prerequisite"))

    def _in_force(self, conditions: Conditions, situation: Situation) -> Weighed:
        triggered = self._met(conditions.trigger, situation, "trigger")
        if triggered.holds is False or not conditions.exceptions:
            return triggered
        return all_of([triggered, opposite(self._met(conditions.exceptions, situation, "exception"))])

    def _met(self, ways: list[AllOf], situation: Situation, part: Part) -> Weighed:
        found = (all_of(finding(self.meanings, test, situation, part) for test in way.tests) for way in ways)
        return any_of(found) if ways else Weighed(True)


def _besides(demand: Demand, conditions: Conditions) -> Conditions:
    """The conditions without the clause that the demand has already taken up."""
    taken = said(demand.ordering).words
    ways = [
        [test for test in way.tests if not (taken and said(test.words).words <= taken)] for way in conditions.trigger
    ]
    return conditions.model_copy(update={"trigger": [AllOf(tests=tests) for tests in ways]})


def _amounts_clash(claim: str, source: str) -> bool:
    rivals = (
        ([each for each in amounts_in(source) if each.dimension == ours.dimension], ours) for ours in amounts_in(claim)
    )
    return any(theirs and all(ours.within(each) is False for each in theirs) for theirs, ours in rivals)
