"""Finds a changed, missing or reordered event, by holding the log, history and checkpoints against each other."""

import asyncio
from collections.abc import Mapping
from hashlib import sha256

import pyarrow as pa
from aiokafka.errors import CorruptRecordException

from fieldlore_infra.batches import Batch
from fieldlore_schemas.topics import PERMANENT, Place
from fieldlore_streams.audit.chain import Chain, Checkpoint
from fieldlore_streams.audit.snapshot import Snapshot
from fieldlore_streams.audit.source import Finding, Source, first_difference, position_of
from fieldlore_streams.views.history import History
from fieldlore_streams.views.rows import Rows

TOPICS = {topic.name: topic for topic in PERMANENT}
ENVELOPES = pa.schema(
    {"offset": pa.int64(), "digest": pa.binary(32)}
    | dict.fromkeys(("type", "id", "actor", "cause", "body"), pa.string())
    | dict.fromkeys(("happened_at", "recorded_at"), pa.timestamp("us", "UTC"))
)
NO_ROWS = pa.table({"offset": pa.array([], pa.int64())})


async def verify(source: Source, snapshot: Snapshot, checkpoints: Mapping[str, Checkpoint]) -> list[Finding]:
    """For each partition, the first event on which the log and history disagree, and each checkpoint that fails."""
    findings, heads = list[Finding](), {place: list[tuple[str, int, str]]() for place in snapshot.read}
    for name, checkpoint in checkpoints.items():
        for each in checkpoint.heads:
            if (place := (TOPICS.get(each.topic), each.partition)) in heads:
                heads[place].append((name, each.position, each.head))
            else:
                findings.append(
                    Finding(None, f"{name} has events in {each.topic}:{each.partition}, and this log has none")
                )
    for place, end in snapshot.read.items():
        chain = Chain(position for _, position, _ in heads[place])
        findings += filter(None, [await _compare(source, snapshot.history, place, end, chain)])
        findings += (
            Finding(position_of(place, position - 1), f"the log up to here is not the one that {name} was taken of")
            for name, position, head in heads[place]
            if chain.heads.get(position) != head
        )
    return findings


async def _compare(source: Source, history: History, place: Place, end: int, chain: Chain) -> Finding | None:
    first, last = await source.extent(place)
    found, reached = None, 0
    try:
        async for batch in source.read(place, first, min(end, last)):
            chain.extend(batch.offsets, b"".join(sha256(message).digest() for message in batch.messages))
            found = found or _gap(batch, reached) or await asyncio.to_thread(_difference, source, history, batch)
            reached = batch.end
    except CorruptRecordException:
        return found or Finding(position_of(place, reached), "the log's bytes here or soon after fail their checksum")
    return found or (Finding(position_of(place, reached), "it is missing from the log") if reached < end else None)


def _gap(batch: Batch, reached: int) -> Finding | None:
    if batch.start == reached and batch.end - batch.start == len(batch):
        return None
    missing = next(due for due, offset in enumerate(batch.offsets.tolist(), reached) if offset != due)
    return Finding(position_of(batch.place, missing), "it is missing from the log")


def _difference(source: Source, history: History, batch: Batch) -> Finding | None:
    rows = Rows()
    rows.log(batch, list(source.decode(batch)))
    expected = dict(rows.tables()) | {
        table: pa.Table.from_pylist(plain, ENVELOPES) for table, plain in rows.plain.items()
    }
    between = {"topic": batch.topic.name, "partition": batch.partition, "start": batch.start, "end": batch.end}
    found = (
        _explained(expected.get(table, NO_ROWS), history.table(f"logged_{table}", **between))
        for table in ("envelopes", "scores")
    )
    first = min(filter(None, found), default=None)
    return Finding(position_of(batch.place, first[0]), first[1]) if first else None


def _explained(expected: pa.Table, stored: pa.Table) -> tuple[int, str] | None:
    if not (difference := first_difference(expected, stored)):
        return None
    row, column = difference
    own, other = (table["offset"][row].as_py() if row < len(table) else 2**63 for table in (expected, stored))
    if own != other:
        return (own, "it is missing from history") if own < other else (other, "history has another event in its place")
    if stored["digest"][row].as_py() == expected["digest"][row].as_py():
        return own, f"its {column} has been changed in history"
    if expected["digest"][row].as_py() in stored["digest"].to_pylist():
        return own, "it has been reordered: the log and history have it in different places"
    return own, "it has been changed: the log's bytes do not have the digest that history noted"
