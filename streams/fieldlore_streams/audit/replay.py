"""Folds the log from its start, and compares every row that comes of it with history."""

import asyncio
import tempfile
from collections import defaultdict
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pyarrow as pa

from fieldlore_infra.batches import Batch
from fieldlore_schemas.codec import One
from fieldlore_schemas.columns import Columns
from fieldlore_schemas.envelope import Derived, Event
from fieldlore_schemas.topics import FACTS, SCORES, Place
from fieldlore_streams.audit.snapshot import Snapshot
from fieldlore_streams.audit.source import Finding, Source, first_difference, position_of
from fieldlore_streams.processors.folding import FOLDS, first_sent, outputs_of
from fieldlore_streams.processors.seen import Seen
from fieldlore_streams.views.history import STRETCH, History, Row
from fieldlore_streams.views.projections import projected
from fieldlore_streams.views.rows import Rows
from fieldlore_streams.views.sink import contents

NOT_FOLDED = ("envelopes", "scores", "positions", "migrations")  # `verify` checks the first two
ROWS_AT_ONCE = 20_000


async def replay(source: Source, snapshot: Snapshot, scratch: Path) -> list[Row]:
    """Each view's first difference, the earliest event first."""
    with ThreadPoolExecutor(1) as comparer:
        replayed = Replayed(snapshot.history, comparer)
        for place, end in snapshot.read.items():
            if place[0] in FACTS:
                with tempfile.TemporaryDirectory(dir=scratch) as folder:
                    await _replay(source, replayed, place, end, Seen(Path(folder), 0))
        findings = await asyncio.to_thread(replayed.findings)
    if snapshot.unindexed:
        findings.append(Finding(None, f"the vector index is {abs(snapshot.unindexed)} assets off from history"))
    described = [await asyncio.to_thread(_described, snapshot.history, each) for each in findings]
    return sorted(described, key=lambda each: (not each["event"], each["event"] and each["event"]["recorded_at"]))


async def _replay(source: Source, replayed: Replayed, place: Place, end: int, seen: Seen) -> None:
    fold, rows, start = FOLDS[place[0]]({}) if place[0] in FOLDS else None, Rows(), 0

    def take(batch: Batch) -> None:
        decoded = list(source.decode(batch))
        outputs = list(outputs_of(fold, first_sent(seen, decoded, batch.end))) if fold else []
        seen.save()
        rows.project((each for each in (*contents(decoded), *outputs) if isinstance(each, Columns)), place[1])
        events = [(each.offset, each.event) for each in decoded if isinstance(each, One)]
        for offset, event in (*events, *((each.source_offset, each) for each in outputs if isinstance(each, Derived))):
            _project(rows, event, position_of(place, offset))

    async for batch in source.read(place, 0, end):
        await asyncio.to_thread(take, batch)
        if batch.end - start >= 4 * STRETCH or sum(map(len, rows.plain.values())) >= ROWS_AT_ONCE:
            await replayed.add(rows, place, start, batch.end)
            rows, start = Rows(), batch.end
    await replayed.add(rows, place, start, 2**62)


def _project(rows: Rows, event: Event, origin: str) -> None:
    for table, row in projected(event):
        rows.plain[table].append(row | {"_place": origin})


class Replayed:
    """Rows go beside their tables, where ClickHouse compares them. The steps are too many, and are compared here."""

    def __init__(self, history: History, comparer: ThreadPoolExecutor) -> None:
        self.history, self.comparer, self.tables = history, comparer, set[str]()
        self.steps: dict[Place, Finding] = {}
        self.adding: Future[None] = comparer.submit(lambda: None)

    async def add(self, rows: Rows, place: Place, start: int, end: int) -> None:
        """The fold goes on meanwhile."""
        await asyncio.wrap_future(self.adding)
        self.adding = self.comparer.submit(self._add, rows, place, start, end)

    def findings(self) -> list[Finding]:
        self.adding.result()
        columns = defaultdict(list)
        for column in self.history.rows("columns"):
            columns[column["table"]].append(column)
        filled = {row["name"] for row in self.history.rows("filled_tables")} | self.tables
        tables = (
            table
            for table in sorted(filled)
            if table not in (*NOT_FOLDED, "steps") and not table.startswith("replayed_")
        )
        return [*self.steps.values(), *(each for table in tables for each in self._differences(table, columns[table]))]

    def _add(self, rows: Rows, place: Place, start: int, end: int) -> None:
        columns = dict(rows.tables())
        steps = columns.pop("steps", pa.table({"offset": pa.array([], pa.int64())}))
        if place[0] == SCORES and place not in self.steps:
            self._compare_steps(steps, place, start, end)
        for table, plain in rows.plain.items():
            self.history.insert(self._beside(table), plain)
        for table, held in columns.items():
            self.history.insert_columns(self._beside(table), held)

    def _compare_steps(self, steps: pa.Table, place: Place, start: int, end: int) -> None:
        if not np.diff(steps["offset"].to_numpy()).all():  # one fact was a step for several agents
            steps = steps.sort_by([("offset", "ascending"), ("agent", "ascending")])
        stored = self.history.table("steps_between", partition=place[1], start=start, end=end, stretch=STRETCH)
        if difference := first_difference(steps, stored):
            row, column = difference
            offset = min(table["offset"][row].as_py() for table in (steps, stored) if row < len(table))
            problem = "the view steps and the log do not have the same steps here"
            if column and column != "offset":
                problem = f"the view steps has {column} {stored[column][row]}, and the log gives {steps[column][row]}"
            self.steps[place] = Finding(position_of(place, offset), problem)

    def _beside(self, table: str) -> str:
        if table not in self.tables:
            self.history.client.command(f"CREATE TABLE replayed_{table} AS {table}")
            self.history.client.command(f"ALTER TABLE replayed_{table} ADD COLUMN _place String")
            self.tables.add(table)
        return f"replayed_{table}"

    def _differences(self, table: str, columns: list[Row]) -> list[Finding]:
        def listed(names: list[Row]) -> str:
            return "toString(tuple({}))".format(", ".join(f"`{each['name']}`" for each in names))

        row, key, beside = (
            f"sipHash128({listed(columns)})",
            listed([c for c in columns if c["is_key"]]),
            self._beside(table),
        )
        lacking = (
            f"SELECT _place, {key} FROM {beside} FINAL WHERE {row} NOT IN (SELECT {row} FROM {table} FINAL) "
            "ORDER BY toInt64OrZero(splitByChar(':', _place)[3]) LIMIT 1"
        )
        extra = f"SELECT {key} FROM {table} FINAL WHERE {key} NOT IN (SELECT {key} FROM {beside}) LIMIT 1"
        return [
            *(
                Finding(origin or None, f"the view {table} does not have the row {name} as the log gives it")
                for origin, name in self.history.client.query(lacking).result_rows
            ),
            *(
                Finding(None, f"the view {table} has a row {name} that no event gives")
                for (name,) in self.history.client.query(extra).result_rows
            ),
        ]


def _described(history: History, finding: Finding) -> Row:
    event = None
    if finding.position:
        topic, partition, offset = finding.position.split(":")
        event = next(iter(history.rows("event_at", topic=topic, partition=int(partition), offset=int(offset))), None)
    return vars(finding) | {"event": event}
