"""One generation of views: history, the vector index, and how far both have read."""

from functools import partial

import numpy as np
import orjson
import pyarrow as pa

from fieldlore_infra import clickhouse
from fieldlore_infra.home import Home
from fieldlore_infra.settings import Settings
from fieldlore_infra.vectors import Point, open_vectors
from fieldlore_schemas.events.confidence import FieldTerms
from fieldlore_schemas.topics import PERMANENT, SOURCE_OF, Place, Positions
from fieldlore_streams.views import assets
from fieldlore_streams.views.history import History, Row
from fieldlore_streams.views.rows import Rows
from fieldlore_workers.embed import DIMENSIONS

SEARCHED = ("candidate", "active", "disputed")


class Store:
    def __init__(self, home: Home, settings: Settings, name: str) -> None:
        self.name = name
        self.history = History(partial(clickhouse.connect, home, settings), f"{settings.topic_prefix}_{name}")
        self.vectors = open_vectors(home, settings, name, DIMENSIONS)
        marks = self.history.rows("positions")
        self.read, self.folded = _positions(marks, "read"), _positions(marks, "folded")
        self._load_fields()

    def applied(self, place: Place) -> int:
        """How far the partition's messages, and all that follows from them, can be seen."""
        return (self.folded if place[0] in SOURCE_OF.values() else self.read).get(place, 0)

    def write(self, rows: Rows, read: Positions, folded: Positions) -> None:
        """A record shows as done only once it is indexed, and positions go last, so a crash only repeats work."""
        fates = rows.plain.pop("fates", None)
        for table, plain in rows.plain.items():
            self.history.insert(table, plain)
        for table, batches in rows.columns.items():
            self.history.insert_columns(table, pa.Table.from_batches(batches))
        if steps := rows.columns.get("steps"):
            self.history.insert_columns("standings", _latest(pa.Table.from_batches(steps)))
        if changed := rows.plain.get("asset_versions"):
            self._index(sorted({row["asset_id"] for row in changed}))
        if fates:
            self.history.insert("fates", fates)
        if "fields" in rows.plain:
            self._load_fields()
        self._advance(read, folded)

    def _index(self, ids: list[str]) -> None:
        """From the latest versions in history, so that a redelivered older one changes nothing."""
        found = assets.versions(self.history, ids=ids, statuses=SEARCHED)
        vectors = assets.keyed(self.history, "vectors", "wording_id", {version["wording_id"] for version in found})
        points = [
            _point(asset, vectors[version["wording_id"]]["vector"])
            for version, asset in zip(found, assets.dressed(self.history, found), strict=True)
        ]
        self.vectors.upsert(points)
        self.vectors.delete(sorted(set(ids) - {point.id for point in points}))
        self.vectors.flush()

    def _advance(self, read: Positions, folded: Positions) -> None:
        marks = [
            {"stage": stage, "topic": topic.name, "partition": partition, "position": position}
            for stage, positions in (("read", read), ("folded", folded))
            for (topic, partition), position in positions.items()
        ]
        if marks:
            self.history.insert("positions", marks)
        self.read = self.read | read
        self.folded = self.folded | {place: max(at, self.folded.get(place, 0)) for place, at in folded.items()}

    def _load_fields(self) -> None:
        rows = self.history.rows("fields")
        self.field_versions: dict[str, int] = {row["name"]: row["version"] for row in rows}
        self.fields = {row["name"]: FieldTerms.model_validate_json(row["terms"]) for row in rows}

    def drop(self) -> None:
        self.vectors.drop()
        self.history.drop()


def _positions(marks: list[Row], stage: str) -> Positions:
    topics = {topic.name: topic for topic in PERMANENT}
    return {(topics[mark["topic"]], mark["partition"]): mark["position"] for mark in marks if mark["stage"] == stage}


def _point(asset: Row, hexadecimal: str) -> Point:
    payload = orjson.loads(orjson.dumps(asset | {"audience": assets.audience_of(asset)}))
    return Point(asset["asset_id"], np.frombuffer(bytes.fromhex(hexadecimal), "<f4"), payload)


def _latest(steps: pa.Table) -> pa.Table:
    """The last step of each agent and field. Redelivery can put older steps after newer ones."""
    order = np.argsort(steps["offset"].to_numpy(), kind="stable")
    keys = steps.select(["agent", "field"]).append_column("rank", pa.array(np.argsort(order)))
    return steps.take(order[keys.group_by(["agent", "field"]).aggregate([("rank", "max")])["rank_max"].to_numpy()])
