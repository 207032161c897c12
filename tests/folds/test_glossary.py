import pytest

from fieldlore_schemas.cases import Anchor, Case, Remark
from fieldlore_schemas.events.glossary import TermAligned, TermDefined
from fieldlore_schemas.terms import term_id
from fieldlore_streams.corpus.glossary import standard_of
from tests.folds.story import envelope
from tests.folds.test_library import library, record


def mentioned(record_id, term, stands_for=None, dimension=None):
    meant = stands_for and term_id(stands_for)
    anchor = Anchor(start=4, end=6, term_id=term_id(term), term=term, stands_for=meant, dimension=dimension)
    remark = Remark(start=0, end=9, where="", elements=[], layers=[], anchors=[anchor], refers_to=None)
    passage, _ = record(record_id)
    cases = [Case(case_id="k", title="", practitioner="ana", remarks=[remark])]
    return passage.model_copy(update={"extraction": passage.extraction.model_copy(update={"cases": cases})})


def defined(term, *aliases, version=0):
    words = {"term": term, "aliases": list(aliases), "alias_ids": [term_id(each) for each in aliases]}
    rest = {"unit": "", "dimension": None, "meaning": "", "retired": False, "reviewer": "dana"}
    return TermDefined(**envelope(), field="general", term_id=term_id(term), version=version, **words, **rest)


def now(story, term):
    return [e for e in story.events if isinstance(e, TermAligned) and e.term.term_id == term_id(term)][-1]


@pytest.mark.parametrize(
    "spellings", [("O-rings", "o ring", "oring"), ("Batteries", "battery"), ("SLOs", "SLO"), ("switches", "SWITCH")]
)
def test_spellings_of_one_term_share_an_id(spellings):
    assert len({term_id(each) for each in spellings}) == 1


@pytest.mark.parametrize("terms", [("HTTP", "HTTPS"), ("C", "C++", "C#"), ("bus", "bu"), ("油温", "水温")])
def test_other_terms_do_not(terms):
    assert len({term_id(each) for each in terms}) == len(terms)


def test_an_abbreviation_is_aligned_until_a_second_reading_leaves_it_open_and_a_reviewer_settles_it():
    story = library(mentioned("r1", "IC", "incident commander"), mentioned("r2", "IC", "Incident Commanders"))
    first = now(story, "IC")
    assert (standard_of(first.term), first.record_id, first.start) == (term_id("incident commander"), "r1", 4)
    story.restart()
    story.when(mentioned("r3", "IC", "integrated circuit"))
    assert standard_of(now(story, "IC").term) == term_id("IC") and "more than one way" in now(story, "IC").left_open
    story.when(defined("integrated circuit", "IC"))
    assert standard_of(now(story, "IC").term) == term_id("integrated circuit") and not now(story, "IC").left_open


@pytest.mark.parametrize(("dimension", "reason"), [("", "cannot be converted"), ("byte^1", "different things")])
def test_a_unit_that_does_not_convert_is_left_open(dimension, reason):
    story = library(mentioned("r1", "lag", dimension="second^1"))
    assert not now(story, "lag").left_open
    story.when(mentioned("r2", "lag", dimension=dimension))
    assert reason in now(story, "lag").left_open


def test_a_stale_edit_and_a_taken_alias_are_refused_and_a_dropped_alias_is_free_again():
    story = library(defined("primary", "master"))
    stale, taken = story.when(defined("primary"), defined("captain", "master"))
    assert "saw version 0" in stale.reason and "belongs to another term" in taken.reason
    story.when(defined("primary", version=1), defined("captain", "master"))
    assert standard_of(now(story, "master").term) == term_id("captain")
