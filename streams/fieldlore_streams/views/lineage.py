"""The chain from an answer to its assets, their reviews and extractions, and the records behind them."""

import json
from collections import defaultdict
from collections.abc import Iterator

from fieldlore_schemas.topics import SCORES
from fieldlore_streams.views import assets, records
from fieldlore_streams.views.history import History, Row
from fieldlore_streams.views.points import Point
from fieldlore_streams.views.standings import standing


def lineage(history: History, subject: str) -> list[Row]:
    for answer in history.rows("interaction", id=subject):
        cited = (
            link for each in answer["citations"] for link in _asset(history, each["asset_id"], each["version"], subject)
        )
        return [
            {"type": "answer", "parent": None, "interaction_id": subject}
            | answer
            | {"writing": json.loads(answer["writing"])},
            *_gate(history, answer),
            *cited,
        ]
    latest = assets.versions(history, ids=[subject])
    return list(_asset(history, subject, latest[0]["version"], None)) if latest else []


def reliance(history: History, subject: str) -> list[Row]:
    """The other way: from a record or an asset to every answer, check and run that relied on it."""
    if not (found := records.latest(history, [subject])):
        return list(_relied_on(history, {subject: None}, None))
    resting = {row["asset_id"]: row["versions"] for row in history.rows("resting_versions", record_id=subject)}
    return [{"type": "record", "id": subject, "parent": None} | found[0], *_relied_on(history, resting, subject)]


def _relied_on(history: History, versions: dict[str, list[int] | None], parent: str | None) -> Iterator[Row]:
    answers = defaultdict(list)
    for answer in history.rows_for("reliance", list(versions)):
        if (wanted := versions[answer["asset_id"]]) is None or answer["version"] in wanted:
            answers[answer["asset_id"]].append(
                {"type": "answer", "parent": answer["asset_id"], "interaction_id": answer["id"]} | answer
            )
    for asset in assets.dressed(history, assets.versions(history, ids=list(versions))):
        yield {"type": "asset", "id": asset["asset_id"], "parent": parent} | asset
        yield from answers[asset["asset_id"]]


def _gate(history: History, answer: Row) -> Iterator[Row]:
    """The agent's standing when it answered, if it had one."""
    whose = {"agent": answer["agent"] or "fieldlore", "field": answer["scored_in"]}
    for step in history.rows("standings_as_of", **whose, **Point(answer["recorded_at"]).cutting(SCORES)):
        yield standing(step) | {"type": "gate", "id": f"gate-{answer['id']}", "parent": answer["id"]}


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
