import base64
import json
import os
import signal
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import islice

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families
from standardwebhooks import Webhook

from fieldlore.cli.watch import Board
from fieldlore_infra.home import Home
from tests.system.running import Running, eventually

SECRET = "whsec_" + base64.b64encode(b"only for this test, 32 bytes ok!").decode()


def scores(field, pass_rates, agent="ada"):
    return [{"agent": agent, "field": field, "pass_rate": rate} for rate in pass_rates]


def steps(events):
    return (event for event in events if event["event"] == "step")


def test_the_stream_resumes_from_any_id_with_nothing_lost_or_repeated(system, field):
    stream = system.client.events(field=field)
    assert next(stream)["event"] == "ready"
    system.client.score([score for agent in "abcde" for score in scores(field, [1] * 300, agent)], wait=True)
    heard = list(islice(steps(stream), 700))
    resumed = steps(system.client.events(field=field, last_event_id=heard[-1]["event_id"]))
    heard += islice(resumed, 800)
    assert all([step["count"] for step in heard if step["agent"] == agent] == list(range(1, 301)) for agent in "abcde")
    assert system.http.get("/v1/events", headers={"Last-Event-ID": "nonsense"}).status_code == 422


def test_a_listener_hears_each_step_once_though_the_worker_and_the_api_are_killed(system, field):
    stream = system.client.events(field=field)
    next(stream)
    heard = []
    for name in ("faust", "api"):
        system.client.score(scores(field, [1] * 20))
        heard += islice(steps(stream), 20)
        os.kill(pid := system.pid(name), signal.SIGKILL)
        eventually(lambda: system.pid(name) != pid and system.healthy())  # noqa: B023
    system.client.score(scores(field, [0, 0]))
    *_, gate, last = rest = list(islice(stream, 4))
    assert [step["count"] for step in [*heard, *steps(rest)]] == list(range(1, len(heard) + len(list(steps(rest))) + 1))
    assert (gate["event"], gate["gate"], last["count"]) == ("gate", "closed", 42)


def test_prometheus_can_read_confidence_gates_lag_and_dead_letters(system, field):
    agent = 'say "hi"\\\n'
    system.client.score(scores(field, [1] * 20, agent + "x"), wait=True)
    families = {family.name: family for family in text_string_to_metric_families(system.http.get("/metrics").text)}
    own = {"agent": agent + "x", "field": field}
    values = {name: [s.value for s in family.samples if s.labels == own] for name, family in families.items()}
    assert values["fieldlore_confidence"] == pytest.approx([1 - 0.5 * 0.8**20]) and values["fieldlore_gate_open"] == [1]
    assert families["fieldlore_lag"].samples and families["fieldlore_dead_letters"].samples
    assert httpx.get(f"{system.url}/metrics", trust_env=False).status_code == 401


def test_the_live_table_puts_closed_gates_first_and_shows_names_as_text(system, field):
    system.client.score(scores(field, [1] * 20, "a") + scores(field, [1, 0, 0, 0], "[red]z\x1b[2J"), wait=True)
    board = Board()
    for step in system.client.confidence_history(field=field):
        board.add(step)
    columns = {column.header: [cell.plain for cell in column.cells] for column in board.__rich__().columns}
    assert (columns["agent"], columns["recent"][0]) == (["[red]z [2J", "a"], "▅▄▄▃")


@pytest.fixture
def receiver():
    """Fails its first two calls, and has one path that always refuses."""
    calls, taken = [], []

    class Receiver(BaseHTTPRequestHandler):
        def do_POST(self):
            alert = Webhook(SECRET).verify(self.rfile.read(int(self.headers["content-length"])), dict(self.headers))
            if self.path == "/flaky":
                calls.append(alert)
                taken.extend([alert] * (len(calls) > 2))
            self.send_response(410 if self.path != "/flaky" else 204 if len(calls) > 2 else 503)
            self.end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), Receiver) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", taken
        server.shutdown()


def test_webhooks_tell_of_gates_drift_and_silence_and_are_retried(system, receiver, tmp_path):
    url, taken = receiver
    settings = {"KAFKA": system.kafka, "TOPIC_PREFIX": "hooks", "RUN_RAY": "false", "SILENT_AFTER": "2"}
    settings |= {"WEBHOOKS": f"{url}/flaky {url}/secret-path", "WEBHOOK_SECRET": SECRET}
    with Running(tmp_path, {f"FIELDLORE_{name}": value for name, value in settings.items()}) as own:
        own.client.score(scores("law", [1] * 200 + [0] * 30, "<!channel>"), wait=True)
        eventually(lambda: len(taken) >= 4 and len(own.client.dead_letters()) >= 4)
        kinds = [alert["type"] for alert in taken]
        assert [kind for kind in kinds if kind != "silent"] == ["gate_opened", "gate_closed", "drifted_down"]
        assert sorted(kinds) == sorted(alert["type"] for alert in own.json("alerts"))
        assert all(alert["agent"] == "<!channel>" and "<" not in alert["text"] for alert in taken)
        letters = json.dumps(own.client.dead_letters())
        assert "410" in letters and "secret-path" not in letters
        os.kill(first := own.pid("api"), signal.SIGKILL)
        eventually(lambda: own.pid("api") != first and Home(own.home).running().ready)
