"""One generation of views: history, the vector index, and how far both have read."""

from collections import Counter, deque
from functools import partial

from fieldlore_infra import clickhouse
from fieldlore_infra.home import Home
from fieldlore_infra.settings import Settings
from fieldlore_infra.vectors import open_vectors
from fieldlore_schemas.events.confidence import FieldTerms
from fieldlore_schemas.topics import CALIBRATIONS, PERMANENT, SOURCE_OF, Place, Positions
from fieldlore_streams.views.adapters import Adapters
from fieldlore_streams.views.history import History, Row
from fieldlore_streams.views.index import Index
from fieldlore_streams.views.rows import Rows
from fieldlore_workers.embed import DIMENSIONS

LAST = ("comparisons", "fates")  # whoever reads these expects the index to be up with them


class Store:
    def __init__(self, home: Home, settings: Settings, name: str) -> None:
        self.name = name
        self.history = History(partial(clickhouse.connect, home, settings), f"{settings.topic_prefix}_{name}")
        self.index = Index(self.history, lambda ending: open_vectors(home, settings, name + ending, DIMENSIONS))
        self.writes = Counter[str]()  # to each table
        self._graded = deque[str]()
        marks = self.history.rows("positions")
        self.read, self.folded = _positions(marks, "read"), _positions(marks, "folded")
        self._load_fields()
        self._load_releases()
        self._load_tokens()
        self.adapters = Adapters(self.history)

    def applied(self, place: Place) -> int:
        """How far the partition's messages, and all that follows from them, can be seen."""
        return (self.folded if place[0] in SOURCE_OF.values() else self.read).get(place, 0)

    def write(self, rows: Rows, read: Positions, folded: Positions) -> None:
        """A record shows as done only once it is indexed, and positions go last, so a crash only repeats work."""
        last = {table: rows.plain.pop(table) for table in LAST if table in rows.plain}
        rows.write_to(self.history)
        if changed := rows.plain.get("asset_versions"):
            self.index.refresh(sorted({row["asset_id"] for row in changed}))
        for table, plain in last.items():
            self.history.insert(table, plain)
        for batch in rows.columns.get("graded", ()):
            self._graded += batch["interaction_id"].to_pylist()
        if "releases" in rows.plain or "pins" in rows.plain:
            self._load_releases()
        if "tokens" in rows.plain or "revocations" in rows.plain:
            self._load_tokens()
        if any(topic == CALIBRATIONS for topic, _ in read):
            self.adapters.catch_up()
        if "fields" in rows.plain:
            self._load_fields()
        self.writes.update([*last, *rows.plain, *rows.columns])
        self._advance(read, folded)

    def take_graded(self) -> list[str]:
        """The interactions that have been scored since this was last called."""
        return list(dict.fromkeys(self._graded.popleft() for _ in range(len(self._graded))))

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

    def _load_releases(self) -> None:
        self.releases = {row["name"]: row for row in self.history.rows("releases")}
        self.pins: dict[str, str] = {row["agent"]: row["release"] for row in self.history.rows("pins")}

    def _load_tokens(self) -> None:
        self.tokens = {row["digest"]: row for row in self.history.rows("tokens") if not row["revoked"]}

    def drop(self) -> None:
        self.index.drop()
        self.history.drop()


def _positions(marks: list[Row], stage: str) -> Positions:
    topics = {topic.name: topic for topic in PERMANENT}
    return {(topics[mark["topic"]], mark["partition"]): mark["position"] for mark in marks if mark["stage"] == stage}
