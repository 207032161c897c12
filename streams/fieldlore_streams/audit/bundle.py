"""The log, history and a report as one zip file, and the same checks on it with no server."""

import asyncio
import io
import json
import re
from collections import Counter
from collections.abc import AsyncIterator, Iterator, Mapping
from importlib.resources import files
from itertools import batched
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import fastavro
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from fastavro.write import Writer
from jinja2 import Environment

from fieldlore_infra.batches import Batch
from fieldlore_infra.clickhouse import embedded
from fieldlore_infra.keyring import Keyring
from fieldlore_infra.log import Log
from fieldlore_schemas.codec import Codec, Decoded
from fieldlore_schemas.schema import Version
from fieldlore_schemas.topics import Place
from fieldlore_streams.audit.chain import Checkpoint, checkpoint_of
from fieldlore_streams.audit.replay import replay
from fieldlore_streams.audit.snapshot import Snapshot
from fieldlore_streams.audit.verify import TOPICS, verify
from fieldlore_streams.views import records
from fieldlore_streams.views.history import History, Row
from fieldlore_streams.views.standings import standing

MESSAGE = {
    "type": "record",
    "name": "fieldlore.Message",
    "fields": [{"name": "offset", "type": "long"}, {"name": "message", "type": "bytes"}],
}
BINARY = ("vector", "plain_vector", "message")
NOT_EXPORTED = ("migrations", "positions")
AT_ONCE = 5000


async def export(log: Log, snapshot: Snapshot, path: Path) -> None:
    checkpoint = await asyncio.to_thread(checkpoint_of, snapshot.history, snapshot.read)
    with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as bundle:
        bundle.writestr("report.md", await asyncio.to_thread(_report, snapshot.history, checkpoint))
        bundle.writestr("checkpoint.json", checkpoint.model_dump_json(indent=1))
        bundle.writestr("keys.json", json.dumps({name: key.hex() for name, key in log.keys.usable().items()}))
        for header, version in log.codec.versions.items():
            bundle.writestr(f"schemas/{int.from_bytes(header):04}.{version.name}.avsc", json.dumps(version.schema))
        for place, end in snapshot.read.items():
            with bundle.open(_events(place), "w", force_zip64=True) as file:
                writer = Writer(file, MESSAGE, sync_interval=1 << 20)
                async for batch in log.read(place, 0, end):
                    await asyncio.to_thread(_write_batch, writer, batch)
                writer.flush()
        await asyncio.to_thread(_write_tables, bundle, snapshot.history)


def _events(place: Place) -> str:
    return f"events/{place[0].name}.{place[1]}.avro"


def _write_batch(writer: Writer, batch: Batch) -> None:
    for offset, message in zip(batch.offsets.tolist(), batch.messages, strict=True):
        writer.write({"offset": offset, "message": message})


def _write_tables(bundle: ZipFile, history: History) -> None:
    for table in set(history.tables()).difference(NOT_EXPORTED):
        schema = history.client.query_arrow(f"SELECT * FROM {table} LIMIT 0", use_strings=True).schema
        schema = pa.schema([each.with_type(pa.binary()) if each.name in BINARY else each for each in schema])
        with (
            bundle.open(f"tables/{table}.parquet", "w", force_zip64=True) as file,
            pq.ParquetWriter(file, schema, compression="zstd") as writer,
            history.client.query_arrow_stream(f"SELECT * FROM {table} FINAL", use_strings=True) as stream,
        ):
            for rows in stream:
                writer.write(rows.cast(schema))


def _report(history: History, checkpoint: Checkpoint) -> str:
    def picked(rows: list[Row], names: str) -> list[Row]:
        return [{name: row[name] for name in names.split()} for row in rows]

    fates = Counter((each["field"], each["status"]) for each in records.latest(history))
    withdrawals = [each | {"records": len(each["records"])} for each in history.rows("withdrawals")]
    standings = [standing(step) for step in history.rows("standings", agent="", field="")]
    sections = {
        "Records": [{"field": field, "status": status, "records": n} for (field, status), n in sorted(fates.items())],
        "Assets": history.rows("report_assets"),
        "Reviews": history.rows("report_reviews"),
        "Answers": history.rows("report_answers"),
        "Agents": picked(standings, "agent field count confidence gate reason"),
        "Tokens": picked(history.rows("tokens"), "name roles scope issued_by issued_at revoked"),
        "Withdrawals": picked(withdrawals, "recorded_at actor records"),
        "The log": [head.model_dump() for head in checkpoint.heads],
    }
    jinja = Environment(trim_blocks=True)
    jinja.filters["cell"] = _cell
    template = jinja.from_string(files(__package__).joinpath("report.md").read_text("utf-8"))
    return template.render(checkpoint=checkpoint, sections=sections)


def _cell(value: object) -> str:
    shown = f"{value:.3f}" if isinstance(value, float) else ", ".join(value) if isinstance(value, list) else str(value)
    return re.sub(r"([\\`*_\[\]<>|&!])", r"\\\1", " ".join(shown.split()))


class Bundle:
    def __init__(self, archive: ZipFile) -> None:
        self.archive = archive
        self.checkpoint = Checkpoint.model_validate_json(archive.read("checkpoint.json"))
        named = (re.fullmatch(r"schemas/(\d+)\.(\w+)\.avsc", name) for name in sorted(archive.namelist()))
        self.codec = Codec([Version(int(n[1]), n[2], json.loads(archive.read(n[0]))) for n in named if n])
        self.codec.keys = keys = Keyring()
        keys.learn({name: bytes.fromhex(key) for name, key in json.loads(archive.read("keys.json")).items()})

    async def check(self, checkpoints: Mapping[str, Checkpoint], scratch: Path) -> list[Row]:
        history = History(lambda database: embedded(scratch / "clickhouse", database), "bundle")
        try:
            for table in set(history.tables()).difference(NOT_EXPORTED):
                for rows in pq.ParquetFile(self.archive.open(f"tables/{table}.parquet")).iter_batches():
                    history.insert_columns(table, pa.Table.from_batches([rows]))
            snapshot = Snapshot(history, {(TOPICS[h.topic], h.partition): h.position for h in self.checkpoint.heads})
            found = await verify(self, snapshot, {"the bundle's checkpoint": self.checkpoint, **checkpoints})
            return [*map(vars, found), *await replay(self, snapshot, scratch)]
        finally:
            history.close()

    async def extent(self, place: Place) -> tuple[int, int]:
        return 0, 2**62 if _events(place) in self.archive.namelist() else 0

    async def read(self, place: Place, start: int, end: int) -> AsyncIterator[Batch]:
        if start >= end or _events(place) not in self.archive.namelist():
            return
        with io.BufferedReader(self.archive.open(_events(place))) as file:  # type: ignore[type-var]
            for some in batched(fastavro.reader(file), AT_ONCE, strict=False):
                rows: tuple[Row, ...] = some  # type: ignore[assignment]
                yield Batch(*place, np.array([row["offset"] for row in rows]), [row["message"] for row in rows])

    def decode(self, batch: Batch) -> Iterator[Decoded]:
        return self.codec.decode(batch.topic, batch.offsets, batch.messages)
