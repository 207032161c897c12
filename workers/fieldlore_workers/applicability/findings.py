"""Whether the facts meet one test: by an answer, an amount, the same words, and only then by entailment."""

import re
from dataclasses import dataclass
from functools import lru_cache

from fieldlore_schemas.conditions import Criterion
from fieldlore_workers.applicability.amounts import Amount, amounts_in
from fieldlore_workers.applicability.entailment import Meanings
from fieldlore_workers.applicability.logic import Part, Weighed
from fieldlore_workers.applicability.phrasing import follow_up, subject_of
from fieldlore_workers.applicability.situation import Fact, Situation
from fieldlore_workers.embed import is_unspaced
from fieldlore_workers.operators.marks import gist
from fieldlore_workers.operators.swaps import are_opposites

NEAR, SAME_MEASURE, SURE = 0.45, 0.75, 0.9
_MOST_READ = 2
_EMPTY = frozenset(
    gist("currently now still already right yet today reads stays goes rises drops falls reaches 为 已 经 正 目").words
)
_NOT_YET = re.compile(r"(?i)(?:before|until) ")


@dataclass(frozen=True)
class Said:
    words: frozenset[str]
    negated: bool
    numbers: frozenset[str]


@lru_cache(maxsize=4096)
def said(text: str) -> Said:
    found = gist(text)
    numbers = frozenset(mark.value for mark in found.of("amount", "comparison"))
    return Said(frozenset(found.words) - _EMPTY, len(found.of("negation")) % 2 == 1, numbers)


def finding(meanings: Meanings, test: Criterion, situation: Situation, part: Part) -> Weighed:
    truth = _truth(meanings, test, situation.known)
    if truth is None and part == "trigger" and _is_topic(test, situation.question):
        truth = True
    if truth is None:
        return Weighed(None, follow_up(test), part=part)
    # "Until the backup has finished" is met while it has not.
    is_reversed = test.negated != bool(_NOT_YET.match(test.words) and subject_of(test.words))
    return Weighed(truth != is_reversed, unmet=f"not: {test.words}" if test.negated else test.words, part=part)


def _truth(meanings: Meanings, test: Criterion, facts: list[Fact]) -> bool | None:
    asked = follow_up(test).casefold()
    if answer := next((fact for fact in facts if fact.asked.casefold() == asked), None):
        return not answer.denied
    if test.quantity:
        return _by_amount(meanings, test.words, Amount.of(test.quantity), facts)
    told = (_by_words(said(test.words), fact) for fact in facts)
    truth = next((each for each in told if each is not None), None)
    return _by_entailment(meanings, test.words, facts) if truth is None and not is_unspaced(test.words) else truth


def _is_topic(test: Criterion, question: str) -> bool:
    """A trigger such as "before restarting the pump" names a deed, and to ask about the deed is to meet it."""
    names_deed = re.match(r"(?i)(?:(?:before|for|to|when|while) )?(?:\w+ing|you)\b", test.words)
    ours, theirs = said(test.words), said(question)
    is_plain = not (subject_of(test.words) or ours.numbers or ours.negated or theirs.negated)
    return bool(names_deed and is_plain and ours.words and ours.words <= theirs.words)


def _by_amount(meanings: Meanings, test: str, limit: Amount, facts: list[Fact]) -> bool | None:
    measured = [
        (fact, [each for each in amounts_in(fact.words) if each.dimension == limit.dimension]) for fact in facts
    ]
    alike = [(_likeness(meanings, test, fact.words), fact, found[0]) for fact, found in measured if len(found) == 1]
    for likeness, fact, amount in sorted(alike, key=lambda each: -each[0]):
        is_denied = fact.denied != said(fact.words).negated
        if likeness >= SAME_MEASURE and (truth := (amount.denied() if is_denied else amount).within(limit)) is not None:
            return truth
    return None


def _likeness(meanings: Meanings, test: str, fact: str) -> float:
    """Whether they measure one thing. "The lag" may be "the replica lag", but oil is not water."""
    ours, theirs = said(test).words, said(fact).words
    if are_opposites(set(ours - theirs), set(theirs - ours)):
        return 0.0
    if ours <= theirs or (theirs and theirs <= ours):
        return 1.0 if len(theirs - ours) == 0 else 0.9
    return min(0.8, meanings.cosine(*(re.sub(r"[\d.]+ ?\S*", "", each) for each in (test, fact))))


def _by_words(test: Said, fact: Fact) -> bool | None:
    told = said(fact.words)
    if not test.words or test.numbers != told.numbers:
        return None
    is_denied = fact.denied != told.negated
    # What is affirmed of less is affirmed of more, and a denial goes the other way.
    wider, narrower = (told.words, test.words) if is_denied else (test.words, told.words)
    if wider == narrower or (
        len(wider) > 1 and wider < narrower and not are_opposites(set(wider), set(narrower - wider))
    ):
        return is_denied == test.negated
    ours, theirs = set(test.words - told.words), set(told.words - test.words)
    is_opposite = len(ours) == len(theirs) == 1 and are_opposites(ours, theirs) and not {"primari"} & (ours | theirs)
    return test.negated if is_opposite and not is_denied else None


def _by_entailment(meanings: Meanings, test: str, facts: list[Fact]) -> bool | None:
    near = sorted(((meanings.cosine(test, fact.words), fact) for fact in facts), key=lambda each: -each[0])
    test = re.sub(r"(?i)^(?:before|until|after) ", "", test)
    for fact in (fact for cosine, fact in near[:_MOST_READ] if cosine >= NEAR):
        if fact.denied:  # then whatever would imply it is false too
            if meanings.chances(test, fact.words).follows >= SURE:
                return False
        elif (chances := meanings.chances(fact.words, test)).follows >= SURE - 0.1:
            return True
        elif chances.contradicts >= SURE and _exclude(meanings, test, fact.words):
            return False
    return None


def _exclude(meanings: Meanings, test: str, fact: str) -> bool:
    """The model calls any two things that differ a contradiction, so they must also be said of one subject."""
    ours, theirs = (said(subject_of(each) or " ".join(each.split()[:2])).words for each in (test, fact))
    is_one = ours == theirs or bool(ours and theirs and (ours <= theirs or theirs <= ours))
    return is_one and meanings.chances(test, fact).contradicts >= SURE
