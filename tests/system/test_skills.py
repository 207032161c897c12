import csv
import io
import json
from pathlib import Path

from markdown_it import MarkdownIt
from skills_ref import validate

RUNBOOK = """# Failover: orders --- <b>urgent</b>

If replica lag is below 60 seconds, fail over as follows:

1. Announce the failover in the incident channel.
2. Set the target:
   ```
   TARGET=$(pick-replica $CLUSTER)
   ```
3. Pause writes with `pooler pause --port <pooler port>`.
4. Promote the replica with `promote $TARGET`. If it does not start, escalate to the database team.
5. Confirm that a test order goes through.

Never promote a replica while a backup is running.
"""


def approved(system, field, content, name="notes.md", **about):
    system.client.publish_content(content, name, field=field, wait=True, **about)
    system.client.review("approve", all=True, field=field)


def test_a_procedure_becomes_a_skill_with_inputs_checks_and_the_constraint_that_bears_on_it(system, field):
    approved(system, field, RUNBOOK)
    (listed,) = system.json("skills", "list", "--field", field)
    (skill,) = system.json("skills", "show", listed["name"])
    inputs = [(each["name"], each["type"], each["unit"]) for each in skill["inputs"]]
    assert inputs == [
        ("replica_lag", "number", "seconds"),
        ("cluster", "string", None),
        ("pooler_port", "integer", None),
    ]
    assert [step["depends_on"] for step in skill["steps"]] == [[], [1], [2], [2, 3], [4]]
    assert skill["steps"][1]["commands"] == ["TARGET=$(pick-replica $CLUSTER)"]
    assert skill["checks"] == ["Confirm that a test order goes through."]
    assert skill["stop_conditions"] == ["If it does not start, escalate to the database team"]
    assert "Never promote a replica while a backup is running." in [each["statement"] for each in skill["bearing"]]


def test_an_export_validates_whatever_its_description_holds_and_adds_nothing_if_published(system, field, tmp_path):
    approved(system, field, RUNBOOK.replace("If replica lag is below 60 seconds, fail over as follows:\n\n", ""))
    approved(system, field, "# 更换滤芯\n\n1. 关闭进水阀。\n2. 拆下旧滤芯。\n3. 安装新滤芯。\n", "滤芯.md")
    approved(
        system,
        field,
        "# Secret\n\n1. Open the safe.\n2. Copy the key.\n3. Lock the safe.\n",
        "safe.md",
        visible_to=["ada"],
    )
    written = system.json("skills", "export", tmp_path, "--field", field)
    assert len(written) == 2 and not any(validate(Path(each["path"])) for each in written)
    assert len(system.client.skills(field=field, agent="ada")) == 3
    for form in ("md", "csv", "jsonl"):
        system.run("export", tmp_path / f"library.{form}", "--field", field)
    before = system.client.assets(field=field)
    system.client.publish(tmp_path, field=field, practitioner="bo", wait=True)
    assert system.client.assets(field=field) == before
    Path(written[0]["path"], "SKILL.md").write_text("my own")
    assert "not written by fieldlore" in system.run("skills", "export", tmp_path, "--field", field, check=False).stderr


def test_in_an_exported_library_words_stay_words(system, field):
    said = "=HYPERLINK(1) <script>x</script> [a](b) *never*"
    approved(system, field, "Never bypass the interlock on the press.", practitioner="@ana")
    system.client.revise(system.client.assets(field=field)[0]["asset_id"], statement=said)
    (row,) = csv.DictReader(io.StringIO(system.client.export("csv", field=field).decode("utf-8-sig")))
    assert (row["statement"], row["practitioners"]) == (f"'{said}", "'@ana")
    assert json.loads(system.client.export("jsonl", field=field))["statement"] == said
    page = MarkdownIt().render(system.client.export("md", field=field).decode())
    assert said.replace("<", "&lt;").replace(">", "&gt;") in page


def test_runbooks_become_valid_skills_in_their_own_order_and_stubs_give_none(system, field, shared, tmp_path):
    runbooks = shared / "data/records/ops-prometheus-runbooks"
    published = system.client.publish(sorted(runbooks.rglob("*.md"))[::4], field=field, wait=True)
    system.client.review("approve", all=True, field=field)
    skills = system.client.skills(field=field)
    assert len(skills) >= 11
    for skill in skills:
        own = [span["start"] for span in skill["evidence"] if span["record_id"] == skill["evidence"][0]["record_id"]]
        assert own == sorted(own)
    stubs = {each["record_id"] for each in published if Path(each["path"]).read_text().count("TODO\n") >= 3}
    assert stubs and stubs.isdisjoint(span["record_id"] for skill in skills for span in skill["evidence"])
    assert [validate(Path(each["path"])) for each in system.client.export_skills(tmp_path, field=field)] == [[]] * len(
        skills
    )
