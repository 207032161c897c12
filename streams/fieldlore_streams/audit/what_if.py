"""Folds the log twice, as it is and with something changed, and says how the two come out differently."""

import asyncio
import tempfile
from collections.abc import AsyncIterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from fieldlore_infra.log import Log
from fieldlore_schemas.codec import One, Run
from fieldlore_schemas.columns import Columns
from fieldlore_schemas.events.confidence import FieldDefined, FieldTerms
from fieldlore_schemas.events.library import ReviewDecided, Seen
from fieldlore_schemas.events.pipeline import Refused
from fieldlore_schemas.fold import Output
from fieldlore_schemas.topics import LIBRARY, SCORES, Place
from fieldlore_streams.audit.source import position_of
from fieldlore_streams.confidence.fold import Confidence
from fieldlore_streams.confidence.gate import gate_of
from fieldlore_streams.confidence.steps import steps_of
from fieldlore_streams.corpus.fold import Library
from fieldlore_streams.corpus.review import person
from fieldlore_streams.processors import seen
from fieldlore_streams.processors.folding import first_sent
from fieldlore_streams.views import assets
from fieldlore_streams.views.history import History, Row

KEY = ["agent", "field"]


@dataclass
class Standings:
    """With some terms of some fields set otherwise from the start. Either way the same facts are steps."""

    terms: Mapping[str, Mapping[str, float | bool]]
    place: Place
    actual: Confidence = field(default_factory=lambda: Confidence({}))
    supposed: Confidence = field(default_factory=lambda: Confidence({}))
    found: dict[tuple[str, str], Row] = field(default_factory=dict)

    def apply(self, fact: One | Run) -> None:
        before, after = _steps(self.actual.apply(fact)), _steps(self.supposed.apply(self._altered(fact)))
        if not (before and after):
            return
        was, would = (pc.equal(steps["shortfall"], "none") for steps in (before, after))
        both = before.select([*KEY, "offset"]).append_column("row", pa.array(range(len(before)), pa.int64()))
        both = both.append_column("differs", pc.if_else(pc.not_equal(was, would), before["offset"], None))
        summary = both.group_by(KEY).aggregate([("row", "max"), ("differs", "min"), ("differs", "count")])
        lasts = (steps.take(summary["row_max"]).to_pylist() for steps in (before, after))
        for each, old, new in zip(summary.to_pylist(), *lasts, strict=True):
            if each["field"] in self.terms:
                self._note(each, old, new)

    def differences(self) -> list[Row]:
        return [
            each
            for _, each in sorted(self.found.items())
            if each["steps_with_another_gate"] or each["confidence"] != each["would_be_confidence"]
        ]

    def _note(self, summary: Row, old: Row, new: Row) -> None:
        start = {"type": "standing", "steps_with_another_gate": 0, "first_at": None}
        noted = self.found.setdefault((old["agent"], old["field"]), start | {name: old[name] for name in KEY})
        noted["steps_with_another_gate"] += summary["differs_count"]
        if summary["differs_count"] and not noted["first_at"]:
            noted["first_at"] = position_of(self.place, summary["differs_min"])
        for prefix, step in (("", old), ("would_be_", new)):
            noted |= {f"{prefix}gate": gate_of(step), f"{prefix}confidence": step["confidence"]}

    def _altered(self, fact: One | Run) -> One | Run:
        if isinstance(fact, One) and isinstance(defined := fact.event, FieldDefined):
            terms = FieldTerms(**defined.terms.model_dump() | dict(self.terms.get(defined.terms.name, {})))
            return One(fact.offset, defined.model_copy(update={"terms": terms}))
        return fact


@dataclass
class Assets:
    """Without some reviewers. The others decide as they did, on whatever version they would then have seen."""

    left_out: set[str]
    actual: Library = field(default_factory=lambda: Library({}))
    supposed: Library = field(default_factory=lambda: Library({}))

    def apply(self, fact: One | Run) -> None:
        was_refused = any(isinstance(each, Refused) for each in self.actual.apply(fact))
        if not (isinstance(fact, One) and isinstance(review := fact.event, ReviewDecided)):
            self.supposed.apply(fact)
        elif not was_refused and person(review.reviewer) not in self.left_out:
            others = [Seen(asset_id=each.asset_id, version=self._version(each.asset_id)) for each in review.others]
            rebased = review.model_copy(update={"version": self._version(review.asset_id), "others": others})
            self.supposed.apply(One(fact.offset, rebased))

    def differences(self) -> list[Row]:
        pairs = (
            (asset, self.supposed.held.assets.get(name)) for name, asset in sorted(self.actual.held.assets.items())
        )
        return [
            {"type": "asset", "asset_id": old.asset_id, "field": old.field, "status": old.status}
            | {"would_be_status": new and new.status, "other_words": bool(new and new.wording_id != old.wording_id)}
            for old, new in pairs
            if not new or (old.status, old.wording_id, old.kind) != (new.status, new.wording_id, new.kind)
        ]

    def _version(self, asset_id: str) -> int:
        asset = self.supposed.held.assets.get(asset_id)
        return asset.version if asset else 0


async def what_if(
    log: Log, history: History, scratch: Path, terms: Mapping[str, Mapping[str, float | bool]], reviewers: list[str]
) -> list[Row]:
    found: list[Row] = []
    for place, end in (await log.ends(*([SCORES] if terms else []), *([LIBRARY] if reviewers else []))).items():
        folds = Standings(terms, place) if place[0] == SCORES else Assets(set(map(person, reviewers)))
        async for facts in _facts(log, place, end, scratch):
            await asyncio.to_thread(list, map(folds.apply, facts))
        found += folds.differences()
    return await asyncio.to_thread(_with_answers, history, found)


async def _facts(log: Log, place: Place, end: int, scratch: Path) -> AsyncIterator[list[One | Run]]:
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        ids = seen.Seen(Path(folder), 0)
        async for batch in log.read(place, 0, end):
            yield await asyncio.to_thread(first_sent, ids, log.decode(batch), batch.end)
            ids.save()


def _with_answers(history: History, found: list[Row]) -> list[Row]:
    by_id = {each["asset_id"]: each for each in found if each["type"] == "asset"}
    for asset in assets.dressed(history, assets.versions(history, ids=list(by_id))):
        by_id[asset["asset_id"]] |= {"statement": asset["statement"], "answers": []}
    for answer in history.rows_for("reliance", list(by_id)):
        by_id[answer["asset_id"]]["answers"].append(answer["id"])
    return found


def _steps(outputs: list[Output]) -> pa.Table | None:
    batches = [steps_of(each) for each in outputs if isinstance(each, Columns)]
    return pa.Table.from_batches(batches) if batches else None
