"""Events as rows of history. Free text goes only to the tables that serve it, never to `envelopes`."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from hashlib import sha256

import numpy as np
import orjson
import pyarrow as pa

from fieldlore_infra.batches import Batch
from fieldlore_schemas.codec import Decoded, One, Run
from fieldlore_schemas.columns import Columns, as_dicts
from fieldlore_schemas.envelope import Event
from fieldlore_schemas.events.confidence import ConfidenceStepped, ScoreGiven
from fieldlore_schemas.fold import Output
from fieldlore_streams.confidence.steps import steps_of
from fieldlore_streams.views.history import STRETCH, History, Row
from fieldlore_streams.views.projections import projected

ENVELOPE = tuple(Event.model_fields)
GRADED = ["interaction_id", "id", "agent", "pass_rate", "contradiction_penalty", "baseline_ratio", "recorded_at"]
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

    def project(self, outputs: Iterable[Output], partition: int) -> None:
        """Keep what queries need of each event."""
        for output in outputs:
            if not isinstance(output, Columns):
                for table, row in projected(output):
                    self.plain[table].append(row)
            elif output.type is ConfidenceStepped:
                self.columns["steps"].append(placed(steps_of(output), partition))
            elif (named := output.rows["interaction_id"]).null_count < len(named):
                self.columns["graded"].append(output.rows.select(GRADED).filter(named.is_valid()))

    def write_to(self, history: History) -> None:
        for table, plain in self.plain.items():
            history.insert(table, plain)
        for table, columns in self.tables():
            history.insert_columns(table, columns)

    def tables(self) -> Iterator[tuple[str, pa.Table]]:
        """What is held as columns, and what follows from the steps."""
        for table, batches in self.columns.items():
            yield table, (columns := pa.Table.from_batches(batches))
            if table == "steps" and len(columns):
                yield "stretch_ends", (ends := _latest(columns, ["stretch", "agent", "field"]))
                yield "standings", _latest(ends, ["agent", "field"])


def placed(steps: pa.RecordBatch, partition: int) -> pa.RecordBatch:
    steps = steps.append_column("partition", pa.array(np.full(len(steps), partition, np.uint32)))
    return steps.append_column("stretch", pa.array(steps["offset"].to_numpy() // STRETCH))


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


def _latest(steps: pa.Table, by: list[str]) -> pa.Table:
    """The last step of each group. Redelivery can put older steps after newer ones."""
    order = np.argsort(steps["offset"].to_numpy(), kind="stable")
    keys = steps.select(by).append_column("rank", pa.array(np.argsort(order)))
    return steps.take(order[keys.group_by(by).aggregate([("rank", "max")])["rank_max"].to_numpy()])
