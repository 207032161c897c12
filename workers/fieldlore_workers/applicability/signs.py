"""What speaks for asking, and for a yes, once a rule is weighed against a conversation."""

from dataclasses import dataclass
from typing import NamedTuple

from fieldlore_schemas.conditions import Criterion
from fieldlore_workers.applicability.entailment import Meanings
from fieldlore_workers.applicability.findings import said
from fieldlore_workers.applicability.phrasing import follow_up
from fieldlore_workers.applicability.rules import Rule
from fieldlore_workers.applicability.situation import Fact, Situation
from fieldlore_workers.applicability.weigher import Weigher

_ANSWERS, _MOST_READ = 0.5, 3


@dataclass(frozen=True)
class Signs:
    of_asking: dict[str, float]
    of_yes: dict[str, float]
    follow_up: str


class Hint(NamedTuple):
    """What the nearest fact makes of a test that nobody was asked about."""

    cosine: float = 0.0
    follows: float = 0.0
    contradicts: float = 0.0
    negated: bool = False


def signs_of(weigher: Weigher, rule: Rule, situation: Situation) -> Signs:
    meanings = weigher.meanings
    answers = [fact for fact in reversed(situation.known) if fact.asked]
    told = [fact for fact in Situation(situation.facts).known if not fact.asked]
    matched = [(test, _is_true(test, fact), fact) for fact in answers for test in _asked_about(meanings, rule, fact)]
    restated = [(follow_up(test), "yes" if truth else "no") for test, truth, _ in matched]
    weighed = weigher.weigh(rule.conditions, Situation(situation.facts, history=[*situation.history, *restated]))
    open_tests = [test for test in rule.tests if all(test != each for each, _, _ in matched)]
    hints = [_hint(meanings, test, told) for test in open_tests[:_MOST_READ]] or [Hint()]
    best, sense = max(hints), _sign(rule.grants)
    last = _sign(not answers[-1].denied) if answers else 0
    excepting = [test for way in rule.conditions.exceptions for test in way.tests]
    meets = next(
        (
            _sign(truth ^ test.negated ^ (test in excepting))
            for test, truth, fact in matched[::-1]
            if fact == answers[-1]
        ),
        last,
    )
    verdict = 0 if weighed.holds is None else _sign(weighed.holds)
    is_any = len(rule.conditions.trigger) > 1
    hinted = -sense if best.negated != (bool(open_tests) and open_tests[hints.index(best)] in excepting) else sense
    asked = said(" ".join([situation.question, *(fact.words for fact in answers)])).words
    words, mentioned = said(rule.prose).words, said(" ".join(situation.facts)).words
    tested = frozenset(word for test in rule.tests for word in said(test.words).words)
    fresh = len((words - asked) & mentioned)
    beyond = max(
        (
            meanings.cosine(fact.words, rule.prose)
            - max((meanings.cosine(fact.words, each.words) for each in answers), default=0)
            for fact in told
        ),
        default=0,
    )
    unsettled, silent = verdict == 0, not answers
    of_asking = {
        "always": 1,
        "unsettled": unsettled,
        "unsettled list": unsettled and rule.is_listed,
        "unsettled, read from prose": unsettled and rule.is_conditional and not rule.is_listed,
        "list": rule.is_listed,
        "no answers": silent,
        "nothing told": not told,
        "no answers and nothing told": silent and not told,
        "answers": min(len(answers), 4) / 2,
        "open tests": min(len(open_tests), 3) / 2 * unsettled,
        "last answer meets a test": meets,
        "last answer leaves more to ask": meets * (-1 if is_any else 1),
        "last answer leaves more of a list": meets * (-1 if is_any else 1) * rule.is_listed * bool(open_tests),
        "words not asked about": len(words - asked) / max(len(words), 1),
        "tested words not asked about": len(tested - asked - mentioned) / max(len(tested), 1),
        "words told but not asked about": min(fresh, 3) / 2,
        "nearest hint": 2 * best.cosine * unsettled,
        "farthest hint": 2 * min(hints).cosine * unsettled,
        "sure hint": 2 * max(each.cosine * max(each.follows, each.contradicts) for each in hints) * unsettled,
        "told beyond the answers": 2 * beyond,
        "told of the rule, with no answers": 2 * beyond * silent,
        "told of the question": 2 * max((meanings.cosine(fact.words, situation.question) for fact in told), default=0),
    }
    of_yes = {
        "always": 1,
        "weighed": verdict * sense,
        "weighed list": verdict * sense * rule.is_listed,
        "last answer": last,
        "last answer, by the rule's sense": meets * sense,
        "last answer, where it settles": meets * sense * (not open_tests),
        "last answer, with more told": last * min(fresh, 2) / 2 * unsettled,
        "sense, with no answers": sense * silent,
        "sense, unsettled": sense * unsettled,
        "hint's polarity": 2 * hinted * best.cosine * unsettled,
        "hint's polarity, with no answers": 2 * hinted * best.cosine * silent,
        "hint follows": 2 * sense * max(each.cosine * each.follows for each in hints),
        "hint contradicts": 2 * sense * max(each.cosine * each.contradicts for each in hints),
        "denial told, with no answers": sense * silent * any(said(fact.words).negated for fact in told),
    }
    question = weighed.follow_up or follow_up((open_tests or rule.tests or [Criterion(words=rule.prose)])[0])
    return Signs(of_asking, of_yes, question)


def _asked_about(meanings: Meanings, rule: Rule, answer: Fact) -> list[Criterion]:
    """Someone else's question is worded otherwise than ours, and may cover several tests."""
    theirs = said(answer.words).words
    scores = [(meanings.cosine(test.words, answer.words), test) for test in rule.tests]
    best = max((score for score, _ in scores), default=0)
    return [
        test
        for score, test in scores
        if score == best >= _ANSWERS - 0.1 or (len(ours := said(test.words).words) > 1 and ours <= theirs)
    ]


def _is_true(test: Criterion, answer: Fact) -> bool:
    return answer.denied == (said(test.words).negated != said(answer.words).negated)


def _hint(meanings: Meanings, test: Criterion, told: list[Fact]) -> Hint:
    if not told:
        return Hint()
    cosine, words = max((meanings.cosine(test.words, fact.words), fact.words) for fact in told)
    against, towards, _ = meanings.chances(words, test.words)
    if test.negated:
        against, towards = towards, against
    return Hint(cosine, towards, against, said(words).negated ^ said(test.words).negated ^ test.negated)


def _sign(truth: bool) -> int:
    return 1 if truth else -1
