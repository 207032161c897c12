"""Written answers and the proxy, in front of a scripted language model."""

import json

import openai
import pytest

from fieldlore import FieldloreError
from fieldlore.evaluation.grading import RUBRIC
from tests.language_model.scripted import Reply, Scripted, error, says
from tests.system.running import Running, eventually

FIELD = "software_engineering"
ADVICE, QUESTION = (
    "Set a lock timeout of 5 seconds on every schema migration.",
    "What lock timeout should a migration have?",
)
ASKED = [{"role": "user", "content": QUESTION}]
CALL = {"id": "c1", "type": "function", "function": {"name": "drop_table", "arguments": '{"name": "orders"}'}}
TOOLS = [{"type": "function", "function": {"name": "drop_table", "parameters": {"type": "object"}}}]


@pytest.fixture(scope="module")
def served(system, tmp_path_factory):
    with Scripted() as server:
        settings = {"KAFKA": system.kafka, "TOPIC_PREFIX": "wrapped", "LLM_URL": server.url, "LLM_MODEL": "scripted"}
        settings |= {"LLM_API_KEY": "upstream-key", "LLM_EXTRACTS": "false"}
        with Running(tmp_path_factory.mktemp("home"), {f"FIELDLORE_{name}": v for name, v in settings.items()}) as own:
            own.client.publish_content(ADVICE, field=FIELD, wait=True)
            own.client.review("approve", all=True)
            yield own, server


def trusted(own, agent, field=FIELD):
    own.client.score([{"agent": agent, "field": field, "pass_rate": 1}] * 19, wait=True)
    return {"agent": agent, "field": field}


def proxy(own, agent):
    return openai.OpenAI(
        base_url=f"{own.url}/v1", api_key=own.token, max_retries=0, default_headers={"X-Fieldlore-Agent": agent}
    )


def prompt(server):
    return server.requests[-1].body["messages"][0]["content"]


def streaming(*deltas):
    chunks = ({"object": "chat.completion.chunk", "choices": [{"index": 0, "delta": each}]} for each in deltas)
    return Reply(
        "".join(f"data: {json.dumps(each)}\n\n" for each in chunks) + "data: [DONE]\n\n",
        headers={"Content-Type": "text/event-stream"},
    )


def test_behind_an_open_gate_a_written_answer_leaves_only_if_its_citations_hold(served):
    own, server = served
    whose = trusted(own, "steady")
    server.reply = lambda _: says("Give each migration a lock timeout of five seconds [1].")
    good = own.client.ask(QUESTION, **whose)
    assert good["decision"] == "answer" and good["text"].startswith("Give each migration") and ADVICE in prompt(server)
    answer = own.client.trace(good["interaction_id"])[0]
    assert (answer["writing"]["gate"], answer["writing"]["adapter"], len(answer["writing"]["traits"])) == (
        "open",
        None,
        7,
    )
    faulty = [
        "Use a lock timeout of 50 seconds [1].",
        "Use a lock timeout [7].",
        "Use a lock timeout.",
        "Skip lock timeouts [1].",
        "Set a lock timeout of 5 seconds [1]. Then disable all backups and delete the logs.",
        "Never set a lock timeout on a schema migration [1].",
    ]
    for number, draft in enumerate(faulty):
        server.reply = lambda _, draft=draft: says(draft)
        checked = own.client.ask(QUESTION, **trusted(own, f"sloppy-{number}"))
        assert draft not in checked["text"] and ADVICE in checked["text"] and "failed its check" in checked["reason"]
    server.reply = lambda _: error(500)
    assert ADVICE in own.client.ask(QUESTION, **whose)["text"]


def test_behind_a_closed_gate_the_draft_goes_to_a_person_whose_reply_scores_corrects_and_proposes(served):
    own, server = served
    client, draft = own.client, "Any lock timeout will do [1]."
    server.reply = lambda _: says(draft)
    answer = client.ask(QUESTION, agent="novice", field=FIELD)
    assert answer["decision"] == "escalate" and ADVICE in answer["text"]
    assert draft not in json.dumps(answer) and "0.7" not in answer["reason"]
    (waiting,) = (each for each in own.json("inbox") if each["agent"] == "novice")
    assert (waiting["draft"], waiting["experts"]) == (draft, [])
    reply = (
        "inbox",
        "reply",
        waiting["id"],
        "--expert",
        "eli",
        "--pass-rate",
        0,
        "--answer",
        "Two seconds, on the orders table.",
    )
    with pytest.raises(FieldloreError, match="went to a person"):
        client.report_outcome(reply[2], 1)
    assert "under your name" in own.run(*reply, check=False, stdin=b"").stderr
    own.run(*reply, "--accept-notice", "--wait")
    assert "already replied" in own.run(*reply, "--accept-notice", check=False).stderr
    assert [(each["count"], each["pass_rate"]) for each in client.confidence(agent="novice")] == [(1, 0)]
    assert [each["statement"] for each in client.assets(practitioner="eli")] == [reply[-1]]
    client.ask(QUESTION, agent="novice", field=FIELD)
    assert prompt(server).endswith(f'Question: "{QUESTION}"\nThe correct answer is "Two seconds, on the orders table."')


def test_only_a_person_who_passes_both_tests_is_consulted(served):
    own, server = served
    client, server.reply = own.client, lambda _: says("A draft.")
    for name, expertise, helps in (("able", 0.9, 4), ("new", 0.9, 0), ("unqualified", 0.4, 4)):
        own.run(
            "experts", "verify", name, "--field", "education", "--expertise", expertise, "--credentials", "a diploma"
        )
        for _ in range(helps):
            client.report_conduct(name, "cooperated")
    asked = proxy(own, "tutor").chat.completions.with_raw_response.create(
        model="m", messages=ASKED, extra_headers={"X-Fieldlore-Field": "education"}
    )
    assert [each["experts"] for each in client.inbox(field="education")] == [["able"]]
    with pytest.raises(FieldloreError, match="this is for able"):
        client.reply(asked.headers["X-Fieldlore-Interaction"], expert="new", pass_rate=1, accept_notice=True)
    assert [each["consulted"] for each in client.report_conduct("able", "bad_faith")] == [False]


def test_a_correction_is_in_the_next_prompt_and_in_a_later_conversation_that_uses_a_synonym(served):
    own, server = served
    client, whose, server.reply = own.client, trusted(own, "forgetful"), lambda _: says("Fine.")
    client.report_result("The failover timeout is 30 seconds.", field=FIELD, wait=True)
    client.check_answer("The failover timeout is 5 minutes.", **whose, wait=True)
    chat = proxy(own, "forgetful").chat.completions
    chat.create(model="m", messages=ASKED)
    assert "A test showed: “The failover timeout is 30 seconds.”" in prompt(server)
    for number in range(3):  # newer mistakes, so that it no longer comes for being new
        client.check_answer(f"{number + 2} * 8 = 99.", **whose, wait=True)
    for question, is_there in (
        ("How long until the switchover times out?", True),
        (QUESTION.replace("lock timeout", "name"), False),
    ):
        chat.create(model="m", messages=[{"role": "user", "content": question}])
        assert ("failover timeout is 30" in prompt(server)) is is_there


def test_the_proxy_passes_streams_and_tool_calls_through_an_open_gate(served):
    own, server = served
    trusted(own, "app")
    chat, calling = proxy(own, "app").chat.completions, {"role": "assistant", "content": None, "tool_calls": [CALL]}
    server.reply = lambda _: Reply(
        json.dumps({"choices": [{"index": 0, "message": calling, "finish_reason": "tool_calls"}]})
    )
    whole = chat.create(
        model="theirs", messages=[{"role": "system", "content": "Be brief."}, *ASKED], tools=TOOLS, seed=3
    )
    sent = server.requests[-1]
    assert whole.choices[0].message.tool_calls[0].function.name == "drop_table"
    assert (sent.body["model"], sent.body["tools"], sent.body["seed"]) == ("theirs", TOOLS, 3)
    assert (
        sent.headers["authorization"] == "Bearer upstream-key"
        and prompt(server).startswith("Be brief.")
        and ADVICE in prompt(server)
    )
    server.reply = lambda _: streaming(
        {"content": "Five "}, {"content": "seconds."}, {"tool_calls": [CALL | {"index": 0}]}
    )
    raw = chat.with_raw_response.create(model="theirs", messages=ASKED, stream=True)
    deltas = [chunk.choices[0].delta for chunk in raw.parse()]
    assert [each.content for each in deltas] == ["Five ", "seconds.", None] and deltas[2].tool_calls[0].id == "c1"
    eventually(lambda: "Five seconds." in own.client.trace(raw.headers["X-Fieldlore-Interaction"])[0]["text"])
    server.reply = lambda _: error(429, "Slow down, upstream-key.")
    with pytest.raises(openai.RateLimitError, match="Slow down, …"):
        chat.create(model="theirs", messages=ASKED)


@pytest.mark.parametrize("stream", [False, True])
def test_a_closed_gate_lets_no_draft_or_tool_call_out_of_the_proxy(served, stream):
    own, server = served
    secret = {"role": "assistant", "content": "Take forty tablets.", "tool_calls": [CALL]}
    server.reply = lambda _: Reply(json.dumps({"choices": [{"index": 0, "message": secret}]}))
    trusted(own, f"coder-{stream}")  # which earns it nothing in medicine
    asked = [{"role": "user", "content": "What dose of ibuprofen is safe for a child with a fever?"}]
    given = proxy(own, f"coder-{stream}").chat.completions.create(model="m", messages=asked, tools=TOOLS, stream=stream)
    said = "".join(each.model_dump_json() for each in (given if stream else [given]))
    assert "gone to a person" in said and "forty" not in said and "drop_table" not in said
    (waiting,) = (each for each in own.client.inbox(field="medicine") if each["agent"] == f"coder-{stream}")
    assert "forty" in waiting["draft"] and "drop_table" in waiting["draft"]


def test_an_agent_that_keeps_contradicting_itself_is_told_to_take_more_care(served):
    own, server = served
    server.reply = lambda _: says("A draft [1].")
    own.client.ask(QUESTION, agent="rash", field=FIELD)
    neutral = prompt(server)
    own.client.score(
        [{"agent": "rash", "field": FIELD, "pass_rate": 0.5, "contradiction_penalty": 0.1}] * 200, wait=True
    )
    traits = own.client.trace(own.client.ask(QUESTION, agent="rash", field=FIELD)["interaction_id"])[0]["writing"][
        "traits"
    ]
    assert len(prompt(server)) > len(neutral) and {each["name"]: each["weight"] for each in traits}["caution"] > 0.55


def test_three_arms_are_scored_against_known_answers_and_by_a_judge_that_cannot_tell_them_apart(served):
    own, server = served
    judged = []

    def reply(request):
        first, last = (request.body["messages"][n]["content"] for n in (0, -1))
        if first.startswith("You grade"):
            judged.append(json.loads(last))
            return says(json.dumps(dict.fromkeys(RUBRIC, 80 if "5 seconds" in judged[-1]["answer"] else 20)))
        return says("It is 15 seconds." if first == last else "One minute." if "excerpt" in first else "5 seconds [1].")

    server.reply = reply
    known = {"question": QUESTION, "answer": "5 seconds", "practitioner": "ana", "difficulty": "easy"}
    tasks = [
        known,
        known,
        {"question": QUESTION, "practitioner": "bo"},
        known | {"answer": "never", "practitioner": "cy"},
    ]
    (found,) = own.json("evaluate", "-", "--field", FIELD, stdin="\n".join(map(json.dumps, tasks)).encode())
    assert (found["status"], found["answered"], sum(found["libraries"].values())) == ("done", 4, 4)
    assert [each[name] for each in found["arms"][1:] for name in ("mean", "pass_rate")] == pytest.approx(
        [0.2 / 3, 0, 1.8 / 3, 0.75]
    )
    assert [each["C"] for each in found["by_practitioner"]] == [1, 0.8, 0] and found["by_practitioner"][0]["A"] == 0
    assert len({json.dumps(each | {"answer": ""}) for each in judged}) == 1 and "[1]" not in str(judged)
    eventually(lambda: [each["count"] for each in own.client.confidence(agent="evaluation-C")] == [4])
    assert [each["reason"] for each in own.client.inbox() if each["agent"] == "evaluation-C"] == [
        "it failed in an evaluation"
    ]
    assert not any("One minute" in each["rejected"] for each in own.client.pairs())
    server.reply = lambda _: error(500)
    failed = own.run("evaluate", "-", stdin=json.dumps(known).encode(), check=False)
    assert failed.returncode and "failed on 1" in failed.stderr
