"""The pieces of a rule that a conversation has not come to yet. They are finer than tests: "A, B or C" has three."""

import re
from dataclasses import dataclass

from fieldlore_workers.applicability.findings import said
from fieldlore_workers.applicability.rules import Rule
from fieldlore_workers.applicability.situation import Fact

_ASIDE = re.compile(r"\([^()]*\)| - .*|,? (?:for example|such as|because) .*")
_JOINT = re.compile(r"(?i)(,? (?:and|or|but|if|unless|who|when)\b|[,;:]) ")
_MOST = 12


@dataclass(frozen=True)
class Remainder:
    pieces: list[str]  # in the list, or the sentence, where the conversation stands
    joint: int  # how they are tied to what was asked: 1 for "and", -1 for "or", 0 if unsaid
    elsewhere: list[str]


def remainder(rule: Rule, question: str, answers: list[Fact]) -> Remainder:
    topic = said(question).words
    asked = frozenset(word for fact in answers for word in said(fact.words).words)

    def is_open(piece: str) -> bool:
        words = said(_ASIDE.sub("", piece)).words
        own = words - topic
        return 2 * len(own) > len(words) and 2 * len(own & asked) < len(own)

    if rule.is_listed:
        left = [item for item in rule.items if not _is_asked(item, rule.items, answers)]
        led = [piece for piece in _pieces(rule.lead)[1:] if is_open(piece)]
        return Remainder(
            left[:_MOST], -1 if len([*rule.conditions.trigger, *rule.conditions.exceptions]) > 1 else 1, led
        )
    sentence = max(rule.items, key=lambda each: len(said(each).words & (asked - topic or topic)), default="")
    joints = re.findall(r"(?i)\b(?:and|or)\b", _ASIDE.sub("", sentence))
    others = [
        each
        for each in rule.items
        if each != sentence and is_open(each) and re.search(r"(?i)\b(?:if|must|also)\b", each)
    ]
    joint = 0 if not joints else -1 if joints[-1].lower() == "or" or "includ" in sentence else 1
    return Remainder([piece for piece in _pieces(sentence) if is_open(piece)][:_MOST], joint, others)


def _pieces(sentence: str) -> list[str]:
    return _JOINT.split(_ASIDE.sub("", sentence))[::2]


def _is_asked(item: str, items: list[str], answers: list[Fact]) -> bool:
    def share(each: str, answer: Fact) -> float:
        ours, theirs = said(_ASIDE.sub("", each)).words, said(answer.words).words
        return len(ours & theirs) / (len(ours | theirs) or 1)

    return any(share(item, answer) == max(share(each, answer) for each in items) > 0.1 for answer in answers)
