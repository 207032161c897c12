"""Records and their fates, from the publications that history holds."""

from collections.abc import Mapping, Sequence

from fieldlore_schemas.events.records import RecordPublished
from fieldlore_streams.views.history import History, Row

UNREAD = {
    "version": 0,
    "replaces": None,
    "replaced_by": None,
    "assets": 0,
    "characters": 0,
    "extractor": "",
    "refused": 0,
}


def latest(history: History, record_ids: Sequence[str] | None = None) -> list[Row]:
    """Each record's last publication that was not a mere repeat."""
    found = history.rows("publications", ids=[]) if record_ids is None else history.rows_for("publications", record_ids)
    return list({each["record_id"]: each for each in found if each["status"] != "duplicate"}.values())


def text_of(history: History, record_id: str) -> Row | None:
    """The publication that holds the record's text. A later extraction that is unfinished does not hide it."""
    found = [each for each in history.rows_for("publications", [record_id]) if each["status"] != "duplicate"]
    return max(reversed(found), key=lambda each: (each["status"] == "done", each["characters"]), default=None)


def ended(history: History, publications: Mapping[str, str]) -> list[Row]:
    found = history.rows_for("publications", sorted(set(publications.values())))
    return [each for each in found if each["publication"] in publications and each["status"] != "queued"]


def twin_of(history: History, published: RecordPublished) -> Row | None:
    """The record that makes this publication a repeat, unless a newer version of it is done or on its way."""
    for twin in latest(history, [published.record_id]):
        if twin["status"] in ("queued", "done") and not twin["replaced_by"]:
            return None if count_queued(history, published.source, published.record_id) else twin
    return None


def without_overtaken(history: History, found: dict[str, Row]) -> dict[str, Row]:
    """Leave out the records whose source has had something else published since."""
    sources = history.rows_for("sources", sorted({each["source"] for each in found.values() if "source" in each}))
    last = {each["source"]: each["record_id"] for each in sources}
    return {name: each for name, each in found.items() if last.get(each.get("source"), name) == name}


def count_queued(history: History, source: str = "", other_than: str = "") -> int:
    return int(history.rows("queued", source=source, other_than=other_than)[0]["count"])


def queued(published: RecordPublished) -> Row:
    return published.model_dump() | UNREAD | {"status": "queued", "reason": "", "publication": published.id}


def refused(letter: Row) -> Row:
    """A message of the intake topic that never became a record, shown as one that failed."""
    unknown = {"path": "", "field": "", "practitioner": "", "consent": "unstated", "visible_to": []}
    times = dict.fromkeys(("happened_at", "recorded_at"), letter["recorded_at"])
    own = {"record_id": letter["id"], "publication": letter["id"], "status": "failed", "reason": letter["reason"]}
    return UNREAD | unknown | times | own
