"""Looking back, checking the log, and withdrawing from it."""

from collections.abc import Mapping
from datetime import datetime
from pathlib import Path

from fieldlore.client.calls import Calls, Names, PathName, When, listed, part
from fieldlore.connection import Json
from fieldlore.folders import written_whole


class Audit(Calls):
    def trace(self, subject: str, *, forward: bool = False) -> list[Json]:
        """From an answer or an asset back to the records. From a record, or `forward`, to what relied on it."""
        return self._many("GET", f"/audit/trace/{part(subject)}", forward=forward)

    def diff(self, since: datetime | str, until: When = None) -> list[Json]:
        """Each is a time, or a position such as scores:1:4711."""
        return self._many("GET", "/audit/diff", since=since, until=until)

    def replay(self) -> Json:
        return self._one("POST", "/audit/replay")

    def what_if(
        self, terms: Mapping[str, Mapping[str, float]] | None = None, *, without_reviewers: Names = None
    ) -> list[Json]:
        """`terms` gives, by field, the terms that it is to have had."""
        return self._many(
            "POST", "/audit/what-if", {"terms": terms or {}, "without_reviewers": listed(without_reviewers)}
        )

    def checkpoint(self) -> Json:
        return self._one("GET", "/audit/checkpoint")

    def verify(self, checkpoints: Mapping[str, Json] | None = None) -> Json:
        """Also against the checkpoints that you have kept, by any names."""
        return self._one("POST", "/audit/verify", {"checkpoints": checkpoints or {}})

    def sql(self, sql: str, *, limit: int = 10_000) -> list[Json]:
        return self._many("POST", "/audit/sql", {"sql": sql, "limit": limit})

    def export_audit(self, path: PathName) -> None:
        with written_whole(Path(path)) as file, self.connection.stream("GET", "/audit/export", {}) as response:
            file.writelines(response.stream(1 << 20))

    def withdraw(
        self,
        record_ids: Names = None,
        *,
        practitioner: str | None = None,
        interaction_ids: Names = None,
        confirm: bool = False,
    ) -> Json:
        """Returns what goes. Without `confirm`, nothing does."""
        named = {"record_ids": listed(record_ids), "interaction_ids": listed(interaction_ids)}
        return self._one("POST", "/withdrawals", named | {"practitioner": practitioner, "confirm": confirm})

    def withdrawals(self) -> list[Json]:
        return self._many("GET", "/audit/withdrawals")

    def dead_letters(self, limit: int = 1000) -> list[Json]:
        return self._many("GET", "/audit/dead-letters", limit=limit)

    def rebuild(self) -> Json:
        return self._one("POST", "/audit/rebuild")
