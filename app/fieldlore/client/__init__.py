"""The Python client. Results are plain dictionaries, with the keys that the command line prints."""

from collections.abc import Sequence
from typing import Self

from fieldlore.client.agents import Agents
from fieldlore.client.audit import Audit
from fieldlore.client.calls import Names, listed, part
from fieldlore.client.learning import Learning
from fieldlore.client.libraries import Libraries
from fieldlore.client.records import Records
from fieldlore.client.trust import Trust
from fieldlore.connection import Connection, Json


class Client(Records, Libraries, Agents, Trust, Audit, Learning):
    """With no arguments it uses `FIELDLORE_URL` and `FIELDLORE_TOKEN`, or else the system running in this home."""

    def __init__(self, url: str | None = None, token: str | None = None) -> None:
        self.connection = Connection(url, token)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.connection.http.clear()

    def status(self) -> Json:
        return self._one("GET", "/status")

    def console_link(self) -> str:
        """It opens the console once, within ten minutes, with this token's rights."""
        return f"{self.connection.url}/#login={self._one('POST', '/logins', {'user': self.connection.user})['code']}"

    def caller(self) -> Json:
        return self._one("GET", "/caller")

    def tokens(self) -> list[Json]:
        return self._many("GET", "/tokens")

    def issue_token(self, name: str, roles: str | Sequence[str], *, fields: Names = None) -> Json:
        return self._one("POST", "/tokens", {"name": name, "roles": listed(roles), "fields": listed(fields)})

    def revoke_token(self, token_id: str) -> Json:
        return self._one("DELETE", f"/tokens/{part(token_id)}")
