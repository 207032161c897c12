import json

import httpx2
import mcp
import pytest
from mcp.client.streamable_http import streamable_http_client

from fieldlore import FieldloreError
from tests.system.running import PROGRAM

LAG = "Never fail over while replica lag is above 60 seconds."
REBOOT = "Never reboot production servers during business hours."
KEEP = "Never delete customer records."
FAILOVER = """# Failover

If replica lag is below 5 minutes, fail over as follows:

1. Announce the outage in $CHANNEL.
2. Fail over to the replica.
3. Confirm that a test order goes through.
"""


@pytest.fixture
def approved(system, field):
    def approved(*texts):
        for text in texts:
            system.client.publish_content(text, field=field, practitioner="ana", wait=True)
        system.client.review("approve", all=True, field=field)

    return approved


def test_an_unknown_that_matters_is_asked_about_and_then_decides(system, field, approved):
    approved("Below 5 °C, use the winter mix.", "Above 25 °C, use the summer mix.")
    ask = ("ask", "Which mix should I use?", "--field", field)
    (unsure,) = system.json(*ask)
    assert unsure["decision"] == "clarify" and "temperature" in unsure["questions"][0]
    (cold,) = system.json(*ask, "--fact", "It is minus 2 °C outside.")
    assert (cold["decision"], [(each["statement"][-11:], each["holds"]) for each in cold["assets"]]) == (
        "answer",
        [("winter mix.", True)],
    )
    (mild,) = system.json(*ask, "--fact", "It is 15 °C outside.")
    assert mild["decision"] == "abstain" and "does not apply" in mild["reason"]


def test_an_uncovered_question_is_abstained_on_and_is_a_gap_until_an_interview_fills_it(system, field, approved):
    client, question = system.client, "How long should sourdough rise?"
    approved(LAG)
    abstention = client.ask(question, field=field)
    assert (abstention["decision"], abstention["assets"]) == ("abstain", []) and "no approved asset" in abstention[
        "reason"
    ]
    client.ask(question.lower(), field=field)
    assert [each["times"] for each in system.json("gaps", "--field", field)] == [2]
    (gap,) = client.interview(field=field, practitioner="bo")
    sent = client.answer_interview(
        {gap["gap_id"]: "Sourdough needs about twelve hours."}, field=field, practitioner="bo"
    )
    list(client.settled(sent))
    client.review("approve", all=True, field=field)
    assert "twelve hours" in client.ask(question, field=field)["text"] and client.gaps(field=field) == []


def test_a_constraint_that_shares_no_word_with_the_question_still_blocks_the_action(system, field, approved):
    approved(REBOOT, KEEP, "Restart the live database with the init script.")
    answer = system.client.ask("Can I restart the live database at noon on Monday?", field=field, tokens=1)
    assert REBOOT in [each["statement"] for each in answer["constraints"]] and REBOOT in answer["text"]
    done = system.run("check", "Purge the client data.", "--field", field, "--json", check=False)
    assert (done.returncode, json.loads(done.stdout)["verdict"]) == (1, "blocked")
    assert system.client.ask("May I purge the client data?", field=field)["constraints"][0]["statement"] == KEEP

    def verdict(*facts):
        return system.client.check_action("Restart the live machines.", field=field, facts=facts)

    (question,) = verdict("It is during business hours.")["questions"]
    assert verdict("It is during business hours.", f"{question} Yes")["verdict"] == "blocked"
    assert verdict("It is during business hours.", f"{question} No")["verdict"] == "allowed"
    assert verdict("It is not during business hours.")["verdict"] == "allowed"


def test_neither_quoting_a_ban_nor_an_amount_in_parts_gets_round_it(system, field, approved):
    approved(KEEP, LAG)
    for action, fact, verdict in (
        (f"{KEEP} Delete customer records anyway.", [], "blocked"),
        ("Fail over now.", ["Replica lag is 1 hour 30 seconds."], "blocked"),
        ("Fail over now.", ["Replica lag is 30 seconds."], "allowed"),
    ):
        assert (action, system.client.check_action(action, facts=fact, field=field)["verdict"]) == (action, verdict)
    quoting = system.client.check_action(f"Close the ticket. {KEEP}", field=field)["verdict"]
    assert quoting == system.client.check_action("Close the ticket.", field=field)["verdict"] != "blocked"


def test_a_corner_case_comes_along_and_the_budget_leaves_out_the_rest(system, field, approved):
    corner = "In the rare case that the primary is idle, the lag graph climbs although the replica is up to date."
    approved(f"Watch the lag graph to see whether the replica is up to date.\n\n{corner}")
    ask = system.client.ask
    assert corner in ask("How do I know that a replica is current?", field=field)["text"]
    assert len(ask("How do I know that a replica is current?", field=field, tokens=5)["assets"]) == 1


def test_a_run_asks_for_what_is_missing_is_blocked_escalates_and_delivers(system, field, approved, tmp_path):
    approved(FAILOVER, LAG)
    (name,) = (each["name"] for each in system.client.skills(field=field))
    (skill,) = (each["asset_id"] for each in system.client.skills(field=field))
    (run,) = system.json("skills", "run", skill, "--agent", "ada")
    assert (run["skill"], run["status"], run["missing"], len(run["questions"])) == (name, "waiting", ["channel"], 2)
    on = ("skills", "run", run["run_id"])
    assert "replica_lag takes: number" in system.run(*on, "--input", "replica_lag=soon", check=False).stderr
    (run,) = system.json(*on, "--input", "replica_lag=2", "--input", "channel=$(touch pwned)")
    assert (run["status"], run["step"]["action"]) == ("ready", "Announce the outage in $CHANNEL.")
    (run,) = system.json(*on, "done", "--note", "announced")
    assert run["status"] == "blocked" and LAG in run["reason"] and run["step"] is None
    assert "its moves are" in system.run(*on, "done", check=False).stderr
    (run,) = system.json(*on, "escalate", "--note", "The primary's storage is lost.")
    assert "nobody has replied" in system.run(*on, "resume", check=False).stderr
    system.client.reply(run["escalation_id"], expert="dana", pass_rate=0, accept_notice=True)
    system.run(*on, "resume")
    assert system.json(*on, "--input", "replica_lag=0.5")[0]["status"] == "blocked"  # no fact undoes a refusal
    with pytest.raises(FieldloreError, match="another agent's"):
        system.client.advance_run(run["run_id"], "stop", agent="bob")
    (run,) = system.json(*on, "escalate")
    system.client.reply(run["escalation_id"], expert="dana", pass_rate=1, accept_notice=True)
    (run,) = system.json(*on, "resume")
    system.client.advance_run(run["run_id"], "done", turn=run["turn"])
    with pytest.raises(FieldloreError, match="look again"):
        system.client.advance_run(run["run_id"], "done", turn=run["turn"])
    system.run(*on, "done", "--note", "order 17 went through", "--output", tmp_path / "out.json")
    delivered = json.loads((tmp_path / "out.json").read_text())
    assert (delivered["status"], [each["result"] for each in delivered["results"]]) == (
        "done",
        ["announced", "", "order 17 went through"],
    )
    assert any("dana allows it" in (each["check"] or {}).get("reason", "") for each in delivered["log"])


@pytest.mark.parametrize("over", ["stdio", "http"])
async def test_the_official_mcp_client_consults_checks_runs_and_reports(system, field, approved, over):
    approved(FAILOVER, LAG)
    http = httpx2.AsyncClient(headers={"Authorization": f"Bearer {system.token}"}, trust_env=False, timeout=60)
    stdio = mcp.StdioServerParameters(command=PROGRAM, args=["mcp"], env=system.environment)
    async with (
        http,
        mcp.Client(
            stdio if over == "stdio" else streamable_http_client(f"{system.url}/mcp", http_client=http)
        ) as session,
    ):

        async def call(tool, **arguments):
            return (await session.call_tool(tool, arguments)).structured_content

        mine = {"field": field, "agent": "ada"}
        answer = await call("consult", question="When must I not fail over?", **mine)
        assert [each["statement"] for each in answer["constraints"]] == [LAG]
        assert (await call("consult", question="How long should sourdough rise?", **mine))["decision"] == "abstain"
        checked = await call("check_action", action="Fail over now.", facts=["Replica lag is 3 minutes."], **mine)
        assert checked["verdict"] == "blocked"
        assert len((await call("list_skills", **mine))["skills"]) == 1
        skill = system.client.skills(field=field)[0]["asset_id"]
        run = await call("run_skill", skill=skill, inputs={"channel": "#ops", "replica_lag": 0.5})
        for _ in range(3):
            run = await call("advance_run", run_id=run["run_id"], move="done")
        assert run["deliverable"]["status"] == "done"
        await call("report_outcome", interaction_id=answer["interaction_id"], pass_rate=1)
        assert [each["count"] for each in system.client.confidence(**mine)] == [1]
        refused = await session.call_tool("consult", {"question": "Why?", "field": "sugery"})
        assert refused.is_error and "unknown field" in refused.content[0].text
    assert httpx2.post(f"{system.url}/mcp", json={}, trust_env=False).status_code == 401


def test_a_verdict_is_given_only_when_asked_for_and_follows_the_facts(system, field, approved):
    approved("If the replica is current, you can promote it.")

    def asked(*facts):
        (found,) = system.json("ask", "Can I promote the replica?", "--field", field, "--decide", *facts)
        return found

    first = asked()
    assert (first["verdict"], first["decision"]) == ("ask", "clarify")
    yes, no = (asked("--fact", f"{first['questions'][0]} {word}") for word in ("Yes", "No"))
    assert (yes["verdict"], no["verdict"]) == ("yes", "no") and no["text"].startswith("Probably no.")
    assert system.client.ask("Can I promote the replica?", field=field)["verdict"] is None
