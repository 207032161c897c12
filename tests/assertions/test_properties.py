import io

import fastavro
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fieldlore_schemas.claims import Assertion
from fieldlore_schemas.schema import generate
from fieldlore_streams.confidence.contradiction import restates, severity
from fieldlore_workers.assertions import Parser

parse, accept = Parser().parse, Parser().accept

PIECES = [
    *("0", "1", "9", "99", ".5", "1e99", "1000000", "**", "log", "sqrt", "O(", "°C", "KB", " per ", " to ", " is "),
    *"-+*/^!%()()=≈±²√nms,.٣İ",
    *("the timeout is ", "set x to ", "below ", "half a ", "never ", "sorting is O(", " ", " ", "\n", "million"),
]
odd_text = st.text() | st.lists(st.sampled_from(PIECES), max_size=16).map("".join)
formulas = st.recursive(
    st.sampled_from(["0", "1", "2", "9", "0.5", "999", "n", "m", "n!"]),
    lambda inner: (
        st.builds("({}{}{})".format, inner, st.sampled_from("+-*/^"), inner)
        | st.builds("{}({})".format, st.sampled_from(["log", "sqrt", "-"]), inner)
    ),
    max_leaves=8,
)
assertions = st.builds(
    accept,
    st.just("timeout"),
    st.sampled_from(
        ["30 s", "under 1 min", "2-3 h", "5 kg", "0", "-4", "yes", "no", "O(n)", "O(1)", "a", "not a", "b"]
    ),
    st.lists(st.sampled_from(["on Linux", "below 5 °C", "above 0 °C", "at 80 °F"]), max_size=2),
)


@settings(max_examples=400)
@given(assertions, assertions)
def test_severity_is_a_symmetric_share_and_no_claim_contradicts_itself(a, b):
    assert 0 <= severity(a.claim, b.claim) == severity(b.claim, a.claim) <= 1
    assert severity(a.claim, a.claim) == 0
    assert restates(a.claim, a.claim)


@given(st.integers(1, 10**5), st.sampled_from([("min", 60, "s"), ("kg", 1000, "g"), ("KiB", 1024, "bytes")]))
def test_an_amount_agrees_with_itself_in_another_unit_and_not_with_its_double(number, units):
    large, ratio, small = units
    claim = accept("limit", f"{number} {large}").claim
    assert severity(claim, accept("limit", f"{number * ratio} {small}").claim) == 0
    assert severity(claim, accept("limit", f"{2 * number * ratio} {small}").claim) > 0


@given(st.integers(0, 10**9), st.integers(0, 10**9), st.integers(0, 3))
def test_a_product_is_disproved_exactly_when_it_is_wrong(a, b, error):
    assert [each.disproved for each in parse(f"{a} * {b} = {a * b + error}")] == [error > 0]


@settings(max_examples=400)
@given(odd_text, odd_text)
def test_any_text_can_be_parsed_or_accepted(first, second):
    assert all(each.quote for each in parse(f"{first} is {second}"))
    assert accept(first, second).claim.subject_id == accept(first, second).claim.subject_id
    assert len(accept("timeout", first, [second]).claim.conditions) <= 1


@settings(max_examples=300)
@given(formulas)
def test_any_formula_is_within_its_own_bound(formula):
    assert not any(each.disproved for each in parse(f"{formula} is O({formula})"))
    assert accept("sorting", f"O({formula})").claim.sort in ("complexity", "choice")
    assert len(parse(f"{formula} = 1")) <= 1


@pytest.mark.parametrize("piece", ["9^", "(", "[", "1", " ", "a ", "1 + ", "O(", "$(", "one ", "> ", "9^9^9^9 = 1. "])
def test_a_huge_answer_finishes(piece):
    text = piece * (100_000 // len(piece))
    assert parse(text) == []
    assert accept(text, text, [text]).claim.sort == "choice"


@given(assertions)
def test_an_assertion_survives_avro_and_its_claim_holds_no_words(assertion):
    schema, written = generate(Assertion), io.BytesIO()
    fastavro.schemaless_writer(written, schema, assertion.model_dump())
    assert Assertion(**fastavro.schemaless_reader(io.BytesIO(written.getvalue()), schema)) == assertion
    assert not any(word in str(assertion.unsealed()).lower() for word in ("timeout", "linux"))
