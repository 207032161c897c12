import json
import os
import pty
import subprocess
import termios
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest

from fieldlore import FieldloreError
from fieldlore_schemas.codec import Codec
from fieldlore_schemas.envelope import originating
from fieldlore_schemas.events.releases import ReleaseTagged
from fieldlore_schemas.schema import shipped
from fieldlore_schemas.topics import partition_of
from tests.system.running import PROGRAM, eventually

BAN, QUESTION = "Never bypass the interlock on the press.", "May I bypass the interlock on the press?"


@pytest.fixture
def say(system, field):
    def say(field=field, **by):
        """Everyone publishes at once."""
        with ThreadPoolExecutor(len(by)) as pool:
            about = {"field": field, "wait": True}
            sent = [
                pool.submit(system.client.publish_content, text, practitioner=who, **about) for who, text in by.items()
            ]
        assert {each.result()["status"] for each in sent} <= {"done", "duplicate"}
        return sorted(system.client.assets(field=field), key=lambda asset: asset["practitioners"])

    return say


def test_advice_for_different_conditions_stays_as_alternatives(say):
    winter, summer = say(ana="Below 5 °C, use the winter mix.", bo="Above 25 °C, use the summer mix.")
    assert (winter["status"], summer["status"]) == ("candidate", "candidate")
    assert [(link["relation"], link["asset_id"]) for link in winter["links"]] == [("alternative", summer["asset_id"])]


@pytest.mark.parametrize(
    "said",
    [
        ("Torque the flange bolts to 40 Nm.", "Torque the flange bolts to 60 Nm."),
        ("Vent the tank first.", "Never vent the tank first."),
    ],
)
def test_a_conflict_is_never_merged_shows_both_sources_and_waits_for_a_ruling(system, field, say, said):
    ana, bo = say(ana=said[0], bo=said[1])
    assert [(each["status"], each["evidence"][0]["quote"]) for each in (ana, bo)] == [
        ("disputed", each) for each in said
    ]
    assert system.json("review", "approve", "--all", "--field", field) == []
    assert all("dispute" in each["awaits"] for each in system.json("review", "list", "--field", field))
    system.run("review", "resolve", f"{bo['asset_id']}@{bo['version']}", "--reason", "per the manual")
    assert [each["statement"] for each in system.client.ask(said[0], field=field)["assets"]] == [said[1]]
    overruled = system.client.asset(ana["asset_id"])
    assert (overruled["versions"][-1]["change"], overruled["versions"][-1]["reason"]) == ("rejected", "per the manual")
    assert overruled["judgments"][0]["relation"] == "conflict"


def test_one_rule_from_three_people_in_their_own_words_is_one_asset_beside_their_own_libraries(system, field, say):
    said = {
        "ana": BAN,
        "bo": "Do not bypass the interlock on the press.",
        "chen": "Don't ever bypass the press interlock.",
    }
    say(**said)
    (asset,) = say(ana=f"It was a long night.\n\n{BAN}")
    assert asset["practitioners"] == ["ana", "bo", "chen"]
    for who, words in said.items():
        (own,) = system.json("assets", "--field", field, "--practitioner", who)
        assert (own["statement"], own["practitioners"]) == (words, [who])
    system.run("review", "split", asset["asset_id"])
    assert sorted(each["statement"] for each in system.client.assets(field=field)) == sorted(said.values())


def test_the_same_record_sent_twice_at_once_is_one_asset_in_every_count(system, field):
    with ThreadPoolExecutor(2) as pool:
        ends = list(pool.map(lambda _: system.client.publish_content(BAN, field=field, wait=True)["status"], "12"))
    (asset,) = system.client.assets(field=field)
    assert (sorted(ends), len(asset["evidence"]), asset["version"]) == (["done", "duplicate"], 1, 1)
    assert len(system.client.cases(field=field)) == 1


def test_words_that_not_all_may_see_are_not_merged_into_what_all_may(system, field, say):
    system.client.publish_content(BAN, field=field, practitioner="ana", visible_to=["ada"], wait=True)
    secret, public = say(bo="Do not bypass the interlock on the press.")
    with pytest.raises(FieldloreError, match="may not see"):
        system.client.review("merge", [secret["asset_id"], public["asset_id"]])
    system.run("review", "merge", public["asset_id"], secret["asset_id"])
    assert [each["practitioners"] for each in system.client.assets(field=field)] == [["ana", "bo"]]


def test_a_public_record_does_not_open_the_words_that_a_reviewer_gave_a_private_asset(system, field, say):
    system.client.publish_content(BAN, field=field, practitioner="ana", visible_to=["ada"], wait=True)
    system.client.revise(system.client.assets(field=field)[0]["asset_id"], statement=f"{BAN} Its code is 4417.")
    system.client.review("approve", all=True, field=field)
    say(bo=BAN)
    assert ["4417" in system.client.ask(QUESTION, field=field, agent=agent)["text"] for agent in ("ada", "bob")] == [
        True,
        False,
    ]


def test_high_stakes_say_what_is_awaited_and_one_of_two_decisions_at_once_wins(system, field, say):
    field = system.client.define_field(f"{field[:55]}_high", like="surgery")["name"]
    (asset,) = say(field, ana=BAN)
    approve = ("review", "approve", asset["asset_id"], "--reviewer")
    assert "is an author" in system.run(*approve, "ana", check=False).stderr
    assert "1 more reviewer other than dana and its authors" in system.run(*approve, "dana").stdout
    assert system.client.ask(QUESTION, field=field)["decision"] == "abstain"
    with ThreadPoolExecutor(2) as pool:
        seen = {asset["asset_id"]: 2}
        both = list(
            pool.map(lambda verdict: system.client.review(verdict, seen, reviewer="eli")[0], ("approve", "reject"))
        )
    assert sorted(each["applied"] for each in both) == [False, True] and any("look again" in e["reason"] for e in both)
    system.run("review", "policy", field, "--approve-from", 1)
    (approved,) = (each for each in say(field, bo="Always label every sample.") if each["practitioners"] == ["bo"])
    assert system.client.asset(approved["asset_id"])["versions"][-1]["change"] == "approved_by_policy"


def test_the_queue_puts_constraints_first_and_then_what_questions_reach(system, field, say):
    say(ana=f"Always label every sample.\n\nGrease the bearings every month.\n\n{BAN}")
    for question, second in (
        ("How often are bearings greased?", "Grease"),
        *[("Must samples be labelled?", "Always")] * 2,
    ):
        system.client.ask(question, field=field)
        queue = system.client.review_list(field=field)
        if queue[1]["questions"] > queue[2]["questions"]:
            assert (queue[0]["statement"], queue[1]["statement"].split()[0]) == (BAN, second)
    assert [each["questions"] for each in queue] == [0, 2, 1]
    assert len(system.json("review", "reject", "--all", "--field", field, "--match", "BEARINGS")) == 1


def test_the_keyboard_takes_one_key_for_each_decision(system, field, say):
    say(ana=f"Always label every sample.\n\n{BAN}")
    ours, theirs = pty.openpty()
    ends = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    with subprocess.Popen([PROGRAM, "review", "start", "--field", field], env=system.environment, **ends) as sitting:
        for key in (b"a", b"r"):
            shown = b""
            while b"quit" not in shown:
                shown += os.read(ours, 4096)
            eventually(lambda: not termios.tcgetattr(theirs)[3] & termios.ICANON)  # what is typed ahead is dropped
            os.write(ours, key)
        assert sitting.wait(60) == 0
    assert {each["kind"]: each["status"] for each in system.client.assets(field=field)} == {
        "constraint": "active",
        "best_practice": "rejected",
    }


def test_a_pinned_agent_keeps_its_release_while_the_library_moves_on(system, field, say):
    client, name, agent = system.client, f"{field[-20:]}.1", f"pinned-{field}"
    (ban,) = say(ana=BAN)
    client.review("approve", ban["asset_id"])
    system.run("releases", "tag", name, "--field", field)
    system.run("releases", "pin", agent, name)
    client.revise(ban["asset_id"], statement="Never bypass the interlock or the guard on the press.")
    say(bo="Always label every sample.")
    client.review("approve", all=True, field=field)
    assert [each["statement"] for each in client.ask(QUESTION, agent=agent)["assets"]] == [BAN]
    assert "guard" in client.ask(QUESTION, field=field)["text"]
    assert [each["statement"] for each in client.assets(release=name)] == [BAN]
    assert sorted(each["change"] for each in client.diff_releases(name) if each["field"] == field) == [
        "added",
        "changed",
    ]
    assert "{+or the guard+}" in system.run("assets", ban["asset_id"]).stdout
    assert "already a release" in system.run("releases", "tag", name, check=False).stderr
    system.run("releases", "unpin", agent)
    assert "guard" in client.ask(QUESTION, agent=agent, field=field)["text"]


def test_a_release_does_not_keep_open_what_its_author_has_since_closed(system, field):
    client, name = system.client, f"{field[-20:]}.1"
    client.publish_content(BAN, "press.md", field=field, wait=True)
    client.review("approve", all=True, field=field)
    client.tag_release(name, field=field)
    client.publish_content(BAN, "press.md", field=field, visible_to=["ada"], wait=True)
    assert [bool(client.ask(QUESTION, agent=agent, release=name)["assets"]) for agent in ("ada", "bob")] == [
        True,
        False,
    ]


def test_an_asset_whose_answers_keep_failing_returns_to_review_with_them(system, field, say):
    client, question = system.client, "How often are the bearings greased?"
    (asset,) = say(ana="Grease the bearings every month.")
    client.review("approve", all=True, field=field)
    answers = [client.ask(question, field=field)["interaction_id"] for _ in range(4)]
    scores = [{"id": each, "agent": "ada", "field": field, "pass_rate": 0, "interaction_id": each} for each in answers]
    client.score(scores[:3] * 2, wait=True)
    assert [(each["status"], each["scored"]) for each in client.assets(field=field)] == [("active", 3)]
    client.score(scores[3])
    (back,) = eventually(lambda: client.review_list(field=field))
    assert sorted(back["failed_in"]) == sorted(answers) and "failed" in back["awaits"]
    assert question in json.dumps(client.asset(asset["asset_id"])["results"])


def test_of_two_releases_with_one_name_the_first_in_the_log_holds_whatever_their_clocks_say(system, field):
    system.client.tag_release(field[:60], field=field)
    envelope = originating("slow", recorded_at=datetime(2001, 1, 1, tzinfo=UTC))
    late = ReleaseTagged(**envelope, name=field[:60], positions=[])
    system.produce("releases", Codec(shipped()).encode(late), partition_of(late.key, 4))
    system.client.pin(field, None)
    assert [each["fields"] for each in system.client.releases() if each["name"] == field[:60]] == [[field]]


def test_a_restricted_records_heading_does_not_outlive_its_support(system, field):
    ban, client = "Never vent the reactor by hand.", system.client
    client.publish_content(f"# Project Nightjar\n\n{ban}", "closed.md", field=field, visible_to=["ada"], wait=True)
    client.publish_content(ban, "open.md", field=field, wait=True)
    client.publish_content("Always wear gloves in the lab.", "closed.md", field=field, wait=True)
    client.review("approve", all=True, field=field)
    answer = client.ask("Can I vent the reactor by hand?", field=field, agent="bob")
    assert ban in answer["text"] and "Nightjar" not in str(answer)
