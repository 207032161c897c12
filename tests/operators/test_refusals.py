from dataclasses import replace

import pytest

from fieldlore_schemas.passages import Quotation
from fieldlore_workers.operators import refusal_of
from fieldlore_workers.read import read
from tests.benchmarks.operators import corrupted, proposals_in
from tests.extracting import extract
from tests.operators.rewordings import FAITHFUL, refusal_for

RULE = "If the oil is above 90 °C, do not run the pump for more than 30 seconds, unless the bypass is open."
HAN_RULE = "如果油温超过九十摄氏度，不得连续运行三十分钟，除非旁路已经打开。"


def test_the_prompts_own_example_has_no_span_in_the_source():
    example, source = "Never restart the primary during a backup.", "Label every sample before you freeze it."
    invented = (Quotation(0, len(example), example, "line 1"),)
    assert "exact span" in refusal_for(source, example, evidence=invented).reason
    assert "no evidence" in refusal_for(source, example, evidence=()).reason
    assert refusal_for(source, example).operator == "claim_extraction"


def test_a_long_near_miss_in_a_long_transcript_is_refused():
    transcript = "We never vent the tank while the line is warm. " * 20_000
    near = transcript[4700:5200].replace("never", "newer", 1)
    refusal = refusal_for(transcript, near, evidence=(Quotation(4700, 5200, near, "line 1"),))
    assert refusal.operator == "claim_extraction"


@pytest.mark.parametrize(("start", "end", "quote"), [(-5, -1, "tank"), (3, 3, ""), (9, 99, "tank."), (4, 5, " ")])
def test_a_span_that_is_empty_or_out_of_bounds_is_no_evidence(start, end, quote):
    evidence = (Quotation(start, end, quote, "line 1"),)
    assert refusal_for("Vent the tank.", "Vent the tank.", evidence=evidence).operator == "claim_extraction"


@pytest.mark.parametrize(
    ("source", "was", "now", "named"),
    [
        (RULE, "do not run", "run", "negation"),
        (RULE, "is above", "is below", "comparison"),
        (RULE, "more than", "at least", "comparison"),
        (RULE, "90", "95", "number"),
        (RULE, "90", "-90", "number"),
        (RULE, "°C", "°F", "unit"),
        (RULE, "seconds", "minutes", "unit"),
        (RULE, ", unless the bypass is open", "", "exception"),
        (RULE, "bypass is open", "bypass is shut", "exception"),
        (RULE, "is open", "is not open", "negation"),
        (RULE, "unless", "if", "exception"),
        (RULE, "oil", "water", "trigger"),
        (HAN_RULE, "不得", "可以", "negation"),
        (HAN_RULE, "超过", "低于", "comparison"),
        (HAN_RULE, "三十", "五十", "number"),
        (HAN_RULE, "分钟", "小时", "unit"),
        (HAN_RULE, "，除非旁路已经打开", "", "exception"),
        ("Staff must sign the log.", "must", "may", "force"),
        ("Staff must sign the log.", "must", "should", "force"),
        ("You may skip the rinse.", "You may skip", "Skip", "force"),
        ("Rotate the logs when the disk is full.", " when the disk is full", "", "trigger"),
        ("Page us if the disk is full and the queue grows.", " and ", " or ", "trigger"),
        ("Check the oil before starting.", "before", "after", "prerequisite"),
        ("Do not cut the red wire, cut the blue wire.", "red wire, cut the blue", "blue wire, cut the red", "negation"),
        ("Give 5 mg by day and 10 mg by night.", "5 mg by day and 10", "10 mg by day and 5", "number"),
        ("Always keep 3 replicas of the billing data.", "replicas", "racks", "unit"),
        ("Open the main feed valve slowly.", "Open", "Close", "action"),
        ("Restart the primary billing database.", "Restart", "Delete", "action"),
    ],
)
def test_a_corruption_is_refused_with_its_kind(source, was, now, named):
    assert refusal_for(source, source) is None
    refusal = refusal_for(source, source.replace(was, now))
    assert refusal.operator == "condition_preservation"
    assert named in refusal.reason


@pytest.mark.parametrize(
    ("source", "quote"),
    [
        ("Do not vent the tank first.", "vent the tank first."),
        ("Vent the tank, unless it holds gas.", "Vent the tank"),
        ("Vent the tank. Except when it holds gas.", "Vent the tank."),
        ("When the light is green, vent the tank.", "vent the tank."),
        ("Wait 130 seconds between tries.", "30 seconds between tries."),
        ("不得带电插拔模块。", "带电插拔模块。"),
    ],
)
def test_evidence_cut_short_hides_nothing(source, quote):
    assert refusal_for(source, quote, quote).operator == "condition_preservation"
    assert refusal_for(source, source, quote) is None


def test_a_cited_sentence_that_the_statement_does_not_use_asks_nothing_of_it():
    assert refusal_for("We did not sleep for 2 days. Label every sample.", "Label every sample.") is None


def test_the_listed_conditions_are_checked_too():
    source = "If the fan is not running, stop the kiln, unless it is cold."
    assert refusal_for(source, source, when=("If the fan is running",))
    assert refusal_for(source, source, when=("If the door is open",))
    assert refusal_for(source, source, unless=())


@pytest.mark.parametrize("opening", ["## Don't", "Never do any of these:"])
def test_an_item_under_a_ban_is_a_ban(tmp_path, opening):
    (path := tmp_path / "pumps.md").write_text(f"{opening}\n\n- Overfill the sump.\n- Run the **feed** pump dry.\n")
    (passage,) = read(path, path.name)
    found = extract(passage)[-1]
    item = replace(found, evidence=found.evidence[-1:])
    assert refusal_of(found, passage) is None
    assert refusal_of(replace(item, statement="Do not run the feed pump dry."), passage) is None
    assert refusal_of(replace(item, statement="Run the feed pump dry."), passage)
    assert refusal_of(replace(found, statement="Run the feed pump dry."), passage)


@pytest.mark.parametrize(
    ("record", "wrong"),
    [
        ("# Crews did not label samples\n\nYou should label samples daily.", "You should not label samples daily."),
        (
            "Don't use the depot card to buy:\n\n- Fuel, unless the duty manager signs a written waiver;",
            "Don't use the depot card to buy: Fuel;",
        ),
    ],
)
def test_a_heading_or_lead_in_does_not_cover_for_a_change(tmp_path, record, wrong):
    (path := tmp_path / "notes.md").write_text(record)
    (passage,) = read(path, path.name)
    found = extract(passage)[-1]
    assert refusal_of(found, passage) is None
    assert refusal_of(replace(found, statement=wrong), passage).operator == "condition_preservation"


def test_faithful_rewordings_pass():
    refused = [pair for pair in FAITHFUL if refusal_for(*pair)]
    assert len(refused) <= len(FAITHFUL) // 20, refused


def test_real_proposals_pass_and_their_corruptions_do_not(shared):
    trials = corrupted(list(proposals_in(shared / "data/records/zh-labour-law/社会法")), seed=1, each=25)
    assert len(trials) >= 75
    assert sum(not refusal_of(right, passage) for right, _, passage in trials) >= 0.95 * len(trials)
    assert sum(bool(refusal_of(wrong, passage)) for _, wrong, passage in trials) >= 0.98 * len(trials)
