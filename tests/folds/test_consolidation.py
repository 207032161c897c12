from hypothesis import given
from hypothesis import strategies as st

from fieldlore_schemas.comparison import Judgment
from fieldlore_schemas.events.library import (
    AnswerScored,
    AssetsCompared,
    Comparison,
    ComparisonsMoved,
    Policy,
    PolicySet,
    Seen,
)
from fieldlore_streams.corpus.assets import is_live
from tests.folds.story import LIBRARY, Story, envelope
from tests.folds.test_library import assets, library, record, review, wording


def judged(story, asset, *found):
    moves = (
        e for e in story.events if isinstance(e, ComparisonsMoved) and not e.done and asset.asset_id in e.asset_ids
    )
    judgments = [
        Judgment(asset_id=other.asset_id, wording_id=other.wording_id, relation=relation, reason="", judge="test")
        for relation, other in found
    ]
    own = {"asset_id": asset.asset_id, "wording_id": asset.wording_id, "due_at": max(e.source_offset for e in moves)}
    return AssetsCompared(
        **envelope(), field="general", comparisons=[Comparison(**own, judgments=judgments)], calls=0, tokens=0
    )


def two(relation, approved=()):
    story = library(*record("r1", "ana's"), *record("r2", "bo's", by="bo"))
    story.when(*(review(assets(story)[n], "approve") for n in approved))
    ana, bo = assets(story)
    story.when(judged(story, bo, (relation, ana)))
    return story


def statuses(story):
    return [asset.status for asset in assets(story)]


def scored(asset, *pass_rates):
    used = [Seen(asset_id=asset.asset_id, version=asset.version)]
    return [
        AnswerScored(**envelope(), field="general", interaction_id=f"i{n}", pass_rate=rate, used=used)
        for n, rate in enumerate(pass_rates)
    ]


def test_agreement_makes_one_asset_that_later_repeats_of_either_wording_support():
    story = two("agreement")
    story.when(*record("r3", "bo's", by="chen"))
    kept, merged = assets(story)
    assert [each.practitioner for each in kept.supports] == ["ana", "bo", "chen"]
    assert (merged.status, merged.successors) == ("retired", [kept.asset_id])


def test_a_split_undoes_a_merge_and_the_judge_cannot_redo_it():
    story = two("agreement")
    story.when(*record("r3", "bo's", by="chen"))
    story.when(review(assets(story)[0], "split"))
    story.when(judged(story, assets(story)[1], ("agreement", assets(story)[0])))
    assert [[each.practitioner for each in asset.supports] for asset in assets(story)] == [["ana"], ["bo", "chen"]]
    assert statuses(story) == ["candidate", "candidate"]


def test_the_pieces_of_a_split_keep_their_support_when_the_record_is_saved_again():
    story = library(*record("r1", "both", source="notes"))
    story.when(review(*assets(story), "split", pieces=[wording("one"), wording("other")]))
    story.when(*record("r2", "both", source="notes"))
    assert [(each.status, each.supports[-1].record_id) for each in assets(story)[1:]] == [("candidate", "r2")] * 2


def test_two_approved_assets_that_agree_are_only_linked():
    story = two("agreement", approved=(0, 1))
    assert statuses(story) == ["active", "active"] and assets(story)[0].links[0].relation == "agreement"


def test_different_conditions_both_stay():
    story = two("different_conditions")
    assert [[link.relation for link in asset.links] for asset in assets(story)] == [["alternative"]] * 2
    assert statuses(story) == ["candidate", "candidate"]


def test_a_newcomer_flags_an_approved_asset_but_does_not_switch_it_off():
    story = two("conflict", approved=(0,))
    assert statuses(story) == ["active", "disputed"] and assets(story)[0].links[0].relation == "conflict"
    (refused,) = story.when(review(assets(story)[1], "approve"))
    assert "review resolve" in refused.reason


def test_a_dispute_ends_by_a_ruling_a_rejection_or_a_correction_of_the_record():
    endings = {"resolve": ["rejected", "active"], "keep_both": ["active", "active"], "reject": ["active", "rejected"]}
    for verdict, after in endings.items():
        story = two("conflict", approved=(0,))
        story.when(review(assets(story)[1], verdict))
        assert statuses(story) == after
    story = two("unresolved")
    story.when(*record("r3", by="bo", source="r2"))
    assert statuses(story) == ["candidate", "retired"] and assets(story)[0].links == []


def test_a_judgment_of_words_that_have_since_been_revised_is_passed_over():
    story = library(*record("r1", "ana's"), *record("r2", "bo's", by="bo"))
    ana, bo = assets(story)
    late = judged(story, bo, ("conflict", ana))
    story.when(review(bo, "revise", wording=wording("better")), late)
    assert statuses(story) == ["candidate", "candidate"]


def test_high_stakes_need_two_reviewers_neither_of_them_an_author():
    story = library(*record("r1", "dose"))

    def approve(reviewer):
        decision = review(*assets(story), "approve", high_stakes=True)
        return story.when(decision.model_copy(update={"reviewer": reviewer}))[0]

    assert "is an author" in approve("Ana").reason
    assert (approve("dana").asset.awaited, statuses(story)) == (1, ["candidate"])
    assert "already approved" in approve("DANA ").reason
    assert approve("eli").asset.status == "active"


def test_one_reviewer_cannot_overturn_an_approved_asset_where_two_are_needed():
    story = two("conflict", approved=(0,))
    story.when(review(assets(story)[1], "resolve", high_stakes=True))
    assert statuses(story) == ["active", "disputed"]


def test_a_policy_approves_only_what_was_compared_and_is_named_as_such():
    story = library(PolicySet(**envelope(), field="general", policy=Policy(approve_from=2)))
    story.when(*record("r1", "same"), *record("r2", "same", by="bo"))
    assert statuses(story) == ["candidate"]
    approved, _ = story.when(judged(story, *assets(story)))
    assert (approved.change, approved.asset.status, approved.asset.reviewed) == ("approved_by_policy", "active", False)
    story.when(*record("r3", by="bo", source="r2"))
    assert statuses(story) == ["candidate"]


def test_rivals_cannot_be_merged():
    story = two("conflict", approved=(0,))
    ana, bo = assets(story)
    (refused,) = story.when(review(bo, "merge", others=[Seen(asset_id=ana.asset_id, version=ana.version)]))
    assert "in dispute" in refused.reason


def test_an_asset_that_keeps_failing_returns_to_review_with_those_answers_and_starts_afresh():
    story = library(*record("r1", "advice"))
    story.when(review(*assets(story), "approve"))
    (old,) = assets(story)
    assert story.when(*scored(old, 1, 0, 0, 0)) == []
    story.when(*scored(old, 0))
    assert statuses(story) == ["candidate"] and len(assets(story)[0].failed_in) == 4
    story.when(review(*assets(story), "approve"))
    story.when(*scored(old, 0, 0, 0, 0), *scored(*assets(story), 0))
    assert statuses(story) == ["active"]


def test_a_failing_constraint_is_flagged_and_keeps_blocking():
    story = library(*record("r1", "ban"))
    story.when(review(*assets(story), "revise", kind="constraint"))
    story.when(review(*assets(story), "approve"))
    story.when(*scored(*assets(story), 0, 0, 0, 0))
    assert statuses(story) == ["active"] and assets(story)[0].failed_in


def test_of_two_approved_rivals_one_is_preferred_only_where_results_clearly_differ():
    story = two("conflict", approved=(0, 1))
    assert statuses(story) == ["disputed", "disputed"]
    ana, bo = assets(story)
    story.when(*scored(ana, *[1] * 5), *scored(bo, 1, 0, 1, 0, 1, 0))
    assert statuses(story) == ["disputed", "disputed"]
    story.when(*scored(ana, *[1] * 25))
    assert statuses(story) == ["active", "candidate"] and assets(story)[0].links[0].relation == "preferred"


ACTS = [
    "approve",
    "reject",
    "resolve",
    "keep_both",
    "merge",
    "split",
    "agreement",
    "conflict",
    "different_conditions",
    "save",
]


@given(st.lists(st.tuples(st.sampled_from(ACTS), st.integers(0, 3), st.integers(0, 3)), max_size=16))
def test_links_stay_mutual_no_supporter_is_lost_and_a_restart_changes_nothing(acts):
    facts = [fact for n in range(4) for fact in record(f"r{n}", f"said {n}", by=f"p{n}", source=f"s{n}")]
    story = library(*facts)
    for number, (act, one, other) in enumerate(acts):
        ours, theirs = assets(story)[one], assets(story)[other]
        if act == "save":
            new = record(f"v{number}", f"said {other}", by=f"p{one}", source=f"s{one}")
        elif act in ("agreement", "conflict", "different_conditions"):
            new = [judged(story, ours, (act, theirs))]
        else:
            new = [
                review(ours, act, others=[Seen(asset_id=theirs.asset_id, version=theirs.version)] * (act == "merge"))
            ]
        facts += new
        story.when(*new)
    now = {asset.asset_id: asset for asset in assets(story)}
    ties = {(asset.asset_id, link.asset_id, link.relation) for asset in now.values() for link in asset.links}
    assert ties == {(other, one, relation) for one, other, relation in ties}
    assert all(is_live(now[one]) and one != other for one, other, relation in ties if relation != "distinct")
    assert not any(now[one].status == now[other].status == "active" for one, other, tie in ties if tie == "conflict")
    backers = {
        each.practitioner
        for asset in now.values()
        if not (asset.successors or asset.outdated)
        for each in asset.supports
    }
    assert backers == {"p0", "p1", "p2", "p3"}
    restarted = Story(LIBRARY)
    for fact in facts:
        restarted.when(fact)
        restarted.restart()
    assert restarted.events == story.events
