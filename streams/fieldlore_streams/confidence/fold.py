"""The confidence fold: scores, assertions and field changes in; steps, alerts and contradictions out."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fieldlore_schemas.codec import One, Run
from fieldlore_schemas.columns import as_dicts
from fieldlore_schemas.envelope import Event, following
from fieldlore_schemas.events.assertions import AnswerParsed, ContradictionFound, ResultOverturned, ResultParsed
from fieldlore_schemas.events.confidence import EngagementReported, FieldDefined, ScoreGiven
from fieldlore_schemas.events.pipeline import Refused
from fieldlore_schemas.fold import Output
from fieldlore_streams.confidence import steps
from fieldlore_streams.confidence.engagement import creative_efficacy
from fieldlore_streams.confidence.fields import not_creative, unknown_field
from fieldlore_streams.confidence.formulas import (
    CONTRADICTION,
    ENGAGEMENT,
    FIELD,
    SCORE,
    SIGNAL,
    TERMS,
    Table,
    advance,
    relative,
)
from fieldlore_streams.confidence.gate import shortfalls, swing
from fieldlore_streams.confidence.memory import Clash, Memory, penalty_for
from fieldlore_streams.confidence.roster import Roster


class Confidence:
    def __init__(self, entries: Mapping[str, bytes]) -> None:
        self.roster, self.memory = Roster(entries), Memory(entries)
        saved = (FieldDefined.model_validate_json(entry) for name, entry in entries.items() if name[:6] == "field/")
        self.fields = {defined.terms.name: defined for defined in saved}
        self.redefined: set[str] = set()
        self._tabulate_fields()

    def apply(self, fact: One | Run) -> list[Output]:
        match fact:
            case Run():
                return self._score(fact)
            case One(offset, FieldDefined() as defined):
                return self._define(offset, defined)
            case One(offset, EngagementReported() | AnswerParsed() | ResultParsed() as event):
                return self._observe(offset, event)
        return []

    def take_changes(self) -> dict[str, bytes]:
        fields = {f"field/{name}": self.fields[name].model_dump_json().encode() for name in self.redefined}
        self.redefined.clear()
        return fields | self.roster.take_changes() | self.memory.take_changes()

    def _score(self, run: Run) -> list[Output]:
        known = pc.is_in(run.columns.rows["field"], self.names).to_numpy(zero_copy_only=False)
        refusals = [] if known.all() else self._refuse_all(run.keep(~known))
        run = run.keep(known)
        return [*refusals, *self._step(run.offsets, run.columns.rows, SCORE, _signals(run.columns.rows))]

    def _refuse_all(self, run: Run) -> list[Refused]:
        scores = [ScoreGiven(**row) for row in as_dicts(run.columns.rows)]
        return [
            Refused(**following(score, int(offset)), reason=unknown_field(score.field, list(self.fields)))
            for offset, score in zip(run.offsets, scores, strict=True)
        ]

    def _define(self, offset: int, defined: FieldDefined) -> list[Output]:
        """Every agent in the field is weighed again at once, so a raised floor closes gates without a new score."""
        name = defined.terms.name
        current = self.fields.get(name)
        if current and (current.version, current.id) >= (defined.version, defined.id):
            return []
        self.fields[name] = defined
        self.redefined.add(name)
        self._tabulate_fields()
        return self._step_each(offset, defined, self.roster.agents_in(name), name, FIELD)

    def _observe(self, offset: int, event: EngagementReported | AnswerParsed | ResultParsed) -> list[Output]:
        if event.field not in self.fields:
            return [Refused(**following(event, offset), reason=unknown_field(event.field, list(self.fields)))]
        if isinstance(event, AnswerParsed):
            return self._hear(offset, event)
        if isinstance(event, ResultParsed):
            return self._establish(offset, event)
        if not self.fields[event.field].terms.creative:
            return [Refused(**following(event, offset), reason=not_creative(event.field))]
        return self._step_each(offset, event, [event.agent], event.field, ENGAGEMENT, efficacy=creative_efficacy(event))

    def _hear(self, offset: int, answer: AnswerParsed) -> list[Output]:
        """Contradictions are the penalty of the answer's score or, if it has none, a step of their own."""
        clashes = list(self.memory.hear(answer))
        if answer.pass_rate is None:
            return self._penalise(offset, answer, clashes)
        signal = {"pass_rate": answer.pass_rate, "penalty": penalty_for(clashes)}
        found = [_found(offset, answer, clash) for clash in clashes]
        return [*found, *self._step_each(offset, answer, [answer.agent], answer.field, SCORE, **signal)]

    def _establish(self, offset: int, result: ResultParsed) -> list[Output]:
        clashes, overturned = self.memory.establish(result)
        lifted = [
            ResultOverturned(**following(result, offset, old.event, old.number), result=old.event, number=old.number)
            for old in overturned
        ]
        return [*lifted, *self._penalise(offset, result, clashes)]

    def _penalise(self, offset: int, fact: AnswerParsed | ResultParsed, clashes: list[Clash]) -> list[Output]:
        by_agent: dict[str, list[Clash]] = {}
        for clash in clashes:
            by_agent.setdefault(clash.agent, []).append(clash)
        penalties = [penalty_for(own) for own in by_agent.values()]
        stepped = self._step_each(offset, fact, list(by_agent), fact.field, CONTRADICTION, penalty=penalties)
        return [*(_found(offset, fact, clash) for clash in clashes), *stepped]

    def _step_each(
        self, offset: int, fact: Event, agents: list[str], field: str, kind: int, **signal: float | list[float]
    ) -> list[Output]:
        shared = {"id": fact.id, "field": field, "happened_at": fact.happened_at, "recorded_at": fact.recorded_at}
        rows = pa.RecordBatch.from_pylist([shared | {"agent": agent} for agent in agents], steps.fact_schema())
        signals = np.zeros(len(agents), SIGNAL)
        signals["at"] = rows["recorded_at"].cast(pa.int64()).to_numpy()
        for name, value in ({"pass_rate": np.nan, "efficacy": np.nan} | signal).items():
            signals[name] = value
        return self._step(np.full(len(agents), offset), rows, kind, signals)

    def _step(self, offsets: Table, facts: pa.RecordBatch, kind: int, signals: Table) -> list[Output]:
        if not len(facts):
            return []
        slots = self.roster.claim(pc.binary_join_element_wise(facts["agent"], facts["field"], "/"))
        fields = pc.index_in(facts["field"], self.names).to_numpy()
        after = advance(self.roster.standings, slots, self.terms, fields, kind, signals)
        floors = {name: self.terms[name][fields] for name in ("confidence_floor", "efficacy_floor")}
        shortfall = shortfalls(after, **floors)
        pass_rate = pa.array(signals["pass_rate"], mask=np.isnan(signals["pass_rate"]))
        swung = swing(self.roster.standings, slots, shortfall)
        taken = steps.tabulate(
            facts, kind, after, shortfall, offset=offsets, pass_rate=pass_rate, gate_changed=swung, **floors
        )
        notable = swung | (after["drift"] != 0)
        noted = as_dicts(taken.filter(notable)) if notable.any() else []
        return [*(alert for step in noted for alert in steps.alerts(step)), steps.stepped(taken)]

    def _tabulate_fields(self) -> None:
        self.names = pa.array(list(self.fields), pa.string())
        rows = [tuple(getattr(each.terms, name) for name in TERMS.names or ()) for each in self.fields.values()]
        self.terms = np.array(rows, TERMS)


def _found(offset: int, fact: AnswerParsed | ResultParsed, clash: Clash) -> ContradictionFound:
    return ContradictionFound(
        **following(fact, offset, clash.wrong.event, clash.wrong.number),
        agent=clash.agent,
        field=fact.field,
        kind=clash.kind,
        severity=clash.severity,
        verified=clash.verified,
        answer=clash.wrong.event,
        number=clash.wrong.number,
        against=clash.against.event,
        against_number=clash.against.number,
    )


def _signals(scores: pa.RecordBatch) -> Table:
    signals = np.empty(len(scores), SIGNAL)
    signals["pass_rate"] = scores["pass_rate"].to_numpy()
    signals["penalty"] = scores["contradiction_penalty"].to_numpy()
    signals["efficacy"] = relative(scores["baseline_ratio"].to_numpy(zero_copy_only=False))
    signals["at"] = scores["recorded_at"].cast(pa.int64()).to_numpy()
    signals["novel"] = scores["novel"].to_numpy(zero_copy_only=False)
    return signals
