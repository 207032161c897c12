import pytest
from hypothesis import given
from hypothesis import strategies as st

from fieldlore_schemas.conditions import Conditions
from fieldlore_workers.operators import conditions_of


def spelled(ways):
    return [["NOT " * test.negated + test.words for test in way.tests] for way in ways]


def threshold_in(clause):
    return conditions_of("", [clause], []).trigger[0].tests[0].quantity


@pytest.mark.parametrize(
    ("clause", "ways"),
    [
        ("if the disk is full and the queue isn't empty", [["the disk is full", "NOT the queue is empty"]]),
        ("when the fan stops or the door is open", [["the fan stops"], ["the door is open"]]),
        ("if the load is between 5 and 10 kg", [["the load is between 5 and 10 kg"]]),
        ("if the lag is 30 s or more", [["the lag is 30 s or more"]]),
        ("when research and development is involved", [["research and development is involved"]]),
        ("if the owner of research and development is away", [["the owner of research and development is away"]]),
        ("if A is up and B is up or C is up", [["A is up and B is up or C is up"]]),
        ("if the tank is not clean or dry", [["the tank is not clean or dry"]]),
        ("if it is fixed or code or data is new", [["it is fixed or code or data is new"]]),
        ("before you start", [["before you start"]]),
        ("如果油温超过90℃且风扇未启动", [["油温超过90℃", "NOT 风扇启动"]]),
        ("压力低于2兆帕或者水泵故障时", [["压力低于2兆帕"], ["水泵故障"]]),
    ],
)
def test_a_clause_is_split_only_where_conditions_are_joined(clause, ways):
    assert spelled(conditions_of("", [clause], []).trigger) == ways


@pytest.mark.parametrize(
    ("clause", "expected"),
    [
        ("if the oil is above 90 °C", ("the oil", "above", [90], "°C", 363.15, None, True, False)),
        ("Below -5 °C", ("", "below", [-5], "°C", None, 268.15, False, True)),
        ("if the lag is half a minute or more", ("the lag", "at_least", [0.5], "minute", 30, None, False, False)),
        ("if the load is between 5 and 10 kg", ("the load", "between", [5, 10], "kg", 5, 10, False, False)),
        ("if the load is not more than 5 kg", ("the load", "above", [5], "kg", 5, None, True, False)),
        ("如果等待超过三十分钟", ("等待", "above", [30], "分钟", 1800, None, True, False)),
    ],
)
def test_an_amount_becomes_an_interval_in_si(clause, expected):
    assert tuple(threshold_in(clause).model_dump(exclude={"dimension"}).values()) == expected


@pytest.mark.parametrize(
    "clause",
    [
        "if you see error 503",
        "if the version is above 3.9",
        "if it takes 5 s or 9 s",
        "after 5 minutes",
        "if the lag is above 5 s or unknown",
        "if the oil is above 90 °C for 5 minutes",
    ],
)
def test_an_amount_that_does_not_decide_the_test_is_left_in_words(clause):
    assert threshold_in(clause) is None


def test_trigger_prerequisites_and_exceptions_are_kept_apart():
    statement = "If it rains, open the hatch only after the fan has stopped, unless it is locked or it is night."
    found = conditions_of(statement, ["If it rains", "only after the fan has stopped"], ["it is locked or it is night"])
    assert spelled(found.trigger) == [["it rains"]]
    assert spelled(found.prerequisites) == [["the fan has stopped"]]
    assert spelled(found.exceptions) == [["it is locked"], ["it is night"]]


def test_a_prerequisite_is_found_in_the_statement_alone():
    found = conditions_of("Never weld without first purging the line.", [], [])
    assert spelled(found.prerequisites) == [["purging the line"]]
    assert conditions_of("Label every sample.", [], []) == Conditions()


PIECES = st.sampled_from(
    ["if ", "it is up", " or ", " and ", " not ", "5", "-", " kg", "above ", "超过", "三十", "且", "."]
)
CLAUSES = st.lists(st.lists(PIECES, max_size=30).map("".join), max_size=12)


@given(CLAUSES, CLAUSES)
def test_any_clauses_give_a_bounded_result(when, unless):
    for _, ways in conditions_of(" ".join(when), when, unless):
        assert len(ways) <= 8
        assert all(1 <= len(way.tests) <= 8 for way in ways)
