from functools import reduce
from itertools import accumulate

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fieldlore_streams.confidence.fields import BUILT_IN
from fieldlore_streams.confidence.trust import Trust, after, is_consulted

SURGERY = next(each for each in BUILT_IN if each.name == "surgery")


def having(*conduct):
    return reduce(after, conduct, Trust())


@given(st.lists(st.tuples(st.sampled_from(["cooperated", "lapsed", "bad_faith"]), st.integers(1, 40))))
def test_trust_stays_in_bounds(spells):
    for trust in accumulate((conduct for conduct, times in spells for _ in range(times)), after, initial=Trust()):
        assert 0.10 <= trust.behaviour <= 0.98
        assert 0.10 <= trust.intent <= 0.98


def test_a_lapse_after_a_good_run_is_forgiven_but_the_next_is_not():
    run = ["cooperated"] * 5
    assert having(*run).behaviour == having(*run, "lapsed").behaviour == 0.75
    assert having(*run, "lapsed", "lapsed").behaviour == 0.60
    assert having("lapsed").behaviour == 0.35


def test_bad_faith_is_never_forgiven_and_alone_lowers_intent():
    assert having(*["cooperated"] * 5, "bad_faith").behaviour == 0.60
    assert having("bad_faith").intent < having("lapsed").intent == Trust().intent


def test_an_expert_is_consulted_only_with_both_credentials_and_a_record():
    assert is_consulted(0.9, having(*["cooperated"] * 9), SURGERY)
    assert not is_consulted(0.9, having(*["cooperated"] * 8), SURGERY)
    assert not is_consulted(0.5, having(*["cooperated"] * 20), SURGERY)


def test_unknown_conduct_is_refused():
    with pytest.raises(ValueError, match="cooperated, lapsed, bad_faith"):
        having("helped")
