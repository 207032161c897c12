"""The chain from an answer to its assets, their reviews and extractions, and the records behind them."""

import json
from collections.abc import Iterator

from fieldlore_streams.views import assets, records
from fieldlore_streams.views.history import History, Row


def lineage(history: History, subject: str) -> list[Row]:
    for answer in history.rows("interaction", id=subject):
        cited = (
            link for each in answer["citations"] for link in _asset(history, each["asset_id"], each["version"], subject)
        )
        return [
            {"type": "answer", "parent": None, "interaction_id": subject}
            | answer
            | {"writing": json.loads(answer["writing"])},
            *cited,
        ]
    latest = assets.versions(history, ids=[subject])
    return list(_asset(history, subject, latest[0]["version"], None)) if latest else []


def _asset(history: History, asset_id: str, version: int, parent: str | None) -> Iterator[Row]:
    """The asset as it was at that version, with only what had happened to it by then."""
    past = [each for each in history.rows_for("asset_versions", [asset_id]) if each["version"] <= version]
    yield {"type": "asset", "id": asset_id, "parent": parent} | assets.dressed(history, past[-1:])[0]
    reviews = assets.keyed(history, "reviews", "id", {each["cause"] for each in past})
    for review in (reviews[each["cause"]] for each in past if each["cause"] in reviews):
        yield {"type": "review", "parent": asset_id} | review
    candidates = history.rows_for("candidates", sorted(assets.supporting(past[-1:])))
    sources = {
        each["record_id"]: each for each in records.latest(history, sorted({c["record_id"] for c in candidates}))
    }
    for candidate in candidates:
        yield {"type": "extraction", "id": candidate["candidate_id"], "parent": asset_id} | candidate
        source = sources.get(candidate["record_id"], {})
        yield {"type": "record", "id": candidate["record_id"], "parent": candidate["candidate_id"]} | source
