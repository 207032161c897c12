"""Assets as people see them: a version joined to its words and evidence."""

from collections.abc import Iterator, Sequence
from typing import Any

import orjson
import pyarrow.compute as pc

from fieldlore_schemas.topics import LIBRARY
from fieldlore_streams.corpus.structure import structure_of
from fieldlore_streams.views.history import History, Row
from fieldlore_streams.views.points import NOW, Point

LIVE = ("candidate", "active", "disputed")
OF_A_VERSION = (
    "asset_id version field kind status outdated wording_id worded_from approved endorsers links successors failed_in"
)
EVERYONE = ""  # no agent has this name
OF_A_CANDIDATE = ("record_id", "case_id", "practitioner", "visible_to", "happened_at", "recorded_at")


def versions(history: History, **which: Any) -> list[Row]:
    return list(each_version(history, **which))


def each_version(
    history: History,
    *,
    ids: Sequence[str] | None = None,
    fields: Sequence[str] = (),
    kinds: Sequence[str] = (),
    statuses: Sequence[str] = (),
    as_of: Point = NOW,
    release: Row | None = None,
    match: str = "",
) -> Iterator[Row]:
    """Making rows costs more than the query, so they are made as they are taken. `match` goes with no `ids`."""
    filters = {"fields": list(fields), "kinds": list(kinds), "statuses": list(statuses), **as_of.cutting(LIBRARY)}
    cuts = {each["field"]: each["position"] for each in release["positions"]} if release else {}
    filters |= {"cut_fields": list(cuts), "cuts": list(cuts.values())}
    if ids is not None:
        return iter(history.rows_for("assets", ids, **filters))
    found = history.table("assets", ids=[], **filters)
    if match:
        found = found.filter(pc.is_in(found["wording_id"], history.table("matching", words=match)["wording_id"]))
    return (version for batch in found.to_batches(1000) for version in batch.to_pylist())


def is_in_use(version: Row) -> bool:
    """A disputed constraint keeps blocking, if it was ever approved."""
    return bool(version["status"] == "active" or (version["approved"] and version["kind"] == "constraint"))


def in_release(history: History, release: Row | None) -> list[Row]:
    return list(filter(is_in_use, outliving(history, versions(history, statuses=LIVE, release=release), release)))


def withdrawn(history: History) -> set[str]:
    return {owner for each in history.rows("withdrawals") for owner in each["owners"]}


def outliving(history: History, found: list[Row], release: Row | None) -> list[Row]:
    """Where a release's words have been withdrawn since, the asset counts as it is now."""
    gone = withdrawn(history) if release else set()
    now = versions(history, ids=[each["asset_id"] for each in found if each["worded_from"] in gone])
    return [*(each for each in found if each["worded_from"] not in gone), *now]


def is_supported(version: Row, practitioner: str, record_id: str) -> bool:
    """An empty name asks nothing."""
    return any(
        practitioner in ("", each["practitioner"]) and record_id in ("", each["record_id"])
        for each in version["supports"]
    )


def dressed(history: History, found: Sequence[Row]) -> list[Row]:
    wordings = keyed(history, "wordings", "wording_id", {version["wording_id"] for version in found})
    candidates = keyed(history, "candidates", "candidate_id", supporting(found))
    return [_dressed(version, wordings[version["wording_id"]], candidates) for version in found]


def supporting(found: Sequence[Row]) -> set[str]:
    return {support["candidate_id"] for version in found for support in version["supports"]}


def keyed(history: History, query: str, key: str, ids: set[str]) -> dict[str, Row]:
    return {row[key]: row for row in history.rows_for(query, sorted(ids))}


def _dressed(version: Row, wording: Row, candidates: dict[str, Row]) -> Row:
    supports, audience = version["supports"], _audience(version, wording, candidates)
    is_open = not any(candidates[each["candidate_id"]]["visible_to"] for each in supports)
    return {
        **{name: version[name] for name in OF_A_VERSION.split()},
        **{name: wording[name] for name in ("statement", "when", "unless")},
        # Words that a restricted record gave first may live on in an open one. Its headings do not.
        "topic": "" if wording["readers"] and is_open and audience == [EVERYONE] else wording["topic"],
        "parts": wording["parts"],
        "structure": structure_of(
            version["kind"], *(wording[name] for name in ("statement", "when", "unless", "parts"))
        ),
        "conditions": orjson.loads(wording["conditions"]),
        "audience": audience,
        "practitioners": sorted({support["practitioner"] for support in supports}),
        "evidence": [
            {**span, **{name: candidate[name] for name in OF_A_CANDIDATE}}
            for candidate in (candidates[support["candidate_id"]] for support in supports)
            for span in candidate["evidence"]
        ],
    }


def _audience(version: Row, wording: Row, candidates: dict[str, Row]) -> list[str]:
    """Whoever may see both one of its records and its words, which a merge or a revision takes from elsewhere."""
    supports = version["supports"]
    own = [each for each in supports if each["said_as"] == version["asset_id"]]
    circles = [
        {name for each in some for name in candidates[each["candidate_id"]]["visible_to"] or [EVERYONE]}
        for some in (supports, own)
        if some
    ]
    if not own or version["reviser"]:
        circles.append(set(wording["readers"] or [EVERYONE]))
    closed = [circle for circle in circles if EVERYONE not in circle]
    return sorted(set.intersection(*closed)) if closed else [EVERYONE]


def may_see(asset: Row, agent: str | None) -> bool:
    return not {EVERYONE, agent}.isdisjoint(asset["audience"])


def still_open(history: History, agent: str | None, released: list[Row]) -> list[Row]:
    """A release keeps an asset's words and evidence, but not the right to see them, nor words that are withdrawn."""
    now = {
        each["asset_id"]: each for each in dressed(history, versions(history, ids=[e["asset_id"] for e in released]))
    }
    gone = withdrawn(history)
    kept = (each | now[each["asset_id"]] if each["worded_from"] in gone else each for each in released)
    return [
        _narrowed(each, now[each["asset_id"]], agent)
        for each in kept
        if is_in_use(each) and may_see(now[each["asset_id"]], agent)
    ]


def _narrowed(released: Row, now: Row, agent: str | None) -> Row:
    if (seen := as_seen_by(now, agent)) is now:
        return released
    return released | {name: seen[name] for name in ("evidence", "practitioners", "topic")}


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
