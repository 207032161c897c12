"""What speaks for asking, and for a yes, once a rule is weighed against a conversation."""

from dataclasses import dataclass
from typing import NamedTuple

from fieldlore_schemas.conditions import Criterion
from fieldlore_workers.applicability.entailment import Meanings
from fieldlore_workers.applicability.findings import NEAR, said
from fieldlore_workers.applicability.phrasing import follow_up
from fieldlore_workers.applicability.pieces import remainder
from fieldlore_workers.applicability.rules import Rule
from fieldlore_workers.applicability.situation import Fact, Situation
from fieldlore_workers.applicability.weigher import Weigher

_ANSWERS, _MOST_READ = 0.4, 4


class Hint(NamedTuple):
    """What the nearest fact makes of a piece of the rule that nobody was asked about."""

    cosine: float = 0.0
    follows: float = 0.0
    contradicts: float = 0.0
    agrees: int = 0  # in polarity
    touches: bool = False


@dataclass(frozen=True)
class Signs:
    of_asking: dict[str, float]
    of_yes: dict[str, float]
    follow_up: str


def signs_of(weigher: Weigher, rule: Rule, situation: Situation) -> Signs:
    talk = _Talk(weigher, rule, situation)
    return Signs(talk.of_asking(), talk.of_yes(), talk.follow_up())


class _Talk:
    """Truths are 1 or -1 here, and 0 where unknown, so that multiplying turns one by another."""

    def __init__(self, weigher: Weigher, rule: Rule, situation: Situation) -> None:
        self.meanings, self.rule, self.scenario = weigher.meanings, rule, " ".join(situation.facts).strip()
        self.answers = answers = [fact for fact in reversed(situation.known) if fact.asked]
        matched = {test.words: (test, fact) for fact in answers for test in _asked_about(self.meanings, rule, fact)}
        restated = [(follow_up(test), "yes" if _is_true(test, fact) else "no") for test, fact in matched.values()]
        self.weighed = weigher.weigh(rule.conditions, Situation(situation.facts, "", [*situation.history, *restated]))
        self.open = [test for test in rule.tests if test.words not in matched]
        self.last = _sign(not answers[-1].denied) if answers else 0
        self.meets = next((_meets(rule, *each) for each in matched.values() if each[1] == answers[-1]), self.last)
        self.left = remainder(rule, situation.question, answers)
        # People ask on while the answers stay the same, and stop at the first that differs.
        self.turned = len(answers) > 1 and answers[-1].denied != answers[-2].denied
        self.goes_on = (
            bool(self.left.pieces) and not self.turned and (len(answers) != 1 or self.meets * self.left.joint > 0)
        )
        told = [fact for fact in Situation(situation.facts).known if self.goes_on and self._is_news(fact)]
        self.hints = [_hint(self.meanings, piece, told) for piece in self.left.pieces[:_MOST_READ]] or [Hint()]

    def of_asking(self) -> dict[str, float]:
        unsettled, silent, goes_on = self.weighed.holds is None, not self.answers, self.goes_on
        nearness = 2 * self.meanings.cosine(self.scenario, " ".join(self.rule.items)) if self.scenario else 0
        return {
            "always": 1,
            "unsettled": unsettled,
            "unsettled list": unsettled and self.rule.is_listed,
            "unsettled condition in prose": unsettled and self.rule.is_conditional and not self.rule.is_listed,
            "no answers": silent,
            "no answers and no scenario": silent and not self.scenario,
            "answers": min(len(self.answers), 4) / 2,
            "answers turned": self.turned,
            "pieces left": bool(self.left.pieces),
            "conditions elsewhere": bool(self.left.elsewhere),
            "conditions elsewhere, and these met": bool(self.left.elsewhere) * self.meets,
            "last answer leaves more of a list": self.meets * self.left.joint * self.rule.is_listed * bool(self.open),
            "goes on": goes_on,
            "goes on, with a scenario": goes_on and bool(self.scenario),
            "goes on, and all are needed": goes_on * self.left.joint,
            "scenario is near the rule": nearness * goes_on,
            "scenario is near the rule, with no answers": nearness * silent,
            "scenario touches every piece": all(each.touches for each in self.hints),
            "scenario's nearness to the farthest piece": 2 * min(self.hints).cosine,
        }

    def of_yes(self) -> dict[str, float]:
        sense, best = _sign(self.rule.grants), max(self.hints)
        verdict = 0 if self.weighed.holds is None else sense * _sign(self.weighed.holds)
        hinted = sense * _sign(bool(self.rule.conditions.trigger) or not self.rule.conditions.exceptions)
        return {
            "always": 1,
            "weighed": verdict,
            "weighed list": verdict * self.rule.is_listed,
            "last answer": self.last,
            "last answer, by the rule's sense": self.last * sense,
            "last answer meets its test": self.meets * sense,
            "last answer, with no test open": self.meets * sense * (not self.open),
            "last answer, with more in the scenario": self.last * any(each.touches for each in self.hints),
            "nearest piece's polarity": 2 * hinted * best.cosine * best.agrees,
            "nearest piece follows": hinted * (best.follows - best.contradicts),
            "some piece follows": 2 * hinted * max(each.cosine * each.follows for each in self.hints),
            "some piece is contradicted": 2 * hinted * max(each.cosine * each.contradicts for each in self.hints),
        }

    def follow_up(self) -> str:
        tests = [
            *self.open,
            *(Criterion(words=each) for each in (*self.left.pieces, *self.left.elsewhere)),
            *self.rule.tests,
        ]
        return self.weighed.follow_up or follow_up(tests[0] if tests else Criterion(words=" ".join(self.rule.items)))

    def _is_news(self, fact: Fact) -> bool:
        old = max((self.meanings.cosine(fact.words, each.words) for each in self.answers), default=-1)
        return old <= max(self.meanings.cosine(fact.words, piece) for piece in self.left.pieces)


def _asked_about(meanings: Meanings, rule: Rule, answer: Fact) -> list[Criterion]:
    """Someone else's question is worded otherwise than ours, and may cover several tests."""
    scores = [(meanings.cosine(test.words, answer.words), said(test.words).words, test) for test in rule.tests]
    best, theirs = max((score for score, _, _ in scores), default=0), said(answer.words).words
    return [test for score, ours, test in scores if score == best >= _ANSWERS or (len(ours) > 1 and ours <= theirs)]


def _is_true(test: Criterion, answer: Fact) -> bool:
    return answer.denied == (said(test.words).negated != said(answer.words).negated)


def _meets(rule: Rule, test: Criterion, answer: Fact) -> int:
    is_exception = any(test in way.tests for way in rule.conditions.exceptions)
    return _sign(_is_true(test, answer) ^ test.negated ^ is_exception)


def _hint(meanings: Meanings, piece: str, told: list[Fact]) -> Hint:
    if not told:
        return Hint()
    cosine, words = max((meanings.cosine(piece, fact.words), fact.words) for fact in told)
    chances, ours, theirs = meanings.chances(words, piece), said(piece), said(words)
    touches = cosine > NEAR or bool(ours.words & theirs.words)
    return Hint(cosine, chances.follows, chances.contradicts, _sign(ours.negated == theirs.negated), touches)


def _sign(truth: bool) -> int:
    return 1 if truth else -1
