"""Reads a rule's text, with its lists, into conditions and the sense of what follows from them."""

import re
from dataclasses import dataclass

from fieldlore_schemas.conditions import AllOf, Conditions, Criterion
from fieldlore_workers.applicability.entailment import Meanings
from fieldlore_workers.applicability.findings import said
from fieldlore_workers.extract import cues
from fieldlore_workers.extract.labeller import Labeller
from fieldlore_workers.operators import conditions_of

_MOST_LINES, _LONGEST = 40, 1000
_BULLET = re.compile(r"(?:[*•-]+|\d+[.)]) +")
_SENTENCE_END = re.compile(r"(?<=[a-z\d)][.!?]) +(?=[A-Z])|(?<=[。！？])")
_JOINT = re.compile(r"(?i)[,;] ?(?:(and|or))?$| (and|or)$")
_ANY = re.compile(r"(?i)\b(?:either|(?:one|any|1) (?:or more )?of|any|at least one)\b|之一|任一")
_ALL = re.compile(
    r"(?i)\b(?:all|both|must|needs? to|ha(?:ve|s) to|require\w*|and you|provided|as long as)\b"
    r"|\bto (?:qualify|be eligible)\b|同时|必须"
)
_CUE = re.compile(
    r"(?i)\b(?:(?:only )?if|as long as|provided that|when(?:ever)?|who|must(?! not)|needs? to) "
    r"[^.]+?(?=, (?:you|they|the|it|we|then)\b| - |\.?$)"
    r"|(?:如果|若)[^，。]+"
)
_MODAL = re.compile(r"(?i)^(?:who|must|needs? to) ")
_MAIN_CLAUSE = re.compile(r", (?=(?:you|they|the|it|we|then|your|even)\b)|，")
_QUALIFIER = re.compile(r"(?i)\b(?:if|when|unless|who|that|which|because|as long as|but|where)\b| - |\(")
_NOT = re.compile(r"(?i)n['’]t\b|\b(?:not|no|never|cannot)\b|不[得能可]|禁止")
_WITHHELD = re.compile(r"(?i)\b(?:banned|ban|prohibited|ineligible|exempt|excluded|illegal|forbidden)\b")
_EXCEPT = re.compile(r"(?i)\b(?:unless|except)\b")


@dataclass(frozen=True)
class Rule:
    conditions: Conditions
    grants: bool  # whether meeting the conditions makes the answer to the question a yes
    is_listed: bool
    is_conditional: bool  # otherwise its one test is the sentence that is nearest to the question
    items: list[str]  # of its list, or else its sentences
    lead: str = ""

    @property
    def tests(self) -> list[Criterion]:
        ways = (*self.conditions.trigger, *self.conditions.prerequisites, *self.conditions.exceptions)
        return list({test.words: test for way in ways for test in way.tests}.values())


def rule_of(meanings: Meanings, labeller: Labeller, text: str, question: str) -> Rule:
    lines = [line.strip()[:_LONGEST] for line in text.splitlines() if line.strip()][:_MOST_LINES]
    lines = [line for line in lines if not line.startswith("#")] or [line.lstrip("# ") for line in lines]
    items = [_BULLET.sub("", line, count=1) for line in lines if _BULLET.match(line)]
    first = next((at for at, line in enumerate(lines) if _BULLET.match(line)), len(lines))
    sentences = [each for line in lines[:first] for each in _SENTENCE_END.split(line) if each][:_MOST_LINES]
    if items:
        lead = sentences[-1] if sentences else ""
        return Rule(_listed(lead, items), _grants(_outcome(lead), question), True, True, items, lead)
    read = [(each, *_clauses(labeller, each)) for each in sentences] or [("", [], [])]
    sentence, when, unless = max(read, key=lambda each: meanings.cosine(each[0], question) + 0.3 * any(each[1:]))
    conditions = conditions_of("", [_MODAL.sub("", each) for each in when or [sentence] * (not unless)], unless)
    return Rule(conditions, _grants(_outcome(sentence), question), False, bool(when or unless), sentences)


def _clauses(labeller: Labeller, sentence: str) -> tuple[list[str], list[str]]:
    """Its conditions and its exceptions. The labeller finds those that no cue word opens."""
    unless = cues.unless(sentence)
    when = [each for each in _CUE.findall(_EXCEPT.split(sentence)[0]) if each]
    if when or unless:
        return when, unless
    (labels,) = labeller.label([(sentence, "")])
    return [sentence[start:end] for role, start, end in labels.clauses if role in ("trigger", "prerequisite")], []


def _listed(lead: str, items: list[str]) -> Conditions:
    each_ways = [conditions_of("", [_JOINT.sub("", item.rstrip("."))], []).trigger for item in items if item[-1] != ":"]
    if _needs_all(lead, items):
        whole = [ways[0].tests if len(ways) == 1 else [_either(ways)] for ways in each_ways if ways]
        listed = [AllOf(tests=[test for tests in whole for test in tests])]
    else:
        listed = [way for ways in each_ways for way in ways]
    return Conditions(exceptions=listed) if _EXCEPT.search(lead[-40:]) else Conditions(trigger=listed)


def _either(ways: list[AllOf]) -> Criterion:
    tests = ([f"{'not ' * test.negated}{test.words}" for test in way.tests] for way in ways)
    return Criterion(words=" or ".join(" and ".join(each) for each in tests))


def _needs_all(lead: str, items: list[str]) -> bool:
    if joints := [word.lower() for item in items if (found := _JOINT.search(item)) and (word := found[1] or found[2])]:
        return joints[0] == "and"
    return not _ANY.search(lead) and not said(lead).negated and bool(_ALL.search(lead) or not lead)


def _outcome(sentence: str) -> str:
    """What is said to follow, which stands before the conditions or else after their last comma."""
    if re.match(r"(?i)(?:if|when|unless)\b|如果", sentence):
        return _MAIN_CLAUSE.split(sentence, maxsplit=1)[-1]
    return _QUALIFIER.split(sentence)[0]


def _grants(outcome: str, question: str) -> bool:
    asked = _QUALIFIER.split(question)[0]
    withheld = {word.lower()[:4] for word in _WITHHELD.findall(outcome)} - {
        word.lower()[:4] for word in _WITHHELD.findall(asked)
    }
    return bool(_NOT.search(outcome) or withheld) == bool(_NOT.search(asked))
