"""Events as rows of history. Free text goes only to the tables that serve it, never to `envelopes`."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from hashlib import sha256

import numpy as np
import orjson
import pyarrow as pa

from fieldlore_infra.batches import Batch
from fieldlore_schemas.claims import Assertion
from fieldlore_schemas.codec import Decoded, One, Run
from fieldlore_schemas.columns import Columns, as_dicts
from fieldlore_schemas.envelope import Event, Record
from fieldlore_schemas.events.assertions import AnswerParsed, ContradictionFound, ResultOverturned, ResultParsed
from fieldlore_schemas.events.confidence import ConfidenceStepped, FieldDefined, ScoreGiven
from fieldlore_schemas.events.interactions import QuestionAnswered
from fieldlore_schemas.events.library import AssetChanged, ReviewDecided
from fieldlore_schemas.events.pipeline import DeadLetter, Refused
from fieldlore_schemas.events.records import (
    PassageExtracted,
    RecordFailed,
    RecordPublished,
    RecordRepeated,
    RecordSettled,
    Wording,
)
from fieldlore_schemas.fold import Output
from fieldlore_streams.confidence.steps import steps_of
from fieldlore_streams.views.alerts import alert_of
from fieldlore_streams.views.history import Row

ENVELOPE = tuple(Event.model_fields)
NEVER = datetime.fromtimestamp(0, UTC)
NO_ENVELOPE = {"id": "", "actor": "", "cause": None, "happened_at": NEVER, "recorded_at": NEVER}


class Rows:
    """What one write adds to each table."""

    def __init__(self) -> None:
        self.plain: dict[str, list[Row]] = defaultdict(list)
        self.columns: dict[str, list[pa.RecordBatch]] = defaultdict(list)

    def log(self, batch: Batch, decoded: list[Decoded]) -> None:
        """Keep each message's place, digest and envelope."""
        digests, start = [sha256(message).digest() for message in batch.messages], 0
        for each in decoded:
            if isinstance(each, Run) and each.columns.type is ScoreGiven:
                self.columns["scores"].append(_scores(batch, each, digests[start : start + len(each.offsets)]))
                start += len(each.offsets)
                continue
            for offset, kind, envelope, body in _opened(each):
                place = {"topic": batch.topic.name, "partition": batch.partition, "offset": offset}
                self.plain["envelopes"].append(
                    place | {"type": kind, "digest": digests[start], **envelope, "body": body}
                )
                start += 1

    def project(self, outputs: Iterable[Output]) -> None:
        """Keep what queries need of each event."""
        for output in outputs:
            if not isinstance(output, Columns):
                for table, row in _projected(output):
                    self.plain[table].append(row)
            elif output.type is ConfidenceStepped:
                self.columns["steps"].append(steps_of(output))


def _scores(batch: Batch, run: Run, digests: list[bytes]) -> pa.RecordBatch:
    rows = run.columns.rows.append_column("partition", pa.array(np.full(len(digests), batch.partition, np.uint32)))
    return rows.append_column("offset", pa.array(run.offsets)).append_column("digest", pa.array(digests, pa.binary(32)))


def _opened(decoded: Decoded) -> Iterator[tuple[int, str, Row, bytes]]:
    match decoded:
        case One(offset, event):
            body = event.unsealed()
            yield offset, type(event).__name__, {name: body.pop(name) for name in ENVELOPE}, orjson.dumps(body)
        case Run(offsets, columns):
            for at, row in zip(offsets, as_dicts(columns.rows.select(ENVELOPE)), strict=True):
                yield int(at), columns.type.__name__, row, b"{}"
        case _:
            yield decoded.offset, "Undecodable", NO_ENVELOPE, b"{}"


def _projected(event: Event) -> Iterator[tuple[str, Row]]:
    if isinstance(event, RecordRepeated) or (isinstance(event, RecordPublished) and not event.again):
        yield "sources", _pick(event, "source record_id consent visible_to recorded_at")
    match event:
        case RecordPublished():
            yield "publications", event.model_dump(exclude={"cause"}) | {"reading": event.reading.model_dump_json()}
        case PassageExtracted():
            yield from _passage(event)
        case RecordFailed():
            yield (
                "failures",
                _pick(event, "record_id reason by_language_model recorded_at")
                | {"publication": event.cause or event.id},
            )
        case RecordSettled():
            yield "fates", _pick(event, "record_id publication fate version replaces assets source_offset")
        case ReviewDecided():
            yield "reviews", _pick(event, "id asset_id version verdict reviewer reason actor recorded_at")
            if event.wording:
                yield "wordings", _wording(event.id, event.wording)
        case AssetChanged():
            change = _pick(event, "change source_offset recorded_at") | {"cause": event.cause or ""}
            yield "asset_versions", event.asset.model_dump() | change
        case QuestionAnswered():
            yield "interactions", event.model_dump(exclude={"cause", "happened_at"})
        case FieldDefined():
            yield (
                "fields",
                _pick(event, "version id") | {"name": event.terms.name, "terms": event.terms.model_dump_json()},
            )
        case AnswerParsed() | ResultParsed():
            yield from (("assertions", row) for row in _assertions(event))
        case ContradictionFound():
            names = "id agent field kind severity verified answer number against against_number recorded_at"
            yield "contradictions", _pick(event, names)
        case ResultOverturned():
            yield "overturned", _pick(event, "result number")
        case _ if alert := alert_of(event):
            yield "alerts", alert
        case Refused():
            yield "refusals", _pick(event, "source_offset reason recorded_at") | {"cause": event.cause or ""}
        case DeadLetter():
            yield "dead_letters", _pick(event, "topic partition offset reason message recorded_at")


def _passage(passage: PassageExtracted) -> Iterator[tuple[str, Row]]:
    extraction = passage.extraction
    place = {"publication": passage.cause or "", "end": passage.start + len(passage.text)}
    work = _pick(extraction, "extractor refused") | extraction.usage.model_dump()
    yield "passages", _pick(passage, "record_id start text recorded_at") | place | work
    origin = _pick(passage, "record_id visible_to recorded_at") | {
        "extraction": passage.id,
        "extractor": extraction.extractor,
    }
    for candidate in extraction.candidates:
        yield "wordings", _wording(candidate.candidate_id, candidate.wording)
        yield "candidates", _pick(candidate, "candidate_id practitioner happened_at evidence") | origin


def _wording(wording_id: str, wording: Wording) -> Row:
    return wording.model_dump() | {"wording_id": wording_id, "conditions": wording.conditions.model_dump_json()}


def _assertions(parsed: AnswerParsed | ResultParsed) -> Iterator[Row]:
    shared = {"event": parsed.id, "agent": None, "conversation": None} | _pick(
        parsed, "agent conversation field recorded_at"
    )
    said: list[tuple[Assertion, str | None, int | None]] = [(each, None, None) for each in parsed.assertions]
    if isinstance(parsed, AnswerParsed):
        said += [(each.assertion, each.asset_id, each.version) for each in parsed.references]
    for number, (assertion, asset_id, version) in enumerate(said):
        own = {
            "number": number,
            "subject_id": assertion.claim.subject_id,
            "asset_id": asset_id,
            "asset_version": version,
        }
        yield shared | own | _pick(assertion, "type subject value conditions quote disproof")


def _pick(record: Record, names: str) -> Row:
    return record.model_dump(include=set(names.split()))
