import re
import threading

import httpx
import httpx2
import mcp
import pytest
from mcp.client.streamable_http import streamable_http_client

from fieldlore import Client, FieldloreError
from tests.system.running import Running

ROLES = ("producer", "reviewer", "agent", "auditor")
BAN, QUESTION = "Never bypass the interlock on the press.", "Can I bypass the interlock on the press?"
# Written out apart from the product's own table. An administrator may call everything, and alone what is not here.
ALLOWED = {
    "producer reviewer agent auditor": "GET status fields caller; POST logins",
    "producer": "POST records records/retry scores scores/file logs traces engagement assertions results",
    "producer reviewer": "POST records/settled",
    "producer reviewer auditor": "GET records records/ID/refusals",
    "reviewer": """POST reviews assets/ID/revisions assets/ID/splits releases interview inbox/ID/reply;
        PUT glossary; GET interview""",
    "reviewer agent": "POST ask checks interactions/ID/outcome",
    "reviewer agent auditor": "GET skills skills/ID skill-folders runs/ID runs/ID/deliverable",
    "reviewer auditor": """GET records/usage records/ID/text cases cases/ID glossary assets assets/ID export
        reviews/queue reviews/policies releases releases/ID/diff gaps inbox experts confidence confidence/history
        events alerts assertions contradictions corrections audit/trace/ID audit/diff
        adapters adapters/ID adapters/ID/comparison libraries records/ID/excerpt confidence/curve audit/span
        evaluations""",
    "agent": "POST runs runs/ID/moves chat/completions; GET models",
    "auditor": """GET metrics pairs audit/dead-letters audit/withdrawals audit/checkpoint audit/export;
        POST audit/replay audit/what-if audit/sql audit/verify""",
}
ABLE = {
    (method, f"/v1/{path}"): roles.split()
    for roles, listed in ALLOWED.items()
    for method, *paths in map(str.split, listed.split(";"))
    for path in paths
}


@pytest.fixture(scope="module")
def tokens(system):
    return {role: system.client.issue_token(f"a-{role}", role)["token"] for role in ROLES}


def holder(system, name, role, **more):
    return Client(system.url, system.client.issue_token(name, role, **more)["token"])


def bearing(token):
    return {"Authorization": f"Bearer {token}"}


def refused(status, operation, *given, **named):
    with pytest.raises(FieldloreError) as error:
        operation(*given, **named)
    return error.value.status == status


def test_every_route_refuses_no_token_a_false_one_and_each_wrong_role(system, tokens):
    paths = system.http.get("/openapi.json").json()["paths"]
    routes = {(method.upper(), re.sub(r"{\w+}", "ID", path)) for path in paths for method in paths[path]}
    routes = {route for route in routes if not route[1].startswith(("/schemas", "/subjects", "/session"))}  # public
    assert set(ABLE) <= routes
    able = ABLE | {("GET", "/metrics"): ["auditor"], ("POST", "/mcp"): ["agent"]}
    with httpx.Client(base_url=system.url, trust_env=False) as http:
        for route in sorted(routes | set(able)):
            for headers in ({}, bearing("flt_false"), {"Authorization": system.token}):
                assert http.request(*route, headers=headers).status_code == 401, route
            for role in set(ROLES).difference(able.get(route, ())):
                assert http.request(*route, headers=bearing(tokens[role])).status_code == 403, (route, role)


def test_each_role_is_let_in_where_it_belongs(system, tokens):
    slow = ("/v1/audit/export", "/v1/audit/replay", "/v1/audit/checkpoint")  # they take no body to get wrong
    for (method, path), roles in ABLE.items():
        for role in () if path in slow else roles:
            with system.http.stream(
                method, path, headers=bearing(tokens[role]), params={"field": "?"}, json=7
            ) as answer:
                assert answer.status_code not in (401, 403, 500), (method, path, role)


async def test_every_mcp_tool_takes_only_an_agents_token_and_speaks_only_for_that_agent(system, tokens, field):
    system.client.publish_content(BAN, field=field, visible_to=["a-agent"], wait=True)
    system.client.review("approve", all=True, field=field)
    http = httpx2.AsyncClient(headers=bearing(tokens["agent"]), trust_env=False, timeout=60)
    async with http, mcp.Client(streamable_http_client(f"{system.url}/mcp", http_client=http)) as session:
        tools = [each.name for each in (await session.list_tools()).tools]
        answer = (await session.call_tool("consult", {"question": QUESTION, "field": field})).structured_content
        assert BAN in answer["text"] and system.client.trace(answer["interaction_id"])[0]["actor"] == "a-agent"
        assert (
            "cannot speak for"
            in (await session.call_tool("consult", {"question": "Why?", "agent": "bo"})).content[0].text
        )
    assert len(tools) == 6
    for tool in tools:
        call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool, "arguments": {}}}
        assert httpx.post(f"{system.url}/mcp", json=call, trust_env=False).status_code == 401
        for role in ("producer", "reviewer", "auditor"):
            assert system.http.post("/mcp", json=call, headers=bearing(tokens[role])).status_code == 403
    other = holder(system, "other-agent", "agent")
    assert other.ask(QUESTION, field=field)["decision"] == "abstain"
    assert refused(403, other.report_outcome, answer["interaction_id"], 1)


def test_a_decision_is_signed_by_its_token(system, field):
    (asset,) = system.client.publish_content(BAN, field=field, wait=True) and system.client.assets(field=field)
    dana = holder(system, "dana", "reviewer")
    assert refused(403, dana.review, "approve", asset["asset_id"], reviewer="eli")
    dana.review("approve", asset["asset_id"])
    review = next(each for each in dana.trace(asset["asset_id"]) if each["type"] == "review")
    assert (review["reviewer"], review["actor"]) == ("dana", "dana")


def test_a_token_for_one_field_finds_nothing_of_another(system, field):
    admin, other = system.client, system.client.define_field("kept_apart", like="general")["name"]
    record = admin.publish_content(f"# Press\n\n{BAN}", "secret.md", field=other, wait=True)
    admin.publish_content("Always sweep the floor after a shift.", field=field, wait=True)
    admin.review("approve", all=True, field=[field, other])
    (asset,), (case,) = admin.assets(field=other), admin.cases(field=other)
    asked = admin.check_action("Bypass the interlock on the press.", field=other, agent="hidden", escalate=True)
    admin.score([{"agent": "hidden", "field": other, "pass_rate": 0}] * 3, wait=True)
    own = holder(system, "narrow", list(ROLES), fields=field)
    listings = "records assets review_list cases interview confidence alerts inbox gaps skills fields policies export"
    seen = str(
        [getattr(own, name)() for name in listings.split()] + [*own.confidence_history(), own.diff("2001-01-01")]
    )
    seen += own.ask(QUESTION)["text"] + own.check_action("Bypass the interlock on the press.")["reason"]
    assert "sweep the floor" in seen and not re.search("Never bypass|hidden|secret|kept_apart", seen)
    by_id = (own.asset, asset["asset_id"]), (own.record_text, record["record_id"]), (own.case, case["case_id"])
    traced = ((own.trace, each) for each in (asset["asset_id"], record["record_id"], asked["interaction_id"]))
    assert all(refused(404, *each) for each in (*by_id, *traced))
    assert refused(404, own.review, "reject", asset["asset_id"]) and refused(
        404, own.report_outcome, asked["interaction_id"], 1
    )
    assert refused(403, own.publish_content, BAN, field=other) and refused(403, own.sql, "SELECT 1")
    assert own.score({"agent": "hidden", "field": other, "pass_rate": 1})["refused"] == 1
    events = own.events(snapshot=True)
    assert next(events)["event"] == "ready"
    admin.score([{"agent": "hidden", "field": name, "pass_rate": 1} for name in (other, field)])
    assert next(events)["field"] == field


def test_a_revoked_token_ends_at_once_with_its_stream_and_no_token_is_ever_stored(system, field):
    (issued,) = system.json("tokens", "create", "leaver", "--role", "auditor")
    heard, ready = [], threading.Event()

    def listen():
        with system.http.stream("GET", "/v1/events", headers=bearing(issued["token"])) as stream:
            for line in stream.iter_lines():
                heard.append(line)
                ready.set()

    (listener := threading.Thread(target=listen)).start()
    assert ready.wait(30)
    system.run("tokens", "revoke", issued["token_id"])
    system.client.score({"agent": "afterwards", "field": field, "pass_rate": 1})
    listener.join(30)
    assert not listener.is_alive() and "afterwards" not in str(heard)
    as_leaver = Running(system.home, {"FIELDLORE_TOKEN": issued["token"]})
    assert "valid token" in as_leaver.run("assets", check=False).stderr
    assert [each["revoked"] for each in system.json("tokens") if each["name"] == "leaver"] == [True]
    logged = str(system.client.sql("SELECT body FROM events WHERE topic = 'governance'"))
    logged += "".join(log.read_text(errors="replace") for log in (system.home / "logs").glob("*.log"))
    assert "leaver" in logged and issued["token"] not in logged and system.token not in logged


def test_a_producer_learns_that_an_answer_contradicts_an_asset_but_not_the_assets_words(system, field):
    system.client.publish_content("Always set the lock timeout to 5 seconds.", field=field, wait=True)
    system.client.review("approve", all=True, field=field)
    said = {"text": "Set the lock timeout to 9 seconds.", "field": field, "wait": True}
    assert "5 seconds" in str(system.client.check_answer(**said, agent="one")["contradictions"])
    (found,) = holder(system, "grader", "producer").check_answer(**said, agent="other")["contradictions"]
    assert found["kind"] == "empirical" and "5 seconds" not in str(found)
