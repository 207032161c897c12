"""Makes assertions, from an answer in prose or from their parts."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

from fieldlore_schemas.claims import Assertion, Claim
from fieldlore_schemas.envelope import derive_id
from fieldlore_workers.assertions import conditions as circumstances
from fieldlore_workers.assertions import values
from fieldlore_workers.assertions.calculations import Calculation, calculations
from fieldlore_workers.assertions.clauses import Clause, clauses
from fieldlore_workers.assertions.numerals import in_digits
from fieldlore_workers.assertions.statements import Statement, statements
from fieldlore_workers.assertions.units import registry
from fieldlore_workers.assertions.words import subject_id, words

_MOST_CHARACTERS = 100_000
_MOST_CLAUSES = 1_000
_LONGEST_CALCULATION = 400
_MOST_SUBJECT_WORDS = 10
# What these point to lies outside the sentence, so two of them need not be one subject.
_POINTERS = re.compile(
    r"\b(?:it|its|this|that|these|those|they|them|their|there|here|he|she|his|her|i|we|you|your|my|some|many|most|other"
    r"|another|what|which|who|how|why|following)\b|^(?:one|no|not)\b|[,:;=]",
    re.IGNORECASE,
)
_GENERIC = re.compile(
    r"(?:(?:answer|result|total|sum|value|output|number|final|correct|time|space|complexity|overall|default|solution"
    r"|algorithm|function|code|average|maximum|minimum|difference|product|limit|takes|[a-z]|\d+|[^\w ])(?: |$))*"
)
_OTHER_ARITHMETIC = re.compile(
    r"\b(?:mod|modulo|modular|binary|base|hex|hexadecimal|octal|overflows?|wraps?|bitwise|xor|boolean|strings?)\b", re.I
)


class Parser:
    def __init__(self) -> None:
        registry()  # Loading the units is slow, and the first answer should not wait for it.

    def parse(self, text: str) -> list[Assertion]:
        """What an answer asserts, in order, from its first 100,000 characters and 1,000 clauses."""
        last_stop = max(text.rfind(stop, 0, _MOST_CHARACTERS) for stop in (". ", "\n"))
        whole = text if len(text) <= _MOST_CHARACTERS else text[: last_stop + 1]
        read = islice(clauses(whole), _MOST_CLAUSES)
        found = list(islice(((each, clause) for clause in read for each in _assertions(clause)), _MOST_CLAUSES))
        steps = defaultdict(set)
        for each, clause in found:
            steps[each.claim.subject_id].add(clause.step)
        # A procedure may set one thing to one value and later to another.
        return [
            _during(each, clause.step) if clause.step and len(steps[each.claim.subject_id] - {""}) > 1 else each
            for each, clause in found
        ]

    def accept(self, subject: str, value: str, conditions: Sequence[str] = (), type: str | None = None) -> Assertion:
        """An assertion from its parts. A value that fits no other sort is a choice."""
        subject, value, *when = (_tidy(each) for each in (subject, value, *conditions))
        quote = f"{subject}: {value}" + (f" ({'; '.join(when)})" if when else "")
        equality = f"{subject} = {value}"
        checked = calculations(in_digits(equality)) if not when and len(equality) <= _LONGEST_CALCULATION else []
        made = _checked(checked[-1], quote) if checked else _stated(Statement(type or "", subject, value), when, quote)
        return made.model_copy(update={"type": _tidy(type)}) if type else made


def _tidy(text: str) -> str:
    return " ".join(text.encode(errors="replace").decode().split())


def _assertions(clause: Clause) -> Iterator[Assertion]:
    if checked := calculations(in_digits(clause.words)):
        setting = " ".join((clause.sentence, *clause.conditions))
        supposed = clause.premise or any(re.match(circumstances.OPENER, each, re.I) for each in clause.conditions)
        if not supposed and not _OTHER_ARITHMETIC.search(setting):
            yield from (_checked(each, clause.sentence) for each in checked)
        return
    for statement in statements(clause.words):
        made = _stated(statement, clause.conditions, clause.sentence)
        if made.claim.sort == statement.sort and _stands_alone(statement.subject):
            yield made.model_copy(update={"type": "premise"}) if clause.premise else made


def _stands_alone(subject: str) -> bool:
    said = words(subject)
    return len(said) <= _MOST_SUBJECT_WORDS and not _POINTERS.search(subject) and not _GENERIC.fullmatch(" ".join(said))


def _stated(statement: Statement, setting: Sequence[str], quote: str) -> Assertion:
    when = [*setting, *statement.conditions]
    value = values.normalised(statement.value, statement.sort)
    claim = Claim(
        subject_id=subject_id(statement.subject),
        conditions=circumstances.normalised(when),
        advised=statement.advised,
        **value,
    )
    return Assertion(
        type=claim.sort, subject=statement.subject, value=statement.value, conditions=when, quote=quote, claim=claim
    )


def _checked(calculation: Calculation, quote: str) -> Assertion:
    sum_ = calculation.left.replace(" ", "").replace("*", "×")
    claim = Claim(subject_id=derive_id("s", sum_), sort="calculation", terms=[derive_id("t", calculation.right)])
    return Assertion(
        type=claim.sort,
        subject=calculation.left,
        value=calculation.right,
        conditions=[],
        quote=quote,
        claim=claim,
        disproved=bool(calculation.disproof),
        disproof=calculation.disproof,
    )


def _during(assertion: Assertion, step: str) -> Assertion:
    when = [*assertion.conditions, f"at the step on {step}"]
    claim = assertion.claim.model_copy(update={"conditions": circumstances.normalised(when)})
    return assertion.model_copy(update={"conditions": when, "claim": claim})
