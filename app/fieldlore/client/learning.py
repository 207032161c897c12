"""Pairs, adapters and evaluations."""

import time
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from fieldlore.client.calls import Calls, part
from fieldlore.connection import Json


class Learning(Calls):
    def pairs(self) -> list[Json]:
        return self._many("GET", "/pairs")

    def import_pairs(
        self, pairs: Iterable[Mapping[str, str]], *, origin: str = "imported", field: str = "general"
    ) -> Json:
        """Each has a `prompt`, a `chosen` and a `rejected` answer. `origin` may also be `golden` or `held_out`."""
        return self._one("POST", "/pairs", {"pairs": list(pairs), "origin": origin, "field": field})

    def calibrate(
        self, target: str | None = None, *, release: bool = False, seed: int = 0, wait: bool = True
    ) -> list[Json]:
        """Train and check `answers`, an `extractor/FIELD`, or all. What passes is deployed."""
        runs = self._many("POST", "/calibrations", {"target": target, "release": release, "seed": seed})
        return [deque(self.follow_run(run), 1)[0] for run in runs] if wait else runs

    def follow_run(self, run: Json) -> Iterator[Json]:
        """The run as it is, every half second until it has ended."""
        yield run
        while run["status"] == "running":
            time.sleep(0.5)
            yield (run := self.adapter(run["run_id"]))

    def adapters(self) -> list[Json]:
        return self._many("GET", "/adapters")

    def adapter(self, run_id: str) -> Json:
        return self._one("GET", f"/adapters/{part(run_id)}")

    def compare_adapters(self, run_id: str, to: str) -> list[Json]:
        return self._many("GET", f"/adapters/{part(run_id)}/comparison", to=to)

    def adapter_files(self, run_id: str, blob: str) -> bytes:
        with self.connection.stream("GET", f"/adapters/{part(run_id)}/files/{part(blob)}", {}) as response:
            return response.read()

    def roll_back(self, to: str | None = None, *, target: str = "answers") -> Json:
        """To a run, to "none", or by default to what the deployed one replaced."""
        return self._one("POST", "/adapters/rollback", {"target": target, "to": to})

    def evaluate(self, /, questions: Iterable[Mapping[str, Any]], *, wait: bool = True, **more: Any) -> Json:
        """Also takes a `field`, the context budget in `tokens`, and `answer_tokens`."""
        started = self._one("POST", "/evaluations", {"questions": list(questions), **more})
        return deque(self.follow_evaluation(started), 1)[0] if wait else started

    def follow_evaluation(self, evaluation: Json) -> Iterator[Json]:
        yield evaluation
        while evaluation["status"] == "running":
            time.sleep(1)
            yield (
                evaluation := next(e for e in self.evaluations() if e["evaluation_id"] == evaluation["evaluation_id"])
            )

    def evaluations(self) -> list[Json]:
        return self._many("GET", "/evaluations")
