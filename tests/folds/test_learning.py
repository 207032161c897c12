from hypothesis import given
from hypothesis import strategies as st

from fieldlore_schemas.events.calibrations import AdapterDeployed, CalibrationEnded, CalibrationRequested, Weights
from fieldlore_streams.confidence.fields import BUILT_IN
from fieldlore_streams.learning.lessons import held_out_tasks, lessons_of
from fieldlore_streams.learning.pairs import from_corrections, from_scores
from fieldlore_streams.learning.registry import Registry
from tests.folds.story import envelope

FIELDS = {each.name: each for each in BUILT_IN}


def answer(draft, pass_rate, prompt="Why?", field="software_engineering", **more):
    own = {"baseline_ratio": None, "contradiction_penalty": 0, "rests_on": [draft]} | more
    return own | {"draft": draft, "pass_rate": pass_rate, "prompt": prompt, "field": field}


def paired(*answers):
    return [(each.chosen, each.rejected) for each in from_scores(answers, FIELDS)]


def test_answers_to_one_task_pair_only_where_their_own_utility_differs_by_the_margin():
    assert paired(answer("a", 1), answer("b", 0, prompt=" why "), answer("c", 0.95), answer("d", 0, prompt="How?")) == [
        ("a", "b")
    ]
    assert paired(answer("a", 1, contradiction_penalty=0.3), answer("b", 0.8)) == [("b", "a")]
    assert paired(answer("a", 1, baseline_ratio=0.2), answer("b", 0.9, baseline_ratio=3)) == [("b", "a")]
    assert paired(answer("a", 1), answer("a", 0)) == []
    assert all(paired(answer("a", 1, field=name), answer("b", 0, field=name)) for name in FIELDS)


def test_an_answer_with_two_mistakes_makes_one_pair_with_both_put_right():
    shared = answer("It is red. It is hot. Go.", 0) | {"interaction_id": "i"}
    mended = [shared | {"said": "It is red.", "against": "It is blue."}, shared | {"said": "hot", "against": "cold"}]
    assert [each.chosen for each in from_corrections(mended)] == ["It is blue. It is cold. Go."]


def pair(number, task, origin):
    words = {"prompt": "", "chosen": f"a{number}", "rejected": f"b{number}"}
    return words | {"id": f"p{number}", "task": f"t{task}", "origin": origin, "field": "law", "weight": 5}


@given(
    st.lists(st.tuples(st.integers(0, 30), st.sampled_from(["scores", "golden", "held_out"])), max_size=60),
    st.sets(st.integers(0, 30)),
)
def test_a_held_out_task_is_never_trained_on_golden_or_one_that_was_trained_before(given, trained):
    pairs, earlier = [pair(number, *each) for number, each in enumerate(given)], {f"t{each}" for each in trained}
    lessons = lessons_of(pairs, held_out_tasks(pairs, earlier), (), 0)
    checked, taught = ({each.task for each in lessons if (each.part == "held_out") == side} for side in (True, False))
    assert checked.isdisjoint(taught | earlier | {each["task"] for each in pairs if each["origin"] == "golden"})


def test_new_replayed_and_golden_pairs_weigh_as_their_shares_of_the_multiplier():
    pairs = [pair(0, 0, "scores"), pair(1, 1, "expert"), pair(2, 2, "golden")]
    assert [(each.part, each.weight) for each in lessons_of(pairs, (), {"p1"}, 0)] == [
        ("new", 5),
        ("replay", 2.5),
        ("golden", 3.5),
    ]


def run(registry, name, outcome="passed", release=False, rests_on=()):
    now = registry.in_use("answers", "base")
    start = registry.weights(now, "base")
    own = {"parent": now, "replaces": now, "start": start, "incumbent": start, "rests_on": list(rests_on)}
    registry.apply(
        CalibrationRequested(**envelope(id=name), target="answers", release=release, seed=0, lessons=[], **own)
    )
    blank = {"reason": "", "revision": "", "figures": [], "results": []}
    return CalibrationEnded(
        **envelope(), run_id=name, outcome=outcome, blob=None if release else f"{name}.zip", **blank
    )


def test_only_a_pass_deploys_and_not_over_a_rollback_made_meanwhile():
    registry = Registry()
    registry.apply(run(registry, "one"))
    registry.apply(run(registry, "two", "rejected"))
    late = run(registry, "three")
    assert [registry.status(each) for each in registry.runs] == ["deployed", "rejected", "running"]
    registry.apply(AdapterDeployed(**envelope(), target="answers", run_id=None))
    registry.apply(late)
    assert (registry.in_use("answers", "base"), registry.status("three")) == (None, "passed")


def test_a_release_is_a_new_base_and_inherits_a_flag():
    registry = Registry()
    registry.apply(run(registry, "one", rests_on=["r-1"]))
    registry.apply(run(registry, "two", release=True))
    registry.apply(run(registry, "three"))
    assert registry.weights("three", "base") == Weights(base="base", merged=["one.zip"], adapter="three.zip")
    assert [registry.model_name(each, "base") for each in registry.runs] == ["base", "base+two", "base+two"]
    assert registry.is_flagged("three", {"r-1"}) and not registry.is_flagged("three", {"r-2"})
    assert registry.in_use("answers", "another base") is None
