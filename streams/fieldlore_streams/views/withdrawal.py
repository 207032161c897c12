"""What would go with a withdrawal."""

from collections.abc import Callable, Mapping, Sequence

from fieldlore_schemas.events.library import Asset
from fieldlore_streams.corpus.assets import after_withdrawal
from fieldlore_streams.learning.registry import Registry
from fieldlore_streams.views import assets, records
from fieldlore_streams.views.history import History, Row

SHOWN = ("record_id", "path", "field", "practitioner", "blob")


class Unknown(Exception):
    """Something named is not there."""


def plan(
    history: History,
    registry: Registry,
    letters: Mapping[str, object],
    is_owner: Callable[[str], bool],
    record_ids: Sequence[str],
    practitioner: str | None,
    interaction_ids: Sequence[str],
) -> Row:
    """`letters` gives the practitioner that each refused intake message names."""
    known = {each["record_id"]: each for each in records.latest(history)}
    if missing := {*record_ids} - known.keys() - letters.keys():
        raise Unknown(f"no record has the id {', '.join(sorted(missing))}: see `fieldlore records`")
    if missing := {each for each in interaction_ids if each in known or not is_owner(each)}:
        raise Unknown(f"no answer, run, pair or submitted text has the id {', '.join(sorted(missing))}")
    why = dict.fromkeys(known.keys() & record_ids, "it was named")
    others = {*interaction_ids, *(letters.keys() & record_ids)}
    if practitioner:
        spoken = {each["record_id"] for each in history.rows("records_of", name=practitioner)}
        others |= (
            said := {each["id"] for each in history.rows("said_of", name=practitioner)}
            | {name for name, whose in letters.items() if whose == practitioner}
        )
        if not (spoken or said):
            raise Unknown(f"nothing is held of {practitioner}: `fieldlore records` shows how names are spelt")
        why = dict.fromkeys(spoken & known.keys(), f"it holds {practitioner}'s words") | why
    why = _with_dependants(known, why, others)
    others |= {each["id"] for each in history.rows("entries_resting_on", ids=list(why))} if why else set()
    published = {each["publication"] for each in history.rows_for("publications", list(why))}
    owners = sorted({*why, *others, *(each for each in published if each.startswith("intake-"))})
    voices = {each["record_id"]: each["practitioners"] for each in history.rows_for("voices", list(why))}
    blobs = {known[each]["blob"] for each in why}
    return {
        "owners": owners,
        "records": [
            {name: known[each][name] for name in SHOWN} | {"why": reason, "practitioners": voices.get(each, [])}
            for each, reason in why.items()
        ],
        "refused_messages": sorted(letters.keys() & others),
        "assets": _assets(history, set(why)),
        "answers": sorted({each["id"] for each in history.rows_for("answers_resting_on", owners)}),
        "adapters": [run_id for run_id in registry.runs if registry.is_flagged(run_id, set(owners))],
        "copies": [
            {name: each[name] for name in SHOWN}
            for each in known.values()
            if each["blob"] in blobs and each["record_id"] not in why and each["status"] != "withdrawn"
        ],
    }


def _with_dependants(known: dict[str, Row], why: dict[str, str], others: set[str]) -> dict[str, str]:
    """A record's earlier versions hold much the same words, and an interview or a reply quotes what it is about."""
    while True:
        last = {
            known[each]["source"]: known[each]["recorded_at"]
            for each in sorted(why, key=lambda each: known[each]["recorded_at"])
        }
        more = {}
        for record_id, record in known.items():
            if record_id in why or record["status"] == "withdrawn":
                continue
            if any(owner in why or owner in others for owner in record["rests_on"]):
                more[record_id] = "it quotes what is withdrawn"
            elif record["replaced_by"] in why or (
                record["source"] in last and record["recorded_at"] <= last[record["source"]]
            ):
                more[record_id] = "it is an earlier version"
        if not more:
            return why
        why = why | more


def _assets(history: History, record_ids: set[str]) -> list[Row]:
    now = [each for each in assets.versions(history, statuses=assets.LIVE) if _rests_on(each, record_ids)]
    return [
        {name: shown[name] for name in ("asset_id", "field", "kind", "status", "statement")}
        | {"fate": _fate(Asset(**{name: version[name] for name in Asset.model_fields}), record_ids)}
        for version, shown in zip(now, assets.dressed(history, now), strict=True)
    ]


def _rests_on(version: Row, record_ids: set[str]) -> bool:
    return not record_ids.isdisjoint([version["worded_from"], *(each["record_id"] for each in version["supports"])])


def _fate(asset: Asset, record_ids: set[str]) -> str:
    left = after_withdrawal(asset, record_ids) or asset
    if not left.supports:
        return "retires"
    return "returns to review" if asset.approved and not left.approved else "loses support"
