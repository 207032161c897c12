"""Assets as people see them: a version joined to its words and evidence."""

from collections.abc import Sequence
from datetime import datetime

import orjson

from fieldlore_streams.corpus.structure import structure_of
from fieldlore_streams.views.history import END_OF_TIME, History, Row

EVERYONE = ""  # no agent has this name
OF_A_CANDIDATE = ("record_id", "case_id", "practitioner", "visible_to", "happened_at", "recorded_at")


def versions(
    history: History,
    *,
    ids: Sequence[str] | None = None,
    fields: Sequence[str] = (),
    kinds: Sequence[str] = (),
    statuses: Sequence[str] = (),
    as_of: datetime | None = None,
) -> list[Row]:
    filters = {"fields": list(fields), "kinds": list(kinds), "statuses": list(statuses), "as_of": as_of or END_OF_TIME}
    if ids is None:
        return history.rows("assets", ids=[], **filters)
    return history.rows_for("assets", ids, **filters)


def dressed(history: History, found: Sequence[Row]) -> list[Row]:
    wordings = keyed(history, "wordings", "wording_id", {version["wording_id"] for version in found})
    candidates = keyed(history, "candidates", "candidate_id", supporting(found))
    return [_dressed(version, wordings[version["wording_id"]], candidates) for version in found]


def supporting(found: Sequence[Row]) -> set[str]:
    return {support["candidate_id"] for version in found for support in version["supports"]}


def keyed(history: History, query: str, key: str, ids: set[str]) -> dict[str, Row]:
    return {row[key]: row for row in history.rows_for(query, sorted(ids))}


def _dressed(version: Row, wording: Row, candidates: dict[str, Row]) -> Row:
    supports = version["supports"]
    return {
        **{name: version[name] for name in ("asset_id", "version", "field", "kind", "status", "outdated")},
        **{name: wording[name] for name in ("statement", "topic", "when", "unless")},
        "parts": wording["parts"],
        "structure": structure_of(
            version["kind"], *(wording[name] for name in ("statement", "when", "unless", "parts"))
        ),
        "conditions": orjson.loads(wording["conditions"]),
        "practitioners": sorted({support["practitioner"] for support in supports}),
        "evidence": [
            {**span, **{name: candidate[name] for name in OF_A_CANDIDATE}}
            for candidate in (candidates[support["candidate_id"]] for support in supports)
            for span in candidate["evidence"]
        ],
    }


def audience_of(asset: Row) -> list[str]:
    """Who may be told of an asset: whoever may see one of its records."""
    return sorted({name for span in asset["evidence"] for name in span["visible_to"] or [EVERYONE]})


def as_seen_by(asset: Row, agent: str | None) -> Row:
    """Without what comes from records that the agent may not see. The topic may, so it goes too."""
    evidence = [span for span in asset["evidence"] if not span["visible_to"] or agent in span["visible_to"]]
    if len(evidence) == len(asset["evidence"]):
        return asset
    return asset | {
        "evidence": evidence,
        "practitioners": sorted({span["practitioner"] for span in evidence}),
        "topic": "",
    }
