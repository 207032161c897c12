"""Each feature, as a user of each interface would call it."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial

FIELD = "software_engineering"
QUESTION, ACTION = "What should I do when the database disk is full?", "Delete the old WAL files by hand."


@dataclass
class Operation:
    call: Callable
    words: list
    tool: tuple | None = None
    stdin: bytes | None = None


def operations(client):
    """By name. Each takes a mark that is new every time, so that nothing is a duplicate or answered from a cache."""
    answer, skill, now = (
        client.ask(QUESTION)["interaction_id"],
        client.skills()[0]["name"],
        datetime.now(UTC).isoformat(),
    )
    asset = client.assets(field=FIELD, limit=1)[0]["asset_id"]

    def fixed(call, words, *given, tool=None, **named):
        return lambda _: Operation(partial(call, *given, **named), [*words.split(), *given], tool)

    def publishing(mark):
        text = f"Never restart pump {mark} while it is under load."
        return Operation(
            partial(client.publish_content, text, wait=True), ["publish", "-", "--wait"], stdin=text.encode()
        )

    def asking(mark):
        asked = f"On server {mark}: {QUESTION}"
        return Operation(partial(client.ask, asked), ["ask", asked], ("consult", {"question": asked}))

    def checking(mark):
        action = f"On server {mark}: {ACTION}"
        return Operation(partial(client.check_action, action), ["check", action], ("check_action", {"action": action}))

    def scoring(mark):
        words = ["score", "--agent", mark, "--field", FIELD, "--pass-rate", 1, "--wait"]
        return Operation(partial(client.score, {"agent": mark, "field": FIELD, "pass_rate": 1}, wait=True), words)

    def revising(mark):
        statement = f"Keep ballast file {mark} on the data disk."
        words = ["review", "revise", asset, "--statement", statement]
        return Operation(partial(client.revise, asset, statement=statement), words)

    return {
        "status": fixed(client.status, "status"),
        "publish and consolidate": publishing,
        "records": fixed(client.records, "records"),
        "cases": fixed(client.cases, "cases"),
        "interview": fixed(client.interview, "interview"),
        "glossary": fixed(client.glossary, "glossary"),
        "a page of assets": fixed(client.assets, "assets --limit 50", limit=50),
        "a search of assets": fixed(client.assets, "assets --match ballast", match="ballast"),
        "one asset": fixed(client.asset, "assets", asset),
        "the review queue": fixed(client.review_list, "review list --limit 50", limit=50),
        "a revision": revising,
        "ask": asking,
        "check": checking,
        "gaps": fixed(client.gaps, "gaps"),
        "skills": fixed(client.skills, "skills list", tool=("list_skills", {})),
        "starting a skill": fixed(client.start_run, "skills run", skill, tool=("run_skill", {"skill": skill})),
        "inbox": fixed(client.inbox, "inbox"),
        "score and wait": scoring,
        "confidence": fixed(client.confidence, "confidence"),
        "confidence as of a time": fixed(client.confidence, f"confidence --as-of {now}", as_of=now),
        "contradictions": fixed(client.contradictions, "contradictions"),
        "alerts": fixed(client.alerts, "alerts"),
        "pairs": fixed(client.pairs, "pairs"),
        "trace": fixed(client.trace, "audit trace", answer),
        "diff": fixed(client.diff, "audit diff", now),
        "sql": fixed(client.sql, "audit sql", "SELECT type, count() FROM events GROUP BY ALL"),
        "verify": fixed(client.verify, "audit verify"),
        "replay": fixed(client.replay, "audit replay"),
    }
