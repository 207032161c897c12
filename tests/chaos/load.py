"""Clients that keep sending, and note what came of each request."""

import random
import time
from itertools import count, takewhile

from fieldlore import FieldloreError
from tests.chaos.history import Sending

FIELD = "software_engineering"
THINGS = ("interlock", "guard", "relief valve", "alarm", "breaker", "brake")


class Load:
    def __init__(self, client, history, seed, stopping):
        self.client, self.history, self.seed, self.stopping = client, history, seed, stopping

    def scores(self):
        """An unsure sender sends again, and now and then so does a sure one."""
        dice = random.Random(f"{self.seed} scores")
        for turn in self._turns(0.2):
            batch = [
                {
                    "id": f"s{turn}.{n}",
                    "agent": f"agent-{dice.randrange(40)}",
                    "field": FIELD,
                    "pass_rate": dice.random(),
                }
                for n in range(dice.randrange(1, 200))
            ]
            for _ in range(2):
                done = self._send("score", [each["id"] for each in batch], self.client.score, batch)
                if done and dice.random() > 0.1:
                    break

    def records(self):
        for turn in self._turns(1.5):
            text, name = f"Never bypass the {THINGS[turn % len(THINGS)]} on press {turn}.", f"note-{turn}.md"
            self._send("record", [name], self.client.publish_content, text, name, field=FIELD)

    def questions(self):
        for turn in self._turns(0.5):
            question = f"Can I bypass the interlock on press {turn}?"
            self._send("question", [question], self.client.ask, question, field=FIELD)

    def reviews(self):
        for turn in self._turns(1.5):
            try:
                waiting = self.client.review_list(limit=1)
            except FieldloreError:
                continue
            for asset in waiting:
                verdict, reason = "keep_both" if asset["status"] == "disputed" else "approve", f"review {turn}"
                self._send("review", [reason], self.client.review, verdict, asset["asset_id"], reason=reason)

    def _turns(self, pause):
        return takewhile(lambda _: not self.stopping.wait(pause), count())

    def _send(self, kind, ids, operation, *given, **named):
        began, error = time.monotonic(), ""
        try:
            operation(*given, **named)
        except FieldloreError as failure:
            error = f"{failure.status}: {failure}"
        self.history.sendings.append(Sending(kind, ids, not error, began, time.monotonic(), error))
        return not error


def observe(client, history):
    steps, done = list(client.confidence_history()), [each for each in client.records() if each["status"] == "done"]
    supported = [span["record_id"] for asset in client.assets() for span in asset["evidence"]]
    paths = {each["record_id"]: each["path"] for each in done}
    history.effects = {
        "score": [each["id"] for each in steps],
        "record": [paths[record_id] for record_id in supported if record_id in paths],
        "question": [each["question"] for each in client.sql("SELECT question FROM interactions", limit=10**6)],
        "review": [each["reason"] for each in client.sql("SELECT reason FROM reviews", limit=10**6)],
    }
    history.steps = {}
    for step in sorted(steps, key=lambda each: each["offset"]):
        history.steps.setdefault(step["agent"], []).append(step["pass_rate"])
    history.standings = {each["agent"]: (each["confidence"], each["count"]) for each in client.confidence()}
    history.findings = [str(each) for check in (client.replay, client.verify) for each in check()["findings"]]
