"""Which records are in the library, and which version each source is at."""

from collections.abc import Mapping

from pydantic import BaseModel

from fieldlore_schemas.ledger import Ledger


class Source(BaseModel):
    """Where a record came from, such as a path."""

    record_id: str | None = None
    version: int = 0
    unfinished: list[str] = []  # later versions that were read in part


class Shelved(BaseModel):
    current: bool
    withdrawn: bool = False


class Shelf:
    def __init__(self, entries: Mapping[str, bytes]) -> None:
        self.sources, self.records = Ledger(Source, entries), Ledger(Shelved, entries)

    def take_changes(self) -> dict[str, bytes]:
        return self.sources.take_changes() | self.records.take_changes()

    def holds(self, record_id: str) -> bool:
        return record_id in self.records and self.records[record_id].current

    def is_withdrawn(self, record_id: str) -> bool:
        return record_id in self.records and self.records[record_id].withdrawn

    def withdraw(self, record_id: str) -> None:
        self.records[record_id] = Shelved(current=False, withdrawn=True)

    def at(self, source: str) -> Source:
        return self.sources.get(source) or Source()

    def begin(self, source: str, record_id: str) -> None:
        if record_id not in (now := self.at(source)).unfinished:
            self.sources[source] = now.model_copy(update={"unfinished": [*now.unfinished, record_id]})

    def finish(self, record_id: str) -> None:
        self.records[record_id] = Shelved(current=True)

    def move_on(self, source: str, record_id: str) -> list[str]:
        """The source now has this record. Returns those that it no longer stands behind, its last version first.

        A copy cannot be told from a renamed file, so a version is given up even if another source had it too:
        a needless review does less harm than advice that outlives its correction.
        """
        before = self.at(source)
        moved = before.record_id != record_id
        given_up = [before.record_id] if moved and before.record_id and self.holds(before.record_id) else []
        given_up += [each for each in before.unfinished if each != record_id and not self.holds(each)]
        self.sources[source] = Source(record_id=record_id, version=before.version + moved)
        for each in given_up:
            self.records[each] = Shelved(current=False, withdrawn=self.is_withdrawn(each))
        return given_up
