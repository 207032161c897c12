"""The keys that words are sealed under, as the compacted topic holds them.

An entry named `OWNER/NAME` is a key. Names are random, so two processes that make a key for one owner lose nothing.
An entry named `OWNER/` says that the owner is withdrawn and gets no key again.
"""

import secrets
from collections.abc import Iterable, Mapping

Entries = Mapping[str, bytes | None]
GONE = b"gone"


class Keyring:
    def __init__(self) -> None:
        self.held: dict[str, dict[str, bytes]] = {}

    def learn(self, entries: Entries) -> None:
        for entry, secret in entries.items():
            owner, _, name = entry.rpartition("/")
            kept = {other: known for other, known in self.held.get(owner, {}).items() if other != name}
            self.held[owner] = kept | ({name: secret} if secret else {})

    def name_for(self, owner: str) -> str | None:
        return next((f"{owner}/{name}" for name in self._usable(owner)), None)

    def secret(self, name: str) -> bytes | None:
        owner, _, own = name.rpartition("/")
        return self._usable(owner).get(own)

    def is_gone(self, owner: str) -> bool:
        return "" in self.held.get(owner, ())

    def making(self, owners: Iterable[str]) -> Entries:
        """A new key for each that has never had one."""
        new = (owner for owner in set(owners) if not self.held.get(owner))
        return {f"{owner}/{secrets.token_hex(4)}": secrets.token_bytes(32) for owner in new}

    def destroying(self, owners: Iterable[str]) -> Entries:
        entries: dict[str, bytes | None] = {}
        for owner in owners:
            entries |= {} if self.is_gone(owner) else {f"{owner}/": GONE}
            entries |= {f"{owner}/{name}": None for name in self.held.get(owner, ()) if name}
        return entries

    def usable(self) -> dict[str, bytes]:
        return {f"{owner}/{name}": key for owner in list(self.held) for name, key in self._usable(owner).items()}

    def _usable(self, owner: str) -> dict[str, bytes]:
        return {} if self.is_gone(owner) else self.held.get(owner, {})
