"""What each role may call. An administrator may call everything, and alone may call what is not listed here."""

import re
from dataclasses import dataclass
from functools import cache

from fastapi import HTTPException

from fieldlore_schemas.events.governance import Role

ANYONE = "GET /status, GET /fields, GET /caller, POST /logins"
LOOKING = """
    GET /records, GET /records/*, GET /records/*/text, GET /records/*/refusals, GET /cases, GET /cases/*, GET /glossary,
    GET /assets, GET /assets/*, GET /export, GET /reviews/queue, GET /reviews/policies, GET /releases,
    GET /releases/*/diff, GET /skills, GET /skills/*, GET /skill-folders, GET /runs/*, GET /runs/*/deliverable,
    GET /gaps, GET /inbox, GET /experts, GET /confidence, GET /confidence/history, GET /events, GET /alerts,
    GET /assertions, GET /contradictions, GET /corrections, GET /audit/trace/*, GET /audit/diff,
    GET /adapters, GET /adapters/*, GET /adapters/*/comparison, GET /libraries, GET /records/*/excerpt,
    GET /confidence/curve, GET /audit/span, GET /evaluations
"""
CONSULTING = "POST /ask, POST /checks, POST /interactions/*/outcome"
ROUTES: dict[Role, str] = {
    "producer": """
        POST /records, POST /records/settled, POST /records/retry, GET /records, GET /records/*/refusals,
        POST /scores, POST /scores/file, POST /logs, POST /traces, POST /engagement, POST /assertions, POST /results
    """,
    "reviewer": f"""{LOOKING}, {CONSULTING},
        POST /reviews, POST /assets/*/revisions, POST /assets/*/splits, PUT /glossary, POST /releases,
        GET /interview, POST /interview, POST /records/settled, POST /inbox/*/reply
    """,
    "agent": f"""{CONSULTING},
        GET /skills, GET /skills/*, GET /skill-folders, POST /runs, POST /runs/*/moves, GET /runs/*,
        GET /runs/*/deliverable, GET /models, POST /chat/completions, GET /mcp, POST /mcp, DELETE /mcp
    """,
    "auditor": f"""{LOOKING},
        GET /metrics, GET /pairs, GET /audit/dead-letters, GET /audit/withdrawals, POST /audit/replay,
        POST /audit/what-if, POST /audit/sql, GET /audit/checkpoint, POST /audit/verify, GET /audit/export
    """,
}
# These read or change what belongs to no one field, so a token that is kept to some fields cannot call them.
WHOLE = """
    GET /audit/dead-letters, GET /audit/withdrawals, POST /audit/replay, POST /audit/what-if, POST /audit/sql,
    GET /audit/checkpoint, POST /audit/verify, GET /audit/export, GET /records/usage,
    GET /adapters, GET /adapters/*, GET /adapters/*/comparison, GET /evaluations
"""


@dataclass(frozen=True)
class Caller:
    name: str
    roles: frozenset[Role]
    fields: frozenset[str] | None = None  # with none, all

    @property
    def is_administrator(self) -> bool:
        return "administrator" in self.roles

    @property
    def reads(self) -> bool:
        """Whether it may see every asset of its fields."""
        return not self.roles.isdisjoint({"reviewer", "auditor", "administrator"})

    def refusal(self, method: str, path: str) -> str | None:
        call = f"{method} {path.removeprefix('/v1')}"
        if self.is_administrator or _lists(ANYONE, call):
            return None
        able = [role for role, routes in ROUTES.items() if _lists(routes, call)]
        if self.roles.isdisjoint(able):
            return f"this needs the role {' or '.join(able or ['administrator'])}, which your token does not have"
        return "this needs a token for every field" if self.fields is not None and _lists(WHOLE, call) else None

    def may_use(self, field: str) -> bool:
        return self.fields is None or field in self.fields

    def signing(self, named: str | None) -> str:
        """Only an administrator may enter a decision for someone else. The event's actor shows that they did."""
        if named not in (None, self.name) and not self.is_administrator:
            raise HTTPException(403, f"your token is {self.name}'s, and cannot decide for {named}")
        return named or self.name

    def agent(self, named: str | None) -> str | None:
        """An agent's token names it. People, who see every asset of their fields, may ask as any agent."""
        if self.reads or "agent" not in self.roles:
            return named
        if named not in (None, self.name):
            raise HTTPException(403, f"your token is the agent {self.name}'s, and cannot speak for {named}")
        return self.name


ADMINISTRATOR = Caller("administrator", frozenset({"administrator"}))
NOBODY = Caller("", frozenset(), frozenset())  # on the paths that take no token


def _lists(routes: str, call: str) -> bool:
    return bool(_pattern(routes).fullmatch(call))


@cache
def _pattern(routes: str) -> re.Pattern[str]:
    return re.compile("|".join(route.strip().replace("*", "[^/]+") for route in routes.split(",")))
