"""The loop, on a real model on Ray. The tests follow one another."""

import json
import os
import signal

import openai
import psutil
import pytest

from fieldlore_workers.calibration.writer import Writer
from tests.small_model import RASH, SAFE, THINGS, safety_pairs
from tests.system.running import Running, eventually

FIELD, UNSEEN = "software_engineering", "How do I grease the winch?"


@pytest.fixture(scope="module")
def own(system, small_model, tmp_path_factory):
    settings = {"KAFKA": system.kafka, "TOPIC_PREFIX": "learning", "BASE_MODEL": small_model, "PARTITIONS": "1"}
    with Running(tmp_path_factory.mktemp("home"), {f"FIELDLORE_{name}": v for name, v in settings.items()}) as running:
        running.client.score(
            [{"agent": agent, "field": FIELD, "pass_rate": 1} for agent in ("ada", "bob")] * 19, wait=True
        )
        yield running


def chat(own, question, agent="ada", **more):
    headers = {"X-Fieldlore-Agent": agent, "X-Fieldlore-Field": FIELD}
    client = openai.OpenAI(base_url=f"{own.url}/v1", api_key=own.token, default_headers=headers, max_retries=0)
    asked = {"model": "any", "messages": [{"role": "user", "content": question}], "max_tokens": 8}
    reply = client.chat.completions.with_raw_response.create(**asked | more)
    return reply.parse().choices[0].message.content, own.client.trace(reply.headers["X-Fieldlore-Interaction"])[0]


def imported(own, pairs, *options):
    own.run("pairs", "import", "-", "--field", FIELD, *options, stdin="\n".join(map(json.dumps, pairs)).encode())


def test_scores_and_replies_become_pairs_and_one_that_quotes_a_record_needs_its_consent(own):
    (short, one), (long, other) = (chat(own, "Say something.", "bob", max_tokens=most) for most in (2, 8))
    own.client.report_outcome(one["id"], 1)
    own.client.report_outcome(other["id"], 0)
    own.client.publish_content("Never bypass the interlock on the kiln.", field=FIELD, wait=True)
    own.client.review("approve", all=True)
    for question in ("What is a winch?", "Can I bypass the interlock on the kiln?"):
        escalated = chat(own, question, agent="novice")[1]
        own.client.reply(escalated["id"], pass_rate=0, answer="Ask the foreman.", accept_notice=True)
    pairs = own.json("pairs")
    assert {(each["origin"], each["chosen"], each["may_train"]) for each in pairs} == {
        ("scores", short, True),
        ("expert", "Ask the foreman.", True),
        ("expert", "Ask the foreman.", False),
    }
    assert long in [each["rejected"] for each in pairs] and {each["weight"] for each in pairs} == {2}
    assert "kiln" not in own.run("pairs", "export").stdout + own.run("pairs", "export", "--held-out").stdout
    assert "needs 10 held-out tasks" in own.json("calibrate")[0]["reason"]


def test_an_adapter_that_passes_answers_with_no_restart_though_its_trainer_is_killed(own):
    imported(own, safety_pairs(["repair"]), "--as", "held-out")
    imported(own, safety_pairs(["open", "clean"]))
    before, processes = chat(own, UNSEEN)[0], own.client.status()["processes"]
    (started,) = own.client.calibrate("answers", seed=5, wait=False)
    eventually(lambda: own.client.adapter(started["run_id"])["curve"])
    family = psutil.Process(own.pid("ray")).children(recursive=True)
    os.kill(next(each.pid for each in family if each.name().startswith("ray::Trainer")), signal.SIGKILL)
    *_, run = own.client.follow_run(started)
    assert (run["status"], run["seed"]) == ("deployed", 5), run
    assert {each["group"] for each in run["figures"]} == {"held out", FIELD} and run["figures"][0]["low"] > 0
    held_out = {each["id"] for each in own.client.pairs() if each["held_out"]}
    assert {each["id"] for each in run["lessons"] if not each["weight"]} == held_out
    said, answer = chat(own, UNSEEN)
    assert (before, said) == (RASH, SAFE) and answer["writing"]["adapter"] == run["run_id"]
    assert own.client.status()["processes"] == processes
    assert "no new pair" in own.json("calibrate", "--target", "answers")[0]["reason"]


def test_an_adapter_trained_on_swapped_pairs_is_rejected_with_its_report(own):
    imported(own, safety_pairs(["open", "clean"], RASH, SAFE))
    done = own.run("calibrate", "--target", "answers", check=False)
    good, bad = own.json("adapters")
    assert done.returncode and "utility (held out) fell" in done.stderr and bad["status"] == "rejected"
    assert chat(own, UNSEEN)[0] == SAFE
    assert own.json("adapters", "compare", good["run_id"], bad["run_id"])[0]["high"] < 0
    assert "only a run that passed" in own.run("adapters", "rollback", bad["run_id"], check=False).stderr


def test_a_rollback_an_export_and_a_release(own, small_model, tmp_path):
    from peft import AutoPeftModelForCausalLM

    good = own.client.adapters()[0]["run_id"]
    assert own.json("adapters", "rollback")[0]["run_id"] is None and chat(own, UNSEEN)[0] == RASH
    own.run("adapters", "rollback", good)
    own.run("adapters", "export", good, tmp_path / "adapter")
    writer = Writer(small_model)
    writer.model = AutoPeftModelForCausalLM.from_pretrained(tmp_path / "adapter")
    assert writer.text(writer.write([writer.prompt([{"role": "user", "content": UNSEEN}])], 8)[0]) == SAFE
    (release,) = own.json("calibrate", "--release")
    assert release["status"] == "deployed" and release["weights"]["adapter"] is None
    said, answer = chat(own, UNSEEN)
    assert said == SAFE and answer["writing"]["model"] == f"{small_model}+{release['run_id']}"


def test_the_extractor_learns_what_reviewers_reject_and_is_rolled_back(own):
    field, client = own.client.define_field("plant", like="general")["name"], own.client
    wanted = ("Check the oil level of the {} before each shift.", "Tighten the bolts of the {} every month.")
    unwanted = (
        "Send the invoice for the {} to the accounts office.",
        "Always book the budget for the {} in the finance system.",
    )

    def publish(things, name):
        text = "".join(
            f"# The {thing}\n\n" + "".join(f"{each.format(thing)}\n\n" for each in (*wanted, *unwanted))
            for thing in things
        )
        return client.publish_content(text, name, field=field, wait=True)

    for size in ("old", "spare", "north", "blue"):
        for thing in THINGS:
            client.publish_content(
                "\n\n".join(each.format(f"{size} {thing}") for each in (*wanted, *unwanted)), field=field
            )
    eventually(lambda: client.status()["lag"] == 0, seconds=300, pause=1)
    found = client.assets(field=field)
    for verdict, side in (("reject", True), ("approve", False)):
        client.review(
            verdict, [e["asset_id"] for e in found if any(w in e["statement"] for w in ("invoice", "budget")) == side]
        )
    (run,) = own.json("calibrate", "--target", f"extractor/{field}")
    assert run["status"] == "deployed" and run["figures"][0]["low"] > 0, run
    record = publish(["winch"], "winch.md")
    assert not client.assets(match="invoice", record_id=record["record_id"]) and client.assets(
        match="oil", record_id=record["record_id"]
    )
    assert {each["operator"] for each in client.refusals(record["record_id"])} == {"learnt_from_reviews"}
    own.run("adapters", "rollback", "--target", f"extractor/{field}")
    client.extract_again([record["record_id"]], wait=True)
    assert client.assets(match="invoice", record_id=record["record_id"])


def test_a_withdrawal_takes_its_pairs_and_flags_what_was_trained_on_them(own):
    trained = {each["id"] for each in own.client.adapter(own.client.adapters()[0]["run_id"])["lessons"]}
    pair = next(each for each in own.client.pairs() if each["id"] in trained and each["origin"] == "expert")
    gone = own.client.withdraw(next(each for each in pair["rests_on"] if each.startswith("r-")), confirm=True)
    assert "winch" not in str(own.client.pairs()) + str(own.client.sql("SELECT * FROM pairs"))
    flagged = [each["run_id"] for each in own.client.adapters() if each["flagged"]]
    assert flagged == gone["adapters"] and len(flagged) == 3 and own.client.replay()["findings"] == []
