"""What each kind of asset holds, sorted out of its parts. Whatever the source does not give is an empty list."""

import re
from collections.abc import Iterable, Mapping, Sequence

from fieldlore_schemas.passages import Kind

_ADVISING = ("advice", "constraint")
SLOTS: dict[Kind, dict[str, tuple[str, ...]]] = {
    "rule": {"condition": ("when",), "advice": _ADVISING, "exceptions": ("unless",), "basis": ("reason",)},
    "constraint": {
        "demand": ("constraint",),
        "scope": ("when",),
        "exceptions": ("unless",),
        "basis": ("reason", "outcome"),
        "alternatives": ("alternative", "advice"),
    },
    "best_practice": {"practice": _ADVISING, "reuse_when": ("when", "context"), "basis": ("reason", "outcome")},
    "negative_example": {
        "mistake": ("negative_example",),
        "context": ("context", "when"),
        "cause": ("reason",),
        "result": ("outcome",),
        "correction": ("alternative", *_ADVISING),
    },
    "corner_case": {
        "setting": ("when", "context"),
        "what_fails": ("corner_case",),
        "handling": ("alternative", *_ADVISING),
    },
    "skill": {
        "steps": ("step",),
        "use_when": ("when",),
        "stop_conditions": ("stop", "unless"),
        "outputs": ("outcome",),
    },
}
_CORE = {"rule": "advice", "best_practice": "advice", "skill": "step"}
_STEP = re.compile(r"(?:^|\s)(\d{1,2})[.)、] ?(?=\D)")


def structure_of(
    kind: Kind, statement: str, when: Sequence[str], unless: Sequence[str], parts: Iterable[Mapping[str, str]]
) -> dict[str, list[str]]:
    held = {"when": list(when), "unless": list(unless), "step": steps_of(statement) if kind == "skill" else []}
    for part in parts:
        held.setdefault(part["role"], []).append(part["words"])
    # The kind may have come from a heading or a reviewer, and then no one sentence is its core.
    if not held.get(core := _CORE.get(kind, kind)):
        held = {role: said for role, said in held.items() if role not in (*_ADVISING, "context")} | {
            core: [statement.strip()]
        }
    return {slot: [each for role in roles for each in held.get(role, ())] for slot, roles in SLOTS[kind].items()}


def steps_of(statement: str) -> list[str]:
    """Numbered lines, or else numbers that count up within a line."""
    marks: list[re.Match[str]] = []
    for mark in _STEP.finditer(statement):
        if int(mark[1]) == len(marks) + 1 and ("\n" not in statement or mark[0][0] == "\n" or not mark.start()):
            marks.append(mark)
    ends = [*(mark.start() for mark in marks[1:]), len(statement)]
    return [step for mark, end in zip(marks, ends, strict=False) if (step := statement[mark.end() : end].strip())]
