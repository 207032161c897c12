"""Steps as the events that carry them."""

from collections.abc import Iterator
from typing import Any, get_args

import pyarrow as pa

from fieldlore_schemas.columns import Columns, arrow_schema
from fieldlore_schemas.envelope import derive_id
from fieldlore_schemas.events.confidence import ConfidenceStepped, Drifted, GateChanged, ScoreGiven, StepKind
from fieldlore_streams.confidence.gate import SHORTFALLS, gate_of, reason_for

KINDS: tuple[StepKind, ...] = get_args(StepKind)
STEPS_TO_AN_EVENT = 4000  # under 4 MB even with the longest names
FROM_FACTS = ("id", "agent", "field", "happened_at", "recorded_at")
FROM_STANDINGS = ("count", "confidence", "curiosity", "utility", "forecast", "passes", "fails", "drift", "scored_at")


def fact_schema() -> pa.Schema:
    """What a step takes from its fact."""
    return pa.schema([arrow_schema(ScoreGiven).field(name) for name in FROM_FACTS])


def tabulate(facts: pa.RecordBatch, kind: int, after: Any, shortfall: Any, **others: Any) -> pa.StructArray:
    """A `Step` for each fact."""
    columns = {name: facts[name] for name in FROM_FACTS} | {name: after[name] for name in FROM_STANDINGS} | others
    columns["efficacy"] = pa.array(after["efficacy"], mask=~after["measured"])
    columns["kind"] = pa.repeat(pa.scalar(KINDS[kind], pa.string()), len(facts))
    columns["shortfall"] = pa.array(SHORTFALLS, pa.string()).take(shortfall)
    fields = list(arrow_schema(ConfidenceStepped).field("steps").type.value_type)
    return pa.StructArray.from_arrays([_typed(columns[field.name], field.type) for field in fields], fields=fields)


def _typed(column: Any, kind: pa.DataType) -> pa.Array:
    return column if isinstance(column, pa.Array) else pa.array(column, kind)


def stepped(steps: pa.StructArray) -> Columns:
    bounds = [*range(0, len(steps), STEPS_TO_AN_EVENT), len(steps)]
    lasts = [{name: steps.field(name)[end - 1].as_py() for name in (*FROM_FACTS, "offset")} for end in bounds[1:]]
    envelopes = [envelope(last, "stepped") | {"continued": last is not lasts[-1]} for last in lasts]
    schema = arrow_schema(ConfidenceStepped)
    columns = {name: [each[name] for each in envelopes] for name in envelopes[0]}
    columns["steps"] = pa.ListArray.from_arrays(bounds, steps, schema.field("steps").type)
    return Columns(ConfidenceStepped, pa.RecordBatch.from_pydict(columns, schema))


def steps_of(columns: Columns) -> pa.RecordBatch:
    return pa.RecordBatch.from_struct_array(columns.rows["steps"].flatten())


def alerts(step: dict[str, Any]) -> Iterator[GateChanged | Drifted]:
    about = {name: step[name] for name in ("agent", "field", "count", "confidence")}
    if step["gate_changed"]:
        yield GateChanged(**envelope(step, "gate"), **about, gate=gate_of(step), reason=reason_for(step))
    if step["drift"]:
        direction, moved = ("up", "risen") if step["drift"] > 0 else ("down", "fallen")
        reason = f"the pass rate has {moved} by more than chance; the next answer's chance is {step['forecast']:.2f}"
        yield Drifted(**envelope(step, "drift"), **about, direction=direction, reason=reason)


def envelope(step: dict[str, Any], subject: str) -> dict[str, Any]:
    return {
        "id": derive_id("d", step["agent"], step["field"], step["offset"], subject),
        "actor": "fieldlore",
        "cause": step["id"],
        "happened_at": step["happened_at"],
        "recorded_at": step["recorded_at"],
        "source_offset": step["offset"],
    }
