import math
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fieldlore_schemas.events.confidence import Audience, EngagementReported, FieldDefined, GateChanged
from fieldlore_streams.confidence.fields import BUILT_IN
from tests.folds.story import confidence, envelope, score

TERMS = {terms.name: terms for terms in BUILT_IN}


def test_pass_rates_1_1_0_give_the_check_values():
    steps = confidence(score(1), score(1), score(0)).steps
    assert [step["confidence"] for step in steps] == pytest.approx([0.6, 0.68, 0.544])


def test_a_steady_pass_rate_with_a_penalty_settles_where_the_formula_says():
    story = confidence(*(score(0.85, contradiction_penalty=0.05) for _ in range(100)))
    assert story.last["confidence"] == pytest.approx(0.765)


def test_a_drop_of_015_is_within_001_again_after_13_steps():
    story = confidence(*(score(0.9) for _ in range(200)), score(0.15), *(score(0.9) for _ in range(13)))
    dropped, *_, twelfth, thirteenth = (0.9 - step["confidence"] for step in story.steps[-14:])
    assert dropped == pytest.approx(0.15) and thirteenth < 0.01 < twelfth


def test_efficacy_is_unmeasured_until_a_baseline_is_reported_and_then_can_close_the_gate():
    story = confidence(*(score(1) for _ in range(30)))
    assert (story.last["efficacy"], story.last["shortfall"]) == (None, "none")
    (closed,) = story.when(score(1, baseline_ratio=3))
    assert story.last["efficacy"] == pytest.approx(0.8 * 0.5 + 0.2 * 0.75)
    assert (closed.gate, closed.reason) == ("closed", "efficacy 0.550 is below the floor of 0.65")


def test_curiosity_grows_on_familiar_tasks_and_a_novel_one_resets_it():
    *_, bored, fresh = confidence(score(0.5), score(0.5), score(0.5), score(0.5, novel=True)).steps
    assert bored["curiosity"] == pytest.approx(0.9 * 0.5 * (1 + 0.08 * math.log(4)))
    assert fresh["curiosity"] == pytest.approx(0.45)
    assert fresh["utility"] == pytest.approx(0.55 * 0.5 + 0.35 * 0.5 + 0.1 * 0.45)


def test_curiosity_is_capped_for_an_agent_that_has_earned_nothing():
    last = confidence(*(score(0, baseline_ratio=0) for _ in range(20))).last
    assert 0.1 * last["curiosity"] == pytest.approx(last["utility"] / 2)


def test_creative_efficacy_is_content_times_discoverability():
    work, baseline = Audience(views=300, purchases=30, likes=60), Audience(views=100)
    story = confidence(EngagementReported(**envelope(), agent="ada", field="art", work=work, baseline=baseline))
    content, discoverability = 3 / 4, 3 / 4  # three times the engagement for a view, and three times the views
    assert story.last["efficacy"] == pytest.approx(0.8 * 0.5 + 0.2 * content * discoverability)
    assert (story.last["count"], story.last["shortfall"]) == (0, "evidence")


def test_a_lucky_start_does_not_open_a_gate():
    story = confidence(*(score(1, field="surgery") for _ in range(20)))
    assert story.last["confidence"] > 0.95 and story.last["shortfall"] == "evidence" and not story.events


def test_raising_a_floor_closes_gates_at_once_and_an_older_definition_does_not_undo_it():
    story = confidence(*(score(0.9, agent) for agent in ("ada", "bob") for _ in range(60)))
    usual = TERMS["software_engineering"]
    closed = story.when(
        FieldDefined(**envelope(), version=3, terms=usual.model_copy(update={"confidence_floor": 0.95}))
    )
    assert [(each.agent, each.gate) for each in closed] == [("ada", "closed"), ("bob", "closed")]
    assert story.when(FieldDefined(**envelope(), version=2, terms=usual)) == []


def test_an_id_counts_once_for_an_agent_but_two_agents_may_share_it():
    story = confidence(score(1, id="q1"), score(0, id="q1"), score(1, "bob", id="q1"))
    story.when(score(0, id="q1"))
    assert [(step["agent"], step["count"]) for step in story.steps] == [("ada", 1), ("bob", 1)]


def test_an_unknown_field_is_refused_with_the_known_ones():
    story = confidence(score(1, field="sugery"), score(1))
    assert "surgery" in story.events[0].reason and len(story.steps) == 1


def test_a_fall_in_the_pass_rate_is_reported_as_drift():
    story = confidence(*(score(1) for _ in range(300)), *(score(n % 2) for n in range(100)))
    assert [event.direction for event in story.events if not isinstance(event, GateChanged)] == ["down"]


def share_open(field, pass_rate):
    dice, template = random.Random(f"{field}{pass_rate}"), score(1, field=field)
    story = confidence(
        *(
            template.model_copy(update={"id": str(n), "pass_rate": float(dice.random() < pass_rate)})
            for n in range(20_000)
        )
    )
    return sum(step["shortfall"] == "none" for step in story.steps) / 20_000


@pytest.mark.parametrize("field", ["surgery", "law", "software_engineering", "general", "art"])
def test_an_agent_five_points_below_its_floor_is_open_under_1_percent_of_the_time(field):
    assert share_open(field, TERMS[field].confidence_floor - 0.05) < 0.01


def test_an_agent_at_099_against_a_floor_of_095_is_open_over_90_percent_of_the_time():
    assert share_open("surgery", 0.99) > 0.9


scores = st.builds(
    score,
    st.floats(0, 1),
    agent=st.sampled_from(["ada", "a/b"]),
    field=st.sampled_from(["surgery", "stem_research", "creative_writing"]),
    id=st.integers(0, 60).map(str),
    contradiction_penalty=st.floats(0, 1e6),
    baseline_ratio=st.none() | st.floats(0, 1e9),
    novel=st.booleans(),
)


@given(st.lists(scores, max_size=40))
def test_confidence_stays_in_bounds_and_curiosity_under_half_of_utility(facts):
    for step in confidence(*facts).steps:
        assert 0 <= step["confidence"] <= 1 and 0 < step["forecast"] < 1
        assert TERMS[step["field"]].curiosity_weight * step["curiosity"] <= step["utility"] / 2 + 1e-12


@given(st.lists(scores, min_size=1, max_size=20))
def test_a_penalty_never_raises_confidence(facts):
    clean = [fact.model_copy(update={"contradiction_penalty": 0}) for fact in facts]
    for penalised, spared in zip(confidence(*facts).steps, confidence(*clean).steps, strict=True):
        assert penalised["confidence"] <= spared["confidence"]


@given(st.lists(st.lists(scores | st.builds(score, st.just(1.0), field=st.just("art")), max_size=9), max_size=6))
def test_batching_and_restarts_change_no_result(batches):
    whole, pieces = confidence(*(fact for batch in batches for fact in batch)), confidence()
    for batch in batches:
        pieces.when(*batch)
        pieces.restart()
    assert (pieces.steps, pieces.events) == (whole.steps, whole.events)


def test_many_pairs_survive_restarts():
    story = confidence()
    for agents in (100, 300, 1000):
        story.when(*(score(1, f"agent-{n}") for n in range(agents)))
        story.restart()
    assert [step["count"] for step in story.steps[-1000:]] == [3] * 100 + [2] * 200 + [1] * 700
