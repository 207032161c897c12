"""What a practitioner's records leave unsaid, as questions, the most useful first."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from fieldlore_schemas.cases import Element
from fieldlore_schemas.envelope import derive_id

Row = Mapping[str, Any]

# What is lost if an agent applies this kind without knowing why or where.
STAKES = {"constraint": 3, "rule": 2.5, "negative_example": 2.5, "corner_case": 2, "skill": 2, "best_practice": 1}
FOR_EACH_EARLIER = 0.5  # a second question on one subject is worth half as much


@dataclass(frozen=True)
class Ask:
    element: Element
    worth: float
    english: str
    chinese: str


_WHY = Ask("judgment", 1, "Why? What goes wrong otherwise?", "为什么？不这样做会怎样？")
_LIMIT = Ask("boundaries", 0.8, "When does this not apply?", "什么情况下不适用？")
_INSTEAD = Ask("action", 1, "What should be done instead?", "正确的做法是什么？")
_ASKED = Ask("action", 1, "Agents ask this. What would you tell them?", "有人这样问，您会怎么回答？")
OF_SLOT = {
    "basis": _WHY,
    "cause": Ask("judgment", 0.6, "What led to it?", "原因是什么？"),
    "exceptions": _LIMIT,
    "reuse_when": Ask("context", 0.8, "In what situations is this the right thing to do?", "什么情况下适用？"),
    "correction": _INSTEAD,
    "handling": _INSTEAD,
    "result": Ask("outcome", 0.7, "What came of it?", "结果如何？"),
    "setting": Ask("cues", 0.8, "How do you tell that you are in this situation?", "如何判断出现了这种情况？"),
    "stop_conditions": Ask("boundaries", 0.9, "When should one stop, or call for help?", "什么时候应当停止或求助？"),
    "outputs": Ask("outcome", 0.7, "How do you check that it worked?", "如何确认已经成功？"),
}
OF_CASE = (
    Ask("judgment", 0.9, "Why did you choose to do that?", "当时为什么这样处理？"),
    Ask("outcome", 0.8, "How did it turn out, and how did you check?", "结果如何？是怎样确认的？"),
    Ask("boundaries", 0.6, "When would that have been the wrong thing to do?", "什么情况下不能这样处理？"),
    Ask("cues", 0.5, "What did you notice first?", "最先注意到的是什么？"),
    Ask("context", 0.3, "What was the task, and where?", "当时的任务和环境是什么？"),
)
_HAN = re.compile(r"[一-鿿]{2}")


@dataclass(frozen=True)
class Gap:
    gap_id: str
    field: str
    practitioner: str
    record_id: str
    case_id: str
    asset_id: str | None
    element: Element
    about: str
    question: str
    usefulness: float
    rests_on: tuple[str, ...]  # the records or questions that `about` and the answer belong with


def gaps(
    assets: Iterable[Row], cases: Iterable[Row], unanswered: Iterable[Row], uses: Mapping[str, int], answered: set[str]
) -> list[Gap]:
    """`uses` counts the questions that reached each asset."""
    found = [gap for asset in assets for gap in _of_asset(asset, stakes_of(asset, uses))]
    found += (gap for case in cases for gap in _of_case(case))
    found += map(_of_question, unanswered)
    earlier, ranked = Counter[tuple[str, str]](), list[Gap]()
    for gap in sorted(found, key=_most_useful_first):
        subject = gap.asset_id or gap.case_id, gap.practitioner
        if gap.gap_id not in answered:
            ranked.append(replace(gap, usefulness=round(gap.usefulness * FOR_EACH_EARLIER ** earlier[subject], 3)))
        earlier[subject] += 1
    return sorted(ranked, key=_most_useful_first)


def stakes_of(asset: Row, uses: Mapping[str, int]) -> float:
    """No question about it is more useful than this."""
    reached = uses.get(asset["asset_id"], 0)
    return round(STAKES[asset["kind"]] * (1 + math.log1p(reached)) * (1.5 if asset["status"] == "active" else 1), 3)


def _of_asset(asset: Row, stakes: float) -> Iterator[Gap]:
    lacking = [OF_SLOT[slot] for slot, said in asset["structure"].items() if not said and slot in OF_SLOT]
    for source in {span["practitioner"]: span for span in asset["evidence"]}.values():
        yield from (_gap({**asset, **source}, asset["asset_id"], asset["statement"], ask, stakes) for ask in lacking)


def _of_case(case: Row) -> Iterator[Gap]:
    """Only something that was done can be asked about."""
    if case["done"]:
        yield from (_gap(case, None, case["done"], ask, 2) for ask in OF_CASE if ask.element in case["missing"])


def _of_question(asked: Row) -> Gap:
    """What agents have asked in vain belongs to no record, and is its own case."""
    source = {
        **asked,
        "field": asked["field"] or "general",
        "record_id": "",
        "case_id": derive_id("q", asked["question"], asked["field"]),
    }
    return _gap(source, None, asked["question"], _ASKED, 2 * (1 + math.log(asked["times"])))


def _gap(source: Row, asset_id: str | None, about: str, ask: Ask, stakes: float) -> Gap:
    whose = {name: source[name] for name in ("field", "practitioner", "record_id", "case_id")}
    return Gap(
        gap_id=derive_id("g", asset_id or source["case_id"], source["practitioner"], ask.element),
        **whose,
        asset_id=asset_id,
        element=ask.element,
        about=about,
        question=ask.chinese if _HAN.search(about) else ask.english,
        usefulness=stakes * ask.worth,
        rests_on=tuple(
            sorted({source["record_id"], source.get("worded_from", ""), *source.get("interaction_ids", ())} - {""})
        ),
    )


def _most_useful_first(gap: Gap) -> tuple[float, str]:
    return -gap.usefulness, gap.gap_id
