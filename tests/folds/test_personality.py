import pytest
from hypothesis import given
from hypothesis import strategies as st

from fieldlore_streams.confidence.fields import BUILT_IN
from fieldlore_streams.confidence.personality import Period, active_weights, bounds, evolved, instructions, neutral

TERMS = {each.name: each for each in BUILT_IN}
SOFTWARE = TERMS["software_engineering"]
QUIET, ERRING = Period(0, 0.5, 0), Period(0, 0.5, 0.5)
fields = st.sampled_from(BUILT_IN)
periods = st.builds(Period, st.floats(-1, 1), st.floats(0, 1), st.floats(0, 1))


@given(fields, st.lists(periods, min_size=1, max_size=4))
def test_traits_move_in_small_steps_and_stay_in_bounds(terms, spells):
    traits = neutral(terms)
    for period in (period for period in spells for _ in range(15)):
        before, traits = traits, evolved(traits, period, terms)
        for trait, (low, high) in bounds(terms).items():
            assert low <= traits[trait] <= high
            assert abs(traits[trait] - before[trait]) <= (0.02 if terms.high_stakes else 0.05) + 1e-12
    assert sum(active_weights(traits, terms).values()) == pytest.approx(1)


@given(fields, st.builds(Period, st.floats(-1, 1), st.floats(0, 0.6), st.floats(0, 0.2)))
def test_neutral_leaves_the_prompt_alone_and_lasts_through_ordinary_times(terms, period):
    assert instructions(neutral(terms), terms) == []
    assert evolved(neutral(terms), period, terms) == neutral(terms)


@pytest.mark.parametrize(
    ("period", "up", "down"),
    [
        (Period(-0.1, 0.5, 0.3), {"analytical_rigor"}, {"assertiveness"}),
        (Period(0.1, 0.7, 0), {"curiosity", "creativity"}, set()),
        (ERRING, {"caution"}, {"assertiveness"}),
    ],
)
def test_each_rule_moves_its_own_traits(period, up, down):
    before = neutral(SOFTWARE)
    after = evolved(before, period, SOFTWARE)
    assert {trait for trait in after if after[trait] > before[trait]} == up
    assert {trait for trait in after if after[trait] < before[trait]} == down


def test_contradictions_make_the_prompt_ever_more_careful_until_quiet_times_undo_it():
    traits, said = neutral(SOFTWARE), []
    for _ in range(4):
        traits = evolved(traits, ERRING, SOFTWARE)
        said += [line.split(" careful")[0] for line in instructions(traits, SOFTWARE) if "careful" in line]
    assert said == ["Be a little more", "Be more", "Be much more"]
    for _ in range(150):
        traits = evolved(traits, QUIET, SOFTWARE)
    assert instructions(traits, SOFTWARE) == []


def test_a_field_of_ones_own_gets_the_bounds_and_weights_of_its_kind():
    diving = SOFTWARE.model_copy(update={"name": "diving", "high_stakes": True})
    assert bounds(diving)["caution"] == (0.70, 0.95)
    assert bounds(TERMS["art"])["caution"] == (0.10, 0.40)
    weights = active_weights(neutral(diving), diving)
    assert weights["caution"] > weights["empathy"] > weights["creativity"]
