"""Review with one key for each decision. The next asset shows at once, while the last decision is on its way."""

import sys
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

import typer

from fieldlore.cli.library import card
from fieldlore.cli.output import console, fail_with, plain
from fieldlore.client import Client
from fieldlore.client.calls import Which
from fieldlore.connection import FieldloreError, Json

PAGE = 200
KEYS = "a approve · r reject · n reject with a reason · e edit · s skip · q quit"
DISPUTE_KEYS = "a this one wins · b keep both · r reject · n reject with a reason · e edit · s skip · q quit"


class Sitting:
    def __init__(self, client: Client, reviewer: str | None) -> None:
        self.client, self.reviewer = client, reviewer
        self.sender = ThreadPoolExecutor(1)
        self.sent: list[Future[Json]] = []
        self.shown: set[str] = set()

    def run(self, which: Which) -> None:
        if not sys.stdin.isatty():
            raise FieldloreError("this needs a terminal: in a script, use `review approve` and `review reject`")
        try:
            while waiting := self._next_page(which):
                if not all(map(self._decide, waiting)):
                    break
        finally:
            self.sender.shutdown()
            outcomes = [each.result() for each in self.sent]
            console().print(f"{sum(each['applied'] for each in outcomes):,} decided.")
        fail_with([f"{each['asset_id']}: {each['reason']}" for each in outcomes if not each["applied"]])

    def _next_page(self, which: Which) -> list[Json]:
        listed = self.sender.submit(self.client.review_list, limit=len(self.shown) + PAGE, **which).result()
        return [each for each in listed if each["asset_id"] not in self.shown]

    def _decide(self, asset: Json) -> bool:
        """False ends the sitting."""
        self.shown.add(asset["asset_id"])
        if _rivals(asset):  # the last decision may have settled this one too
            asset = asset | self.sender.submit(self.client.asset, asset["asset_id"]).result()
            if not _rivals(asset) and asset["status"] != "candidate":
                return True
        self._show(asset)
        verdicts = {"a": "resolve", "b": "keep_both"} if _rivals(asset) else {"a": "approve"}
        while (key := typer.getchar().lower()) not in (*verdicts, *"rnesq"):
            pass
        if key == "e":
            return self._edit(asset)
        if verdict := (verdicts | {"r": "reject", "n": "reject"}).get(key):
            reason, seen = input("Reason: ") if key == "n" else "", {asset["asset_id"]: asset["version"]}
            self._send(asset, lambda: self.client.review(verdict, seen, reviewer=self.reviewer, reason=reason)[0])
        return key != "q"

    def _show(self, asset: Json) -> None:
        console().rule()
        console().print(card(asset))
        for rival in _rivals(asset):
            console().print(plain("\nagainst", "red"), card(self.client.asset(rival)), sep="\n")
        console().print(
            plain(f"\nAwaits {asset['awaits']}."), plain(DISPUTE_KEYS if _rivals(asset) else KEYS, "dim"), sep="\n"
        )

    def _edit(self, asset: Json) -> bool:
        import readline

        readline.set_startup_hook(lambda: readline.insert_text(plain(asset["statement"]).plain))
        try:
            statement = input("> ").strip()
        finally:
            readline.set_startup_hook()
        if statement and statement != asset["statement"]:
            changes = {"statement": statement, "version": asset["version"]}
            self._send(asset, lambda: self.client.revise(asset["asset_id"], reviewer=self.reviewer, **changes))
            asset = asset | self.sender.submit(self.client.asset, asset["asset_id"]).result()
        return self._decide(asset)

    def _send(self, asset: Json, decision: Callable[[], Json]) -> None:
        def send() -> Json:
            try:
                outcome = decision()
            except FieldloreError as error:
                outcome = {"asset_id": asset["asset_id"], "applied": False, "reason": str(error)}
            if not outcome["applied"]:
                console().print(plain(f"{asset['asset_id']}: {outcome['reason']}", "red"))
            return outcome

        self.sent.append(self.sender.submit(send))


def _rivals(asset: Json) -> list[str]:
    return [link["asset_id"] for link in asset["links"] if link["relation"] in ("conflict", "unresolved")]
