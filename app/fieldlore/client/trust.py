"""Scores, contradictions, and the confidence that follows from them."""

import json
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import Any

from fieldlore.client.calls import Calls, PathName, When, part
from fieldlore.connection import FieldloreError, Json, chunks_of, lines_of
from fieldlore.listening import listen

SCORES_TO_A_REQUEST = 20_000


class Trust(Calls):
    def score(self, scores: Mapping[str, Any] | Iterable[Mapping[str, Any]], *, wait: bool = False) -> Json:
        """Send one score or many, in batches. A bad one is listed in `refusals`, and the others go in."""
        rows = iter([scores] if isinstance(scores, Mapping) else scores)
        total: Json = {"accepted": 0, "refused": 0, "refusals": [], "ignored_keys": []}
        while batch := [dict(row) for row in islice(rows, SCORES_TO_A_REQUEST)]:
            receipt, before = self._one("POST", "/scores", batch, wait=wait), total["accepted"] + total["refused"]
            receipt["refusals"] = [each | {"row": before + each["row"]} for each in receipt["refusals"]]
            total = {name: total[name] + receipt[name] for name in total}
        return total | {"ignored_keys": sorted(set(total["ignored_keys"]))}

    def score_file(self, path: PathName, *, wait: bool = False, date_order: str | None = None) -> Json:
        """Send a CSV, JSON or Excel file of scores."""
        try:
            with Path(path).open("rb") as content:
                return self._one("POST", "/scores/file", content=chunks_of(content), wait=wait, date_order=date_order)
        except OSError as error:
            raise FieldloreError(f"cannot open {path}: {error.strerror}") from None

    def confidence(self, *, agent: str | None = None, field: str | None = None, as_of: When = None) -> list[Json]:
        return self._many("GET", "/confidence", agent=agent, field=field, as_of=as_of)

    def confidence_history(
        self, *, agent: str | None = None, field: str | None = None, as_of: When = None, every_step: bool = False
    ) -> Iterator[Json]:
        """The standing after each score, oldest first. With `every_step`, also after whatever else moved it."""
        query = {"agent": agent, "field": field, "as_of": as_of, "every_step": every_step}
        with self.connection.stream("GET", "/confidence/history", query) as response:
            yield from map(json.loads, lines_of(response))

    def events(
        self,
        *,
        agent: str | None = None,
        field: str | None = None,
        snapshot: bool = False,
        last_event_id: str | None = None,
    ) -> Iterator[Json]:
        """Live steps, without end. `event` says what each is, and `event_id` resumes after it."""
        query = {"agent": agent, "field": field, "snapshot": snapshot, "last_event_id": last_event_id}
        return listen(self.connection, query)

    def alerts(self, *, agent: str | None = None, field: str | None = None, limit: int = 1000) -> list[Json]:
        return self._many("GET", "/alerts", agent=agent, field=field, limit=limit)

    def report_engagement(
        self, work: Mapping[str, float], *, baseline: Mapping[str, float], agent: str, field: str, id: str | None = None
    ) -> Json:
        """Counts of `views`, `comments`, `likes`, `shares`, `saves` and `purchases`, for a work and a human's."""
        return self._one(
            "POST", "/engagement", {"id": id, "agent": agent, "field": field, "work": work, "baseline": baseline}
        )

    def check_answer(self, /, text: str = "", *, agent: str, field: str, wait: bool = False, **more: Any) -> Json:
        """Look for contradictions. Also takes ready-made `assertions`, a `conversation`, a `pass_rate` and an `id`."""
        return self._one("POST", "/assertions", {"text": text, "agent": agent, "field": field, **more}, wait=wait)

    def report_result(self, /, text: str = "", *, field: str, wait: bool = False, **more: Any) -> Json:
        """Report what a test has shown. Also takes ready-made `assertions` and an `id`."""
        return self._one("POST", "/results", {"text": text, "field": field, **more}, wait=wait)

    def assertions(self, *, agent: str | None = None, field: str | None = None, limit: int = 1000) -> list[Json]:
        return self._many("GET", "/assertions", agent=agent, field=field, limit=limit)

    def contradictions(self, *, agent: str | None = None, field: str | None = None, limit: int = 1000) -> list[Json]:
        return self._many("GET", "/contradictions", agent=agent, field=field, limit=limit)

    def corrections(self, *, agent: str | None = None, field: str | None = None, limit: int = 1000) -> list[Json]:
        return self._many("GET", "/corrections", agent=agent, field=field, limit=limit)

    def fields(self) -> list[Json]:
        return self._many("GET", "/fields")

    def define_field(self, /, name: str, *, like: str | None = None, **terms: float | bool) -> Json:
        """Change a field's terms, or add a field that is `like` another."""
        return self._one("PUT", f"/fields/{part(name)}", {"like": like, "terms": terms})

    def confidence_curve(self, agent: str, field: str, *, points: int = 200) -> list[Json]:
        return self._many("GET", "/confidence/curve", agent=agent, field=field, points=points)
