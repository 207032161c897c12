"""What can be told from the words alone: the same action with another polarity, force or amount."""

import re
from dataclasses import dataclass

from fieldlore_schemas.comparison import Advice, Relation
from fieldlore_workers.compare.contrasts import force_differs, said
from fieldlore_workers.compare.scope import Scope
from fieldlore_workers.embed import is_unspaced
from fieldlore_workers.operators.marks import Gist, gist
from fieldlore_workers.operators.swaps import are_opposites

Verdict = tuple[Relation, str]

_NAME = re.compile(r"(?<=[a-z,] )[A-Z]\w+|\w+[A-Z\d_]\w*|^[^:.]{3,80}(?=: )")
_ROLES = "from|into|onto|to|over|than|before|after|with|by|instead of"
_ROLE = re.compile(rf"\b({_ROLES}) ((?:(?!(?:{_ROLES}) )\w+ ?){{1,6}})", re.IGNORECASE)
_NEARLY = 0.85


@dataclass(frozen=True)
class Read:
    advice: Advice
    whole: Gist
    action: Gist  # without its conditions and exceptions

    @classmethod
    def of(cls, advice: Advice) -> Read:
        action = advice.statement
        for clause in (*advice.when, *advice.unless):
            action = action.replace(clause, ",")
        return cls(advice, said(advice.statement), said(action))


def by_words(one: Read, other: Read, scope: Scope) -> Verdict | None:
    if _same(one.whole, other.whole) or (
        scope == "same" and _same(one.action, other.action) and _except_alike(one, other)
    ):
        return ("agreement", "they say the same") if not why_not_one(one, other) else None
    if not one.action.words or one.action.words != other.action.words or scope not in ("same", "overlapping"):
        return None
    if len(one.action.of("negation")) != len(other.action.of("negation")):
        return "conflict", "one bans what the other advises"
    if _measures(one.action) != _measures(other.action) and _measures(one.action) and _measures(other.action):
        return "conflict", "they give different amounts"
    if force_differs(one.action, other.action):
        return "conflict", "one requires what the other only allows"
    if _same(one.action, other.action) and (
        _measures(one.whole) != _measures(other.whole) or not _except_alike(one, other)
    ):
        return "unresolved", "they advise the same, with different thresholds or exceptions"
    return None


def in_doubt(one: Read, other: Read, scope: Scope) -> Verdict | None:
    """Nearly the same words, which the model takes for unrelated or cannot read."""
    ours, theirs = set(one.action.words), set(other.action.words)
    if scope == "unknown" or not ours & theirs:
        return None
    if _is_negated(one.action) != _is_negated(other.action) or _measures(one.action) != _measures(other.action):
        is_near = len(ours & theirs) >= _NEARLY * len(ours | theirs)
        return ("unresolved", "nearly the same words differ in polarity or amount") if is_near else None
    if len(ours ^ theirs) <= (4 if is_unspaced(one.advice.statement) else 2) and are_opposites(
        ours - theirs, theirs - ours
    ):
        return "unresolved", "the same words advise opposite actions"
    if (
        ours == theirs
        and (is_unspaced(one.advice.statement) or _is_reordered(one, other))
        and one.action.words != other.action.words
    ):
        return "unresolved", "the same words stand in another order"
    return None


def why_not_one(one: Read, other: Read) -> str:
    """What a merge would lose, whatever a model says."""
    ours, theirs = set(one.whole.words), set(other.whole.words)
    differences = {
        "amounts": _values(one.whole, "amount", "comparison") != _values(other.whole, "amount", "comparison"),
        "exceptions": bool(one.whole.of("exception")) != bool(other.whole.of("exception")),
        "polarity": len(one.whole.of("negation")) != len(other.whole.of("negation"))
        or are_opposites(ours - theirs, theirs - ours),
        "force": force_differs(one.whole, other.whole),
        "conditions": any(
            bool(one.whole.of(sort)) != bool(other.whole.of(sort)) for sort in ("only", "before", "after")
        )
        or bool(one.advice.when) != bool(other.advice.when),
        "order": _is_reordered(one, other),
        "alternatives": _alternatives(one.advice) != _alternatives(other.advice),
        "names": bool(_names(one) - theirs or _names(other) - ours),
    }
    return next((name for name, differs in differences.items() if differs), "")


def _same(one: Gist, other: Gist) -> bool:
    """A plain order can stand for "must" or "should", but neither for the other."""

    def marks(text: Gist) -> list[tuple[str, str, int]]:
        return [
            (each.sort, each.value, each.at)
            for each in text.marks
            if each.sort not in ("must", "should", "trigger", "exception")
        ]

    traded = (one.of("must") and other.of("should")) or (one.of("should") and other.of("must"))
    return bool(one.words) and one.words == other.words and marks(one) == marks(other) and not traded


def _except_alike(one: Read, other: Read) -> bool:
    ours, theirs = (gist("; ".join(each.advice.unless)) for each in (one, other))
    return ours == theirs


def _is_negated(text: Gist) -> bool:
    return bool(text.of("negation"))


def _measures(text: Gist) -> list[str]:
    """A number with no unit is as likely a name, as in "pump 3"."""
    return [value for value in _values(text, "amount") if " " in value]


def _values(text: Gist, *sorts: str) -> list[str]:
    return sorted(mark.value for mark in text.of(*sorts))


def _is_reordered(one: Read, other: Read) -> bool:
    """Whether two things have changed places: what comes first, or what goes from where to where."""
    ours, theirs = _roles(one), _roles(other)
    return any(
        (a := ours[role] - theirs[role])
        and (b := theirs[role] - ours[role])
        and a & set(other.whole.words)
        and b & set(one.whole.words)
        for role in ours.keys() & theirs.keys()
    )


def _roles(read: Read) -> dict[str, set[str]]:
    return {role.lower(): set(gist(words).words) for role, words in _ROLE.findall(read.advice.statement)}


def _alternatives(advice: Advice) -> int:
    return sum(word in ("or", "或") for word in gist("; ".join([*advice.when, *advice.unless])).words)


def _names(read: Read) -> set[str]:
    statement = read.advice.statement
    return set() if statement.isupper() else set(gist(" ".join(_NAME.findall(statement))).words)
