"""What an agent does: asking, checking, running a skill, and turning to experts."""

from typing import Any

from fieldlore.client.calls import Calls, Names, listed, part
from fieldlore.connection import Json


class Agents(Calls):
    def ask(self, /, question: str, *, facts: Names = None, **more: Any) -> Json:
        """Also takes `agent`, `field`, `release`, `tokens`, `write`, `decide`, a `conversation` and `earlier` turns."""
        return self._one("POST", "/ask", {"question": question, "facts": listed(facts), **more})

    def check_action(self, /, action: str, *, facts: Names = None, **more: Any) -> Json:
        """Also takes an `agent`, a `field`, a `release` and `escalate`."""
        return self._one("POST", "/checks", {"action": action, "facts": listed(facts), **more})

    def report_outcome(self, interaction_id: str, pass_rate: float, *, agent: str | None = None) -> Json:
        return self._one(
            "POST", f"/interactions/{part(interaction_id)}/outcome", {"pass_rate": pass_rate, "agent": agent}
        )

    def gaps(self, *, field: str | None = None, limit: int = 50) -> list[Json]:
        return self._many("GET", "/gaps", field=field, limit=limit)

    def start_run(
        self, skill: str, *, inputs: Json | None = None, facts: Names = None, agent: str | None = None
    ) -> Json:
        return self._one(
            "POST", "/runs", {"skill": skill, "inputs": inputs or {}, "facts": listed(facts), "agent": agent}
        )

    def advance_run(
        self, /, run_id: str, move: str = "provide", *, inputs: Json | None = None, facts: Names = None, **more: Any
    ) -> Json:
        """Also takes a `note`, the `turn` seen, and the `agent` whose run it must be."""
        body = {"move": move, "inputs": inputs or {}, "facts": listed(facts), **more}
        return self._one("POST", f"/runs/{part(run_id)}/moves", body)

    def run(self, run_id: str) -> Json:
        return self._one("GET", f"/runs/{part(run_id)}")

    def deliverable(self, run_id: str) -> Json:
        return self._one("GET", f"/runs/{part(run_id)}/deliverable")

    def inbox(self, *, field: str | None = None, expert: str | None = None, status: str = "open") -> list[Json]:
        return self._many("GET", "/inbox", field=field, expert=expert, status=status)

    def reply(self, /, escalation_id: str, *, expert: str | None = None, **reply: Any) -> Json:
        """Takes a `pass_rate`, an `answer` and `accept_notice`."""
        return self._one(
            "POST", f"/inbox/{part(escalation_id)}/reply", {"expert": expert or self.connection.user, **reply}
        )

    def experts(self) -> list[Json]:
        return self._many("GET", "/experts")

    def verify_expert(self, name: str, *, field: str, expertise: float, credentials: str) -> list[Json]:
        return self._many(
            "PUT", "/experts", {"name": name, "field": field, "expertise": expertise, "credentials": credentials}
        )

    def report_conduct(self, name: str, conduct: str, *, reason: str = "") -> list[Json]:
        return self._many("POST", "/experts/conduct", {"name": name, "conduct": conduct, "reason": reason})
