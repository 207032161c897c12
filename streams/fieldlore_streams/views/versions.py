"""What changed: from each version of an asset to the next, and from one state of the libraries to another."""

from fieldlore_streams.views import assets
from fieldlore_streams.views.history import History, Row

COMPARED = ("kind", "status", "statement", "when", "unless", "structure", "practitioners", "links", "endorsers")


def changes(before: Row, after: Row) -> Row:
    """Each key that differs, with its `old` and `new` value."""
    old, new = (
        {name: asset.get(name) for name in COMPARED} | {"records": _records(asset)} for asset in (before, after)
    )
    return {
        name: {"old": old[name], "new": new[name]}
        for name in new
        if old[name] != new[name] and (old[name] or new[name])
    }


def versions_of(history: History, asset_id: str) -> list[Row]:
    past, reviews = history.rows_for("asset_versions", [asset_id]), {}
    for review in history.rows_for("reviews", sorted({each["cause"] for each in past})):
        reviews[review["id"]] = {name: review[name] for name in ("reviewer", "reason")}
    shown = assets.dressed(history, past)
    return [
        {name: version[name] for name in ("asset_id", "version", "change", "status", "recorded_at")}
        | reviews.get(version["cause"], {"reviewer": None, "reason": ""})
        | {"diff": changes(before, after)}
        for version, before, after in zip(past, [{}, *shown], shown, strict=False)
    ]


def between(history: History, old: list[Row], new: list[Row]) -> list[Row]:
    """Of two sets of versions."""
    sides = [{each["asset_id"]: each for each in side} for side in (old, new)]
    moved = [
        each
        for each in sorted({*sides[0], *sides[1]})
        if len({side.get(each, {}).get("version") for side in sides}) > 1
    ]
    before, after = (
        {asset["asset_id"]: asset for asset in assets.dressed(history, [side[each] for each in moved if each in side])}
        for side in sides
    )
    return [row for each in moved if (row := _difference(before.get(each), after.get(each)))]


def _difference(before: Row | None, after: Row | None) -> Row | None:
    diff = changes(before, after) if before and after else {}
    if before and after and not diff:
        return None
    shown = {name: (after or before or {})[name] for name in ("asset_id", "field", "kind", "statement")}
    return shown | {"change": "changed" if diff else "added" if after else "removed", "diff": diff}


def _records(asset: Row) -> list[str]:
    return sorted({span["record_id"] for span in asset.get("evidence", ())})
