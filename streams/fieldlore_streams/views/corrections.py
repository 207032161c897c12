"""Verified contradictions as sentences that can be put before an agent."""

from fieldlore_streams.views import assets
from fieldlore_streams.views.history import History, Row

BASIS = {
    "mathematical": "In fact",
    "expert": "An expert said",
    "result": "A test showed",
    "asset": "The approved library says",
}


def corrections_of(history: History, agent: str, field: str) -> list[Row]:
    """Newest first. An empty name filters nothing."""
    found = history.rows("contradictions", agent=agent, field=field, event="", verified=True, limit=2**32 - 1)
    quoted = sorted({each["asset_id"] for each in found if each["asset_id"] and each["holds"]})
    now = {each["asset_id"]: each for each in assets.dressed(history, assets.versions(history, ids=quoted))}
    found = [
        each for each in found if each["asset_id"] not in now or assets.may_see(now[each["asset_id"]], each["agent"])
    ]
    replies = history.rows("escalations", id="", agent=agent, field=field, status="replied")
    replied = (told(each) for each in replies if each["answer"].strip() and each["draft"] and each["pass_rate"] < 1)
    return sorted([*corrections(found), *replied], key=lambda each: each["recorded_at"], reverse=True)


def told(reply: Row) -> Row:
    own = {"id": reply["reply_id"], "kind": "expert", "subject": reply["question"][:300], "times": 1, "asset_id": None}
    words = {"said": reply["draft"][:300], "against": reply["answer"], "recorded_at": reply["replied_at"]}
    found = (
        {name: reply[name] for name in ("agent", "field")}
        | {"rests_on": [*reply["rests_on"], reply["record_id"]]}
        | own
        | words
    )
    return found | {"asked": found["subject"], "text": _text(found)}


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
