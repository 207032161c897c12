"""Verified contradictions as sentences that can be put before an agent."""

from fieldlore_streams.views.history import Row

BASIS = {"mathematical": "In fact", "result": "A test showed", "asset": "The approved library says"}


def corrections(contradictions: list[Row]) -> list[Row]:
    """Those that still hold, each once, however often the mistake was made."""
    latest: dict[tuple[str, ...], Row] = {}
    for each in contradictions:
        if each["holds"]:
            key = each["agent"], each["field"], each["subject_id"], each["against"]
            latest.setdefault(key, each | {"text": _text(each), "times": 0})["times"] += 1
    return list(latest.values())


def _text(found: Row) -> str:
    basis = found["kind"] if found["kind"] in BASIS else "asset" if found["asset_id"] else "result"
    return f"It was wrong to say: “{found['said']}” {BASIS[basis]}: “{found['against']}”"
