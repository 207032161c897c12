import math

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from fieldlore_schemas.events.confidence import FieldTerms
from fieldlore_streams.confidence.blending import PRESENT, blended, guarded, smoothed, top_field
from fieldlore_streams.confidence.fields import BUILT_IN

TERMS = {each.name: each for each in BUILT_IN}
GRAVE = [name for name in TERMS if TERMS[name].high_stakes]
distributions = st.dictionaries(st.sampled_from(list(TERMS)), st.floats(1e-6, 1), min_size=1).map(
    lambda counts: {name: count / math.fsum(counts.values()) for name, count in counts.items()}
)


@settings(max_examples=200)
@given(distributions)
@example(
    dict.fromkeys(GRAVE, 0.06) | {"art": 0.18} | dict.fromkeys(["general", "education", "stem_research"], 0.52 / 3)
)
@example({"general": 0.79, "law": 0.15, "medicine": 0.06})
def test_a_high_stakes_field_that_is_present_keeps_its_share_and_the_top_field_its_place(before):
    after = guarded(before, TERMS)
    assert sum(after.values()) == pytest.approx(1)
    assert all(after[name] >= 0.15 for name in GRAVE if before.get(name, 0) > PRESENT)
    assert after[top_field(before)] == pytest.approx(max(after.values()))


def test_a_hint_of_medicine_is_raised_but_a_trace_is_not():
    assert guarded({"general": 0.92, "medicine": 0.08}, TERMS) == pytest.approx({"general": 0.85, "medicine": 0.15})
    assert guarded({"general": 0.999, "medicine": 0.001}, TERMS)["medicine"] == pytest.approx(0.001)


def test_with_more_high_stakes_fields_than_there_is_room_for_the_likeliest_are_raised():
    own = {f"ward_{number}": TERMS["surgery"] for number in range(8)}
    after = guarded({name: 10 - number / 2 for number, name in enumerate(own)}, own)
    assert [name for name in own if after[name] >= 0.15] == list(own)[:6]
    assert sum(after.values()) == pytest.approx(1)
    assert top_field(after) == "ward_0"


def test_medicine_outlasts_five_turns_of_small_talk_and_then_fades():
    turns = [{"medicine": 1.0}, *[{"general": 1.0}] * 9]
    assert smoothed(turns[:2], TERMS) == pytest.approx({"medicine": 0.6, "general": 0.4})
    assert smoothed(turns[:6], TERMS)["medicine"] == 0.15
    assert smoothed(turns, TERMS)["medicine"] == pytest.approx(0.6**9)


def test_terms_are_blended_by_probability_and_named_for_the_top_field():
    terms = blended({"software_engineering": 0.8, "medicine": 0.2}, TERMS)
    assert terms.name == "software_engineering"
    assert (terms.confidence_floor, terms.efficacy_weight) == pytest.approx((0.75, 0.48))
    assert blended({"law": 1}, TERMS) == TERMS["law"]


def test_doubt_moves_the_floor_toward_the_strictest_field_present():
    six = ["law", "general", "art", "education", "stem_research", "creative_writing"]
    mean, doubt = sum(TERMS[name].confidence_floor for name in six) / 6, math.log(6) / math.log(12)
    floor = blended(dict.fromkeys(six, 1 / 6) | {"surgery": 0}, TERMS).confidence_floor
    assert floor == pytest.approx(mean + doubt * (0.85 - mean))


@given(distributions)
def test_blended_terms_are_valid_and_lie_between_their_fields(shares):
    terms = FieldTerms.model_validate(blended(shares, TERMS).model_dump())
    floors = [TERMS[name].confidence_floor for name in shares]
    assert min(floors) - 1e-9 <= terms.confidence_floor <= max(floors) + 1e-9


@pytest.mark.parametrize(
    ("turns", "why"),
    [([{"medecine": 1}], "the fields are"), ([{}], "no distribution"), ([{"law": math.nan}], "give"), ([], "no turns")],
)
def test_what_is_no_distribution_over_known_fields_is_refused(turns, why):
    with pytest.raises(ValueError, match=why):
        smoothed(turns, TERMS)
