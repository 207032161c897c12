"""Records by name that remember which of them changed."""

from collections.abc import Mapping

from pydantic import BaseModel


class Ledger[Entry: BaseModel](dict[str, Entry]):
    def __init__(self, entry: type[Entry], entries: Mapping[str, bytes]) -> None:
        self.prefix = f"{entry.__name__}/"
        self.changed: set[str] = set()
        own = (name for name in entries if name.startswith(self.prefix))
        super().__init__({name.removeprefix(self.prefix): entry.model_validate_json(entries[name]) for name in own})

    def __setitem__(self, name: str, entry: Entry) -> None:
        super().__setitem__(name, entry)
        self.changed.add(name)

    def take_changes(self) -> dict[str, bytes]:
        changed, self.changed = self.changed, set()
        return {self.prefix + name: self[name].model_dump_json().encode() for name in changed}
