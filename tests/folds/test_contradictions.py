import pytest
from hypothesis import given
from hypothesis import strategies as st

from fieldlore_schemas.events.assertions import AnswerParsed, AssetAssertion, ResultOverturned, ResultParsed
from fieldlore_workers.assertions import Parser
from tests.folds.story import confidence, envelope, score

parse = Parser().parse
FIELD = "software_engineering"
THIRTY, SIXTY = "The read timeout is 30 s.", "The read timeout is 60 seconds."


def answer(text, agent="ada", conversation=None, pass_rate=None, assets=()):
    cited = [AssetAssertion(asset_id="a", version=1, assertion=each) for asset in assets for each in parse(asset)]
    about = {"agent": agent, "field": FIELD, "conversation": conversation, "pass_rate": pass_rate}
    return AnswerParsed(**envelope(), **about, parser="test", assertions=parse(text), references=cited)


def result(text):
    return ResultParsed(**envelope(), field=FIELD, parser="test", assertions=parse(text))


def found(*facts):
    return [(event.kind, event.verified) for event in confidence(*facts).events]


def test_an_answer_that_contradicts_itself_is_logical():
    assert found(answer(f"{THIRTY} {SIXTY}")) == [("logical", False)]
    assert found(answer(THIRTY, conversation="c"), answer(SIXTY, conversation="c")) == [("logical", False)]


def test_wrong_arithmetic_is_verified_and_is_a_step_of_its_own():
    story = confidence(score(1), answer("17 * 23 = 381."))
    assert [(event.kind, event.verified) for event in story.events] == [("mathematical", True)]
    assert story.last["confidence"] == pytest.approx(0.8 * 0.6 + 0.2 * 0.6 * (1 - 0.1 * 2))
    assert (story.last["kind"], story.last["count"]) == ("contradiction", 1)


def test_with_its_score_a_contradiction_is_that_steps_penalty():
    (step,) = confidence(answer("17 * 23 = 381.", pass_rate=1)).steps
    assert step["confidence"] == pytest.approx(0.8 * 0.5 + 0.2 * (1 - 0.1 * 2))


def test_two_answers_that_merely_disagree_are_a_dispute():
    assert found(answer(THIRTY), answer(SIXTY)) == [("across_conversations", False)]


def test_other_units_other_conditions_and_other_agents_do_not_contradict():
    assert found(answer(THIRTY), answer("The read timeout is half a minute.")) == []
    assert found(answer(f"On Linux, {THIRTY.lower()}"), answer(f"On Windows, {SIXTY.lower()}")) == []
    assert found(answer(THIRTY), answer(SIXTY, agent="bob")) == []


def test_a_test_result_corrects_an_agent_whichever_comes_first():
    assert found(result(THIRTY), answer(SIXTY)) == found(answer(SIXTY), result(THIRTY)) == [("empirical", True)]


def test_an_agent_is_corrected_once_and_not_punished_for_taking_the_correction():
    assert found(answer(SIXTY), result(THIRTY), result(THIRTY), answer(THIRTY)) == [("empirical", True)]


def test_an_active_asset_corrects_an_agent_unless_a_test_backs_the_agent():
    assert found(answer(SIXTY, assets=[THIRTY])) == [("empirical", True)]
    assert found(result(SIXTY), answer(SIXTY, assets=[THIRTY])) == []


def test_a_later_result_overturns_an_earlier_one():
    first = result(THIRTY)
    (overturned,) = confidence(first, result(SIXTY), answer(SIXTY)).events
    assert isinstance(overturned, ResultOverturned) and overturned.result == first.id


def test_a_premise_binds_only_its_own_answer():
    assert found(result(THIRTY), answer("Assume the read timeout is 5 s.")) == []
    assert found(answer(f"Assume the read timeout is 5 s. {THIRTY}")) == [("logical", False)]


texts = st.sampled_from([THIRTY, SIXTY, "2 + 2 = 5.", "Never enable autocommit.", "Always enable autocommit."])
facts = st.builds(answer, texts, st.sampled_from(["ada", "bob"])) | texts.map(result) | st.floats(0, 1).map(score)


@given(st.lists(facts, max_size=15))
def test_a_contradiction_never_raises_confidence_and_a_restart_forgets_nothing(happened):
    story, before = confidence(), {}
    for fact in happened:
        story.when(fact)
        story.restart()
    for step in story.steps:
        assert step["kind"] != "contradiction" or step["confidence"] <= before.get(step["agent"], 0.5)
        before[step["agent"]] = step["confidence"]
    assert story.events == confidence(*happened).events
    assert b"timeout" not in b"".join(story.saved.values())


@pytest.mark.parametrize(
    "said",
    [
        "Set the read timeout to 60 seconds.",
        "The read timeout should be under 10 s.",
        "Your read timeout is 5 seconds.",
        "The pool size is 5. The pool size should be 30.",
        "Set replicas to 0. Run the migration. Set replicas to 3.",
        "**Basic plan**\n\n- Storage is 10 GB.\n\n**Pro plan**\n\n- Storage is 100 GB.",
        "Option 1: use Redis. Latency is 1 ms. Option 2: use Postgres. Latency is 10 ms.",
    ],
)
def test_advice_steps_and_alternatives_are_not_contradictions(said):
    assert found(result(THIRTY), answer(said)) == found(answer(said), result(THIRTY)) == []


def test_advice_is_still_held_against_advice_and_assets():
    forty, sixty = "Torque the flange bolts to 40 Nm.", "Torque the flange bolts to 60 Nm."
    assert found(answer(forty), answer(sixty)) == [("across_conversations", False)]
    assert found(answer(sixty, assets=[forty])) == [("empirical", True)]
