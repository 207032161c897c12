"""Which pairs a run trains on, with what weight, and which it is checked on."""

import zlib
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from fieldlore_schemas.envelope import derive_id
from fieldlore_schemas.events.calibrations import Lesson, Part

Row = Mapping[str, Any]

SHARES: dict[Part, float] = {"new": 1.0, "replay": 0.5, "golden": 0.7, "held_out": 0}
HELD_OUT_EVERY = 5
LEAST_HELD_OUT = 10
LEAST_REPLAYED, REPLAYED_FOR_EACH_NEW = 200, 2
MOST_CHARACTERS: dict[Part, int] = {"new": 1_500_000, "replay": 1_000_000, "golden": 500_000, "held_out": 500_000}
LEAST_DECISIONS, MOST_DECISIONS, LEAST_OF_EACH = 100, 3000, 20


def held_out_tasks(pairs: Sequence[Row], trained: Collection[str]) -> set[str]:
    """Those given as such or, while these are too few, also one task in five. None was trained on, or is golden."""
    barred = {*trained, *(each["task"] for each in pairs if each["origin"] == "golden")}
    given = {each["task"] for each in pairs if each["origin"] == "held_out"} - barred
    drawn = {each["task"] for each in pairs if not zlib.crc32(each["task"].encode()) % HELD_OUT_EVERY} - barred
    return given if len(given) >= LEAST_HELD_OUT else given | drawn


def lessons_of(
    pairs: Sequence[Row], held_out: Collection[str], learnt: Collection[str], seed: int, release: bool = False
) -> list[Lesson]:
    """`learnt` are the ids of the pairs that the adapter has had. What does not fit waits for the next run.

    A release is checked on all that was learnt, and takes nothing new.
    """
    parts: dict[Part, list[Row]] = {part: [] for part in SHARES}
    for pair in _without_reversals(pairs):
        if pair["task"] in held_out:
            parts["held_out"].append(pair)
        elif pair["origin"] != "held_out":
            parts["golden" if pair["origin"] == "golden" else "replay" if pair["id"] in learnt else "new"].append(pair)
    parts["replay"].sort(key=lambda pair: derive_id("", seed, pair["id"]))
    if release:
        parts["new"].clear()
    else:
        del parts["replay"][max(LEAST_REPLAYED, REPLAYED_FOR_EACH_NEW * len(parts["new"])) :]
    return [_lesson(pair, part) for part, own in parts.items() for pair in _within(own, MOST_CHARACTERS[part])]


def _without_reversals(pairs: Sequence[Row]) -> Iterable[Row]:
    """Of two pairs of the same answers, the later holds, but never against a golden or held-out one."""
    fixed_last = sorted(pairs, key=lambda pair: pair["origin"] in ("golden", "held_out"))
    return {(pair["task"], frozenset((pair["chosen"], pair["rejected"]))): pair for pair in fixed_last}.values()


def _within(pairs: list[Row], most: int) -> Iterable[Row]:
    for pair in pairs:
        if (most := most - len(pair["prompt"]) - len(pair["chosen"]) - len(pair["rejected"]) - 200) < 0:
            return
        yield pair


def _lesson(pair: Row, part: Part) -> Lesson:
    same = {name: pair[name] for name in ("id", "task", "field", "prompt", "chosen", "rejected")}
    return Lesson(**same, part=part, weight=SHARES[part] * pair["weight"])


def from_reviews(decisions: Sequence[Row], learnt: Collection[str]) -> list[Lesson]:
    """Each is checked by a sieve that was fitted without its case, so none has to be set aside."""
    return [
        Lesson(
            id=each["id"],
            task=each["case_id"],
            field=each["field"],
            part="replay" if each["id"] in learnt else "new",
            weight=1,
            prompt=each["topic"][-500:],
            chosen=each["statement"][:2000] if each["approved"] else "",
            rejected="" if each["approved"] else each["statement"][:2000],
        )
        for each in decisions[-MOST_DECISIONS:]
    ]


def lack_of_pairs(lessons: Sequence[Lesson], learnt: Collection[str], release: bool) -> str | None:
    if not release and all(each.part == "held_out" or each.id in learnt for each in lessons):
        return "there is no new pair to learn from"
    if (tasks := len({each.task for each in lessons if each.part == "held_out"})) < LEAST_HELD_OUT:
        return (
            f"the check needs {LEAST_HELD_OUT} held-out tasks, and there are {tasks}: "
            "wait for more pairs, or add some with `fieldlore pairs import FILE --as held-out`"
        )
    return None


def lack_of_decisions(lessons: Sequence[Lesson]) -> str | None:
    approved = sum(bool(each.chosen) for each in lessons)
    if len(lessons) < LEAST_DECISIONS or min(approved, len(lessons) - approved) < LEAST_OF_EACH:
        return (
            f"it takes {LEAST_DECISIONS} decisions with {LEAST_OF_EACH} each way, "
            f"and there are {approved} approvals and {len(lessons) - approved} rejections"
        )
    return None if any(each.part == "new" for each in lessons) else "there is no new decision to learn from"
