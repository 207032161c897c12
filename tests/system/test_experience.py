import json

import pytest

from fieldlore import FieldloreError

REPORT = """# Night shift on line 2

We were running the press on the night shift. The gauge showed an oil temperature of 95 °C, and the pump was noisy.
I stopped the press and replaced the filter.

Never bypass the interlock on the press.

Call the Shift Supervisor (SS) before you restart the press. The SS must sign the log.
"""


@pytest.fixture
def report(system, field):
    about = {"field": field, "practitioner": "ana", "consent": "advice", "visible_to": ["ada"]}
    return system.client.publish_content(REPORT, "line-2.md", wait=True, **about)


def test_a_case_sorts_what_was_said_and_names_what_was_not(system, field, report):
    (listed,) = system.json("cases", "--field", field)
    (case,) = system.json("cases", listed["case_id"])
    assert listed["missing"] == case["missing"] and "judgment" in case["missing"]
    done = [each["quote"] for each in case["elements"]["action"] if each["distinction"] == "completed"]
    assert "I stopped the press and replaced the filter." in done
    assert any("Never bypass" in each["quote"] for each in case["layers"]["constraint"])
    assert all(REPORT[e["start"] : e["end"]] == e["quote"] for said in case["elements"].values() for e in said)
    assert {REPORT[start:end] for each in case["anchors"] if each["term"] == "SS" for start, end in each["at"]} == {
        "SS"
    }
    assert "judgment: missing" in system.run("cases", listed["case_id"]).stdout
    system.client.publish_content("Never oil the belt.", "line-2.md", field=field, practitioner="ana", wait=True)
    assert [each["record_id"] != report["record_id"] for each in system.client.cases(field=field)] == [True]


def test_an_interview_asks_why_first_and_publishes_the_answers_on_the_same_terms(system, field, report):
    first, *others = asked = system.json("interview", "--field", field, "--limit", 50)
    assert first["element"] == "judgment" and first["usefulness"] >= max(each["usefulness"] for each in others)
    of_case = next(each for each in asked if not each["asset_id"])
    why = "Never trust the guard alone, because it can stick open."
    said = system.run("interview", "--field", field, "--practitioner", "ana", "--wait", stdin=f"{why}\n\n".encode())
    assert first["question"] in said.stdout
    second = system.json("interview", "--field", field)[0]
    lines = json.dumps({"gap_id": second["gap_id"], "answer": "A clogged filter had starved the pump before."}).encode()
    (record,) = system.json("interview", "--answers", "-", "--field", field, "--wait", stdin=lines)
    assert [record[key] for key in ("status", "practitioner", "consent", "visible_to")] == [
        "done",
        "ana",
        "advice",
        ["ada"],
    ]
    assert why in [asset["statement"] for asset in system.client.assets(field=field)]
    assert "judgment" not in system.client.case(of_case["case_id"])["missing"]
    left = {each["gap_id"] for each in system.client.interview(field=field, limit=50)}
    assert left and left <= {each["gap_id"] for each in others} - {second["gap_id"]}


def test_the_glossary_learns_an_abbreviation_and_a_reviewer_edits_it(system, field, report):
    (entry,) = system.json("glossary", "--field", field, "--search", "supervisor")
    assert (entry["term"], entry["aliases"]) == ("Shift Supervisor", ["SS"])
    system.run("glossary", "define", "oil temperature", "--field", field, "--alias", "油温", "--unit", "°C")
    system.run("glossary", "define", "oil temperature", "--field", field, "--meaning", "At the pump's outlet")
    (entry,) = system.client.glossary(field=field, search="油温")
    assert (entry["term"], entry["unit"], entry["meaning"]) == ("oil temperature", "°C", "At the pump's outlet")
    with pytest.raises(FieldloreError, match="cannot be converted"):
        system.client.define_term("oil temperature", field=field, unit="smidgens")
    system.run("glossary", "remove", "oil temperature", "--field", field)
    assert system.client.glossary(field=field, search="oil temperature") == []


def test_a_reviewer_adds_the_basis_that_the_record_lacks_and_it_outlasts_a_rewording(system, field, report):
    (ban,) = (each for each in system.client.assets(field=field) if "interlock" in each["statement"])
    assert (ban["structure"]["demand"], ban["structure"]["basis"]) == ([ban["statement"]], [])
    system.run("review", "revise", ban["asset_id"], "--basis", "It guards your hands.")
    system.run("review", "revise", ban["asset_id"], "--statement", "Never bridge the interlock.")
    (held,) = (each["structure"] for each in system.client.assets(field=field) if each["asset_id"] == ban["asset_id"])
    assert (held["demand"], held["basis"]) == (["Never bridge the interlock."], ["It guards your hands."])


def test_small_talk_boilerplate_and_our_own_answer_give_no_asset_and_no_support(system, field, report):
    system.client.review("approve", all=True, field=field)
    before, asked = system.client.assets(field=field), ("ask", "May I bypass the interlock?", "--agent", "ada")
    (answer,) = system.json(*asked, "--field", field)
    assert answer["assets"]
    junk = {
        "chat.txt": "Hi Bo! How was your weekend? You should try the new café. Don't worry about the slides.",
        "banner.html": "<p>We use cookies to improve your experience. Click Accept to continue.</p>",
        "answer.md": answer["text"],
        "answer.json": json.dumps(answer),
        "terminal.txt": system.run(*asked, "--field", field).stdout,
        "assets.jsonl": system.run("assets", "--field", field, "--json").stdout,
    }
    for name, content in junk.items():
        record = system.client.publish_content(content, name, field=field, practitioner="bo", wait=True)
        assert (name, record["status"], record["assets"]) == (name, "done", 0)
    assert system.client.assets(field=field) == before
    noted = f"{answer['text']}\n\nAlways wear ear protection near the press."
    assert system.client.publish_content(noted, field=field, practitioner="bo", wait=True)["assets"] == 1
