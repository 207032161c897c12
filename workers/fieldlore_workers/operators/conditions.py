"""Turns the clauses that qualify a statement into alternatives of tests. When unsure, a clause stays one test."""

import re
from collections.abc import Sequence

from fieldlore_schemas.conditions import AllOf, Conditions, Criterion
from fieldlore_workers.operators.thresholds import threshold

_MOST_TESTS = 8
_LONGEST_PARSED = 400
_PREREQUISITE = re.compile(
    r"(?:only (?:after|if|when|once)|provid(?:ed|ing) that|a?s(?:o)? long as|on condition that|without first) "
    r"|只有在?|前提是",
    re.IGNORECASE,
)
_STATED_PREREQUISITE = re.compile(rf"(?<![A-Za-z])(?:{_PREREQUISITE.pattern})[^,;.!?，。；才]{{2,300}}", re.IGNORECASE)
# "Before" and "after" stay, since they are part of what is tested.
_OPENER = re.compile(
    r"^(?:(?:if|when|whenever|while|once|as soon as|unless|except(?: when| if| for)?|either|both) )+"
    r"|^(?:如果|假如|若(?!干)|一旦|当(?![事地年月日天])|除非)|(?:的话|的?时候|的情况下|(?<![小按及临同超])时|的)$",
    re.IGNORECASE,
)
_OR = re.compile(r",? or (?:if |when )?|，?(?:或者|或是|或(?!以))", re.IGNORECASE)
_AND = re.compile(r",? (?:and|but) (?:if |when )?|，?(?:并且|而且|且)", re.IGNORECASE)
_VERB = r"(?:is|are|was|were|has|have|had|does|do|did|can|cannot|will|fails|exceeds|drops|rises|falls|reads|stops)"
_CLAUSE = re.compile(rf"\w (?:{_VERB}(?:n['’]t)?\b)|\w['’](?:re|ve)\b", re.IGNORECASE)
_HAN_CLAUSE = re.compile(r"[一-鿿A-Za-z]{2}(?:超过|[高低大小少多]于|不足|已|未|没有|不在|正在|处于|为空|失败|故障).*")
_NOT = re.compile(
    r"(?<=\w)n['’]t\b|(?<=\bcan)not\b|(?:^| )not\b(?! only)|(?<!从)(?:没有|尚?未(?![来满成]))", re.IGNORECASE
)
# With these, taking "not" out of the words would not give their opposite.
_UNCLEAR_SCOPE = re.compile(
    r"\b(?:and|or|any|some|all|every|who|that|which|before|after|until|because|yet|can['’]t|won['’]t)\b|[或且和的、]",
    re.IGNORECASE,
)


def conditions_of(statement: str, when: Sequence[str], unless: Sequence[str]) -> Conditions:
    """All the `when` clauses must hold, and any one of the `unless` clauses is an exception."""
    when, unless = ([*dict.fromkeys(filter(None, map(str.strip, clauses)))] for clauses in (when, unless))
    stated = [found[0].strip() for found in _STATED_PREREQUISITE.finditer(statement)]
    stated = [clause for clause in stated if not any(clause in exception for exception in unless)]
    required = [clause for clause in when if _PREREQUISITE.match(clause)]
    required += [clause for clause in stated if not any(clause in other or other in clause for other in required)]
    triggers = [clause for clause in when if not any(clause in other for other in required)]
    exceptions = [tests for clause in unless for tests in _alternatives(clause)]
    return Conditions(
        trigger=_together(triggers),
        prerequisites=_together([_PREREQUISITE.sub("", clause, count=1) for clause in required]),
        exceptions=_all_of(exceptions) if len(exceptions) <= _MOST_TESTS else _whole(unless, " or "),
    )


def _together(clauses: list[str]) -> list[AllOf]:
    ways: list[list[str]] = [[]]
    for clause in clauses:
        ways = [[*way, *tests] for way in ways for tests in _alternatives(clause)]
        if len(ways) > _MOST_TESTS or any(len(way) > _MOST_TESTS for way in ways):
            return _whole(clauses, "; ")
    return _all_of(ways)


def _whole(clauses: list[str], joint: str) -> list[AllOf]:
    return [AllOf(tests=[Criterion(words=joint.join(clauses))])]


def _all_of(ways: list[list[str]]) -> list[AllOf]:
    return [AllOf(tests=[_criterion(words) for words in way]) for way in ways if way]


def _alternatives(clause: str) -> list[list[str]]:
    if len(clause) > _LONGEST_PARSED:
        return [[clause]]
    clause = _OPENER.sub("", clause.strip(" ,.;，。；")) or clause
    ways = [_split(way, _AND) for way in _split(clause, _OR)]
    # "A and B or C" can be read in two ways, unless a comma says which.
    is_mixed = len(ways) > 1 and any(len(way) > 1 for way in ways) and not re.search(", or |，或", clause)
    return [[clause]] if is_mixed else ways


def _split(clause: str, joint: re.Pattern[str]) -> list[str]:
    """Splits only where there is a whole clause on either side."""
    parts, start = [], 0
    joints = list(joint.finditer(clause))
    for found, following in zip(joints, [*joints[1:], None], strict=False):
        left, right = clause[start : found.start()], clause[found.end() : following.start() if following else None]
        is_amount = re.match(r"[\d$€£]|(?:more|less|fewer|above|below|higher|lower|longer|equal|not)\b", right)
        if ("且" in found[0] and left and right) or (
            _is_clause(joint.split(left)[-1]) and _is_clause(right) and not is_amount
        ):
            parts.append(left)
            start = found.end()
    return [*parts, clause[start:]] if len(parts) < _MOST_TESTS else [clause]


def _is_clause(words: str) -> bool:
    return bool(_CLAUSE.search(words) or _HAN_CLAUSE.search(words))


def _criterion(words: str) -> Criterion:
    if len(words) > _LONGEST_PARSED:
        return Criterion(words=words)
    plain, nots = _NOT.subn("", words)
    negated = nots == 1 and bool(plain.strip()) and not _UNCLEAR_SCOPE.search(words)
    words = plain.strip() if negated else words
    # An amount beside an alternative or a "not" that was left in the words does not decide the test.
    amount = threshold(words)
    is_clear = amount and not re.search(
        r"(?i)\b(?:not|no|never|or|until|before|after|every)\b|[不没未或<>≤≥]", amount.measured
    )
    return Criterion(words=words, negated=negated, quantity=amount if is_clear else None)
