from hypothesis import given
from hypothesis import strategies as st

from fieldlore_schemas.conditions import Conditions
from fieldlore_schemas.events.library import AssetChanged, ReviewDecided
from fieldlore_schemas.events.records import Candidate, Extraction, PassageExtracted, RecordExtracted, Usage, Wording
from tests.folds.story import LIBRARY, Story, envelope

CHECK_DISK, PAGE_EARLY = "Check the disk first.", "Page early."


def wording(statement):
    return Wording(
        statement=statement,
        topic="",
        when=[],
        unless=[],
        conditions=Conditions(),
        parts=[],
        embedder="test",
        vector=b"",
        plain_vector=b"",
    )


def record(record_id, *statements, by="ana", source=None, again=False):
    about = {"field": "general", "record_id": record_id, "source": source or record_id, "again": again}
    candidates = [
        Candidate(
            candidate_id=f"{record_id}/{n}",
            fingerprint=str(hash(statement)),
            kind="rule",
            case_id="k",
            practitioner=by,
            happened_at=envelope()["happened_at"],
            wording=wording(statement),
            evidence=[],
        )
        for n, statement in enumerate(statements)
    ]
    found = Extraction(extractor="test", candidates=candidates, cases=[], refused=[], usage=Usage())
    cause = envelope()["id"]
    passage = PassageExtracted(**envelope(cause=cause), **about, start=0, text="", visible_to=[], extraction=found)
    return passage, RecordExtracted(**envelope(cause=cause), **about)


def review(asset, verdict, **more):
    seen = {"field": asset.field, "asset_id": asset.asset_id, "version": asset.version}
    return ReviewDecided(**envelope(), **seen, verdict=verdict, reviewer="dana", reason="", **more)


def library(*facts):
    story = Story(LIBRARY)
    story.when(*facts)
    return story


def assets(story):
    return list({e.asset.asset_id: e.asset for e in story.events if isinstance(e, AssetChanged)}.values())


def test_one_rule_from_three_people_one_of_them_twice_is_one_asset_with_three_supporters():
    story = library(*record("r1", CHECK_DISK, CHECK_DISK), *record("r2", CHECK_DISK, by="bo"))
    story.when(*record("r3", CHECK_DISK, by="chen"))
    (asset,) = assets(story)
    assert [support.practitioner for support in asset.supports] == ["ana", "bo", "chen"]
    assert asset.status == "candidate"


def test_of_two_reviews_of_one_version_the_second_is_refused():
    story = library(*record("r1", CHECK_DISK))
    (asset,) = assets(story)
    won, lost = story.when(review(asset, "approve"), review(asset, "reject"))
    assert won.asset.status == "active"
    assert "saw version 1, but the asset is at version 2" in lost.reason


def test_a_revision_takes_the_reviewers_words_and_awaits_approval_again():
    story = library(*record("r1", CHECK_DISK))
    story.when(review(*assets(story), "approve"))
    revision = review(*assets(story), "revise", wording=wording("Check the data disk first."))
    revised, _ = story.when(revision)
    assert (revised.asset.status, revised.asset.wording_id) == ("candidate", revision.id)


def test_a_rejected_asset_stays_rejected_when_someone_else_says_it():
    story = library(*record("r1", CHECK_DISK))
    story.when(review(*assets(story), "reject"), *record("r2", CHECK_DISK, by="bo"))
    assert [asset.status for asset in assets(story)] == ["rejected"]


def test_the_same_record_published_twice_at_once_is_done_once():
    (passage, end), (passage_again, end_again) = record("r1", CHECK_DISK), record("r1", CHECK_DISK)
    proposed, _, first, second = library(passage, passage_again, end, end_again).events
    assert (proposed.change, first.fate, second.fate) == ("proposed", "done", "duplicate")


def test_a_new_version_keeps_approvals_and_sends_back_only_what_it_no_longer_says():
    story = library(*record("r1", CHECK_DISK, PAGE_EARLY, source="notes"))
    story.when(*(review(asset, "approve") for asset in assets(story)))
    *_, settled = story.when(*record("r2", CHECK_DISK, source="notes"))
    kept, lost = assets(story)
    assert (kept.status, [support.record_id for support in kept.supports]) == ("active", ["r2"])
    assert (lost.status, lost.outdated) == ("candidate", True)
    assert (settled.version, settled.replaces) == (2, "r1")


def test_going_back_to_an_earlier_version_revives_what_it_said():
    story = library(*record("r1", PAGE_EARLY, source="notes"), *record("r2", CHECK_DISK, source="notes"))
    assert [asset.status for asset in assets(story)] == ["retired", "candidate"]
    story.when(*record("r1", PAGE_EARLY, source="notes"))
    assert [asset.status for asset in assets(story)] == ["candidate", "retired"]


@given(st.lists(st.tuples(st.integers(0, 7), st.sampled_from("xy")), max_size=10))
def test_a_restart_between_any_two_facts_changes_nothing(published):
    said = [[rule for bit, rule in enumerate("abc") if content >> bit & 1] for content in range(8)]
    facts = [fact for n, source in published for fact in record(f"r{n}", *said[n], source=source)]
    restarted = Story(LIBRARY)
    for fact in facts:
        restarted.when(fact)
        restarted.restart()
    assert restarted.events == library(*facts).events


def test_the_saved_state_holds_no_words():
    story = library(*record("r1", CHECK_DISK))
    story.restart()
    assert story.saved and b"disk" not in b"".join(story.saved.values())


def test_extracting_again_keeps_reviews_and_retires_only_unreviewed_leftovers():
    story = library(*record("r1", "approved", "rejected", "revised", "left over", "found twice"))
    approved, rejected, revised, *_ = assets(story)
    story.when(review(approved, "approve"), review(rejected, "reject"), review(revised, "revise", kind="skill"))
    *_, settled = story.when(*record("r1", "rejected", "found twice", "new", again=True))
    assert [asset.status for asset in assets(story)] == [
        "active",
        "rejected",
        "candidate",
        "retired",
        "candidate",
        "candidate",
    ]
    assert (settled.fate, settled.version) == ("done", 1)


def test_extracting_a_replaced_version_again_does_not_bring_it_back():
    story = library(*record("r1", PAGE_EARLY, source="notes"), *record("r2", CHECK_DISK, source="notes"))
    assert [event.fate for event in story.when(*record("r1", PAGE_EARLY, source="notes", again=True))] == ["duplicate"]


def test_a_version_that_failed_midway_stops_counting_once_a_later_one_is_done():
    story = library(*record("r1", CHECK_DISK, source="notes"))
    story.when(review(*assets(story), "approve"), record("r2", CHECK_DISK, source="notes")[0])
    story.restart()
    story.when(*record("r3", PAGE_EARLY, source="notes"))
    assert [(asset.status, asset.outdated) for asset in assets(story)] == [("candidate", True), ("candidate", False)]


def test_boilerplate_in_every_row_keeps_a_bounded_list_of_supporters():
    story = library(*(record("r1", CHECK_DISK, by=f"author-{n}")[0] for n in range(300)), *record("r2", CHECK_DISK))
    assert [support.record_id for support in assets(story)[0].supports] == ["r1"] * 200 + ["r2"]
