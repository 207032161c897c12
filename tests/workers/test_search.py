from concurrent.futures import ThreadPoolExecutor

import pytest

from fieldlore_infra.vectors import Point
from fieldlore_infra.vectors.edge import EdgeVectors
from fieldlore_workers.embed import DIMENSIONS, Embedder
from fieldlore_workers.search import Searcher, Shelf, text_of
from fieldlore_workers.search.bans import asks_for_bans
from fieldlore_workers.search.question import Question, parsed

PUMP = {"topic": "Pumps", "statement": "Prime a pump before you start it.", "kind": "rule", "field": "plant"}
BOILER = {"topic": "", "statement": "Vent the boiler when its pressure passes 8 bar.", "kind": "rule", "field": "heat"}
INJURY = {"topic": "工伤", "statement": "职工受伤后，单位应当在三十日内申请工伤认定。", "kind": "rule", "field": "law"}


@pytest.fixture(scope="module")
def embedder():
    return Embedder()


@pytest.fixture
def library(embedder, tmp_path):
    store, searcher = EdgeVectors(tmp_path, DIMENSIONS), Searcher(embedder)

    def of(*assets):
        texts = list(map(text_of, assets))
        store.upsert([Point(str(at), vector, assets[at], texts[at]) for at, vector in enumerate(embedder.embed(texts))])
        return lambda question, facts=(), limit=8, **where: searcher.search(store, question, facts, where, limit)

    yield of
    store.close()


def bearing(matches):
    return [match.payload for match in matches if match.relevant]


def test_matches_come_best_first_with_their_cosine_to_the_question_alone(library, embedder):
    best, other = library(BOILER, PUMP)("How do I start a pump? It is raining.")
    asked, text = embedder.embed(["How do I start a pump?", text_of(PUMP)])
    assert (best.id, best.payload, best.relevant, other.relevant) == ("1", PUMP, True, False)
    assert best.score > other.score
    assert best.cosine == pytest.approx(asked @ text, abs=0.02)


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("The boiler's pressure is too high. What do I do?", [BOILER]),
        ("工伤认定要在多久之内申请？", [INJURY]),
        ("工伤怎么办？", [INJURY]),
        ("How do I start a novel?", []),
        ("Which bar serves the best cocktails?", []),
        ("What should I do?", []),
        ("红烧肉应当怎么做？", []),
        ("怎么办？", []),
    ],
)
def test_a_library_of_three_answers_only_what_it_covers(library, question, expected):
    assert bearing(library(PUMP, BOILER, INJURY)(question)) == expected


def test_facts_speak_for_a_vague_question_but_not_for_one_about_something_else(library):
    search, facts = library(PUMP, BOILER), ["The boiler's pressure is 9 bar."]
    assert bearing(search("What should I do?", facts)) == bearing(search("", facts)) == [BOILER]
    assert bearing(search("Who wrote the longest French novel?", facts)) == []


def test_the_scenario_chooses_among_rules_for_the_question_and_does_not_outvote_it(library):
    lists = ("* trains\n* buses\n* taxis", "* breakfast\n* lunch\n* dinner")
    travel, meals = ({"statement": f"You can claim expenses for:\n{items}"} for items in lists)
    search = library(travel, meals, BOILER)
    assert search("Can I claim expenses? I took a cab. The boiler is noisy.")[0].payload == travel
    assert search("Can I claim expenses?", ["I ate at a restaurant.", "The boiler is noisy."])[0].payload == meals


def test_a_code_is_found_among_more_lookalikes_than_are_shortlisted(library):
    search = library(*({"statement": f"On error E{number}, reset the drive."} for number in range(4100, 4200)))
    assert search("What does E4173 call for?")[0].id == "73"


@pytest.mark.parametrize("kinds", [({"kind": "rule"}, {"kind": "constraint"}), ({}, {})])
def test_asking_what_to_avoid_puts_the_ban_first(library, kinds):
    duty = {"topic": "Incident commander", "statement": "Lead the call and keep it moving."} | kinds[0]
    ban = {"topic": "Incident commander", "statement": "You should not fix things or read graphs yourself."} | kinds[1]
    search = library(duty, ban, PUMP)
    assert bearing(search("What should the incident commander avoid doing during a call?")) == [ban, duty]
    assert bearing(search("What should the incident commander do during a call?")) == [duty, ban]


def test_a_symptom_with_a_not_in_it_asks_for_no_ban():
    assert asks_for_bans("What should a new scribe not write down?")
    assert not asks_for_bans("The pump is not starting and I don't know why.")


def test_filters_and_limits_hold_even_when_bans_are_asked_for(library):
    search = library(PUMP, BOILER, PUMP | {"statement": "Never run a pump dry.", "kind": "constraint"})
    assert [match.payload for match in search("Pump mistakes?", field=["heat"])] == [BOILER]
    assert [match.payload for match in search("Pump mistakes?", kind=["rule"], limit=1)] == [PUMP]
    assert search("Pumps?", limit=0) == search(" ") == search("Pumps?", field=["none"]) == []


def test_threads_share_a_searcher(library):
    search, questions = library(PUMP, BOILER), ["Start the pump? It is dry.", "Vent the boiler?"] * 8
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(search, questions)) == list(map(search, questions))


def test_the_question_ends_at_its_first_question_mark():
    assert parsed("Is /a?b=1 down? I see 503.", ["Since 9."]) == Question("Is /a?b=1 down?", "I see 503.\nSince 9.")
    assert parsed("可以吗？我是新人。", []) == Question("可以吗？", "我是新人。")


def test_a_shelf_gives_ids_back_as_they_came():
    with Shelf(
        [{"id": 7, "text": "Prime the pump."}, {"id": "7", "text": "Vent the boiler."}, {"id": 0, "text": ""}]
    ) as shelf:
        assert shelf.ids("pumps? It is dry.")[0] == 7
        assert shelf.ids("boilers", limit=1) == ["7"]
    with Shelf([]) as shelf:
        assert shelf.ids("pumps") == []


def test_a_shelf_names_the_document_that_it_cannot_take():
    with pytest.raises(ValueError, match="Document 2 needs"):
        Shelf([{"id": 1, "text": "Prime the pump."}, {"id": 2}])
