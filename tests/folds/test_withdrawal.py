from hypothesis import given
from hypothesis import strategies as st

from fieldlore_schemas.events.records import RecordsWithdrawn
from tests.folds.story import envelope
from tests.folds.test_library import CHECK_DISK, PAGE_EARLY, assets, library, record, review, wording


def withdrawn(*record_ids):
    return RecordsWithdrawn(**envelope(), field="general", record_ids=list(record_ids))


def approved(*facts):
    story = library(*facts)
    story.when(review(assets(story)[0], "approve"))
    return story


def test_an_asset_retires_with_its_last_support_and_cannot_be_approved_again():
    story = approved(*record("r1", CHECK_DISK))
    story.when(withdrawn("r1"))
    (asset,) = assets(story)
    assert (asset.status, asset.supports, asset.worded_from) == ("retired", [], "")
    assert "withdrawn" in story.when(review(asset, "approve"))[0].reason


def test_an_asset_that_another_said_in_the_same_words_stays_active_on_theirs():
    story = approved(*record("r1", CHECK_DISK), *record("r2", CHECK_DISK, by="bo"))
    story.when(withdrawn("r1"))
    (asset,) = assets(story)
    assert (asset.status, asset.wording_id, [each.practitioner for each in asset.supports]) == (
        "active",
        "r2/0",
        ["bo"],
    )


def test_a_revision_of_withdrawn_words_goes_too_and_the_asset_returns_to_review():
    story = library(*record("r1", CHECK_DISK), *record("r2", CHECK_DISK, by="bo"))
    story.when(review(assets(story)[0], "revise", wording=wording("Check the disk before all else.")))
    story.when(review(assets(story)[0], "approve"), withdrawn("r1"))
    assert [(each.status, each.wording_id) for each in assets(story)] == [("candidate", "r2/0")]


def test_what_is_still_being_read_adds_nothing_after_its_withdrawal():
    assert assets(library(withdrawn("r1"), *record("r1", CHECK_DISK))) == []


def test_the_same_words_from_someone_else_later_are_a_candidate_again():
    story = approved(*record("r1", CHECK_DISK))
    story.when(withdrawn("r1"), *record("r2", CHECK_DISK, by="bo"))
    assert [(each.status, each.worded_from) for each in assets(story)] == [("candidate", "r2")]


moves = st.tuples(
    st.sampled_from(["publish", "withdraw", "approve", "merge", "split", "restart"]),
    st.integers(0, 3),
    st.integers(0, 3),
)


@given(st.lists(moves, max_size=16))
def test_no_asset_ever_rests_on_a_withdrawn_record_and_every_live_one_has_words(history):
    story, gone = library(), set()
    for move, one, other in history:
        held = assets(story)
        if move == "publish":
            story.when(
                *record(f"r{one}", *[CHECK_DISK, PAGE_EARLY][other % 2 : other + 1], by=f"p{one}", source=f"s{other}")
            )
        elif move == "withdraw":
            gone.add(f"r{one}")
            story.when(withdrawn(f"r{one}"))
        elif move == "restart":
            story.restart()
        elif held:
            asset, last = held[one % len(held)], held[-1]
            others = [{"asset_id": last.asset_id, "version": last.version}] if move == "merge" else []
            story.when(review(asset, move, others=others))
        for asset in assets(story):
            assert gone.isdisjoint([asset.worded_from, *(each.record_id for each in asset.supports)])
            assert asset.worded_from or asset.status in ("retired", "rejected")
