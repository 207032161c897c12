"""The assets in Qdrant: once to be asked about, once by their bare statements to be compared, and once a release."""

import threading
from collections.abc import Callable, Sequence

import numpy as np
import orjson

from fieldlore_infra.vectors import Point, VectorStore
from fieldlore_schemas.comparison import NEAR, Neighbour, Neighbourhood, Worded
from fieldlore_streams.views import assets
from fieldlore_streams.views.history import History, Row
from fieldlore_workers.search import text_of

NEIGHBOURS = 8
AT_ONCE = 2000


class Index:
    def __init__(self, history: History, open_store: Callable[[str], VectorStore]) -> None:
        self.history, self.open_store = history, open_store
        self.asked, self.compared = open_store(""), open_store("-statements")
        self.released: dict[str, VectorStore] = {}
        self.releasing = threading.Lock()

    def refresh(self, ids: list[str]) -> None:
        """From the latest versions in history, so that a redelivered older one changes nothing."""
        latest = assets.versions(self.history, ids=ids, statuses=assets.LIVE)
        found = self._embedded(latest)
        self._replace(self.asked, ids, [_to_ask(asset, vectors) for asset, vectors in found])
        standing = ((asset, vectors) for asset, vectors in found if asset["approved"] or not asset["outdated"])
        self._replace(self.compared, ids, [_to_compare(asset, vectors) for asset, vectors in standing])

    def of_release(self, release: Row | None) -> VectorStore:
        """Filled when it is first asked for, or if that was cut short. With no release, the libraries as they are."""
        if not release:
            return self.asked
        with self.releasing:
            if release["id"] not in self.released:
                store, versions = self.open_store(f"-{release['id']}"), assets.in_release(self.history, release)
                for start in range(0, len(versions), AT_ONCE) if store.count() != len(versions) else ():
                    self._replace(
                        store, [], [_to_ask(*each) for each in self._embedded(versions[start : start + AT_ONCE])]
                    )
                self.released[release["id"]] = store
            return self.released[release["id"]]

    def due(self, limit: int) -> list[Neighbourhood]:
        due_at = {row["asset_id"]: row["due_at"] for row in self.history.rows("comparisons_due", limit=limit)}
        found = self._embedded(assets.versions(self.history, ids=list(due_at)))
        found.sort(key=lambda each: due_at[each[0]["asset_id"]])
        return [self._around(_to_compare(asset, vectors), due_at[asset["asset_id"]]) for asset, vectors in found]

    def drop(self) -> None:
        ids = [release["id"] for release in self.history.rows("releases")]
        for store in (
            self.asked,
            self.compared,
            *(self.released.get(each) or self.open_store(f"-{each}") for each in ids),
        ):
            store.drop()

    def _around(self, point: Point, due_at: int) -> Neighbourhood:
        own = point.payload
        hits = self.compared.search(point.vector, where={"field": [own["field"]]}, limit=NEIGHBOURS + 1)
        neighbours = [
            Neighbour(
                **hit.payload["worded"],
                cosine=hit.score,
                same_record=hit.payload["accounts"] == own["accounts"],
                same_people=hit.payload["people"] == own["people"],
                same_audience=hit.payload["readers"] == own["readers"],
            )
            for hit in hits
            if hit.id != point.id and hit.score >= NEAR
        ]
        return Neighbourhood(**own["worded"], field=own["field"], due_at=due_at, neighbours=neighbours)

    def _embedded(self, versions: Sequence[Row]) -> list[tuple[Row, Row]]:
        """Withdrawn words have no vector."""
        vectors = assets.keyed(self.history, "vectors", "wording_id", {version["wording_id"] for version in versions})
        worded = [version for version in versions if vectors[version["wording_id"]]["vector"]]
        return [(asset, vectors[asset["wording_id"]]) for asset in assets.dressed(self.history, worded)]

    def _replace(self, store: VectorStore, ids: list[str], points: list[Point]) -> None:
        store.upsert(points)
        store.delete(sorted(set(ids) - {point.id for point in points}))
        store.flush()


def _to_ask(asset: Row, vectors: Row) -> Point:
    marks = {"use": "in_use" if assets.is_in_use(asset) else "waiting"}
    return Point(
        asset["asset_id"],
        _floats(vectors["vector"]),
        orjson.loads(orjson.dumps(asset | marks)),
        text_of(asset),
    )


def _to_compare(asset: Row, vectors: Row) -> Point:
    payload = {
        "field": asset["field"],
        "worded": {name: asset[name] for name in Worded.model_fields},
        "accounts": sorted({span["case_id"] for span in asset["evidence"]})[:20],
        "people": asset["practitioners"][:20],
        "readers": asset["audience"],
    }
    return Point(asset["asset_id"], _floats(vectors["plain_vector"]), payload)


def _floats(hexadecimal: str) -> np.ndarray:
    return np.frombuffer(bytes.fromhex(hexadecimal), "<f4")
