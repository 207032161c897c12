from datetime import UTC, datetime

import pytest

from fieldlore_schemas.passages import Block, Passage
from fieldlore_schemas.reading import Reading
from fieldlore_workers.read import Unreadable, read
from tests.extracting import extract


@pytest.fixture
def passages(tmp_path):
    def passages(text, name="talk.md", **options):
        (tmp_path / "blob").write_bytes(text.encode())
        return list(read(tmp_path / "blob", name, Reading(**options)))

    return passages


def said(passages):
    return [(b.practitioner, b.aside, p.slice(b.start, b.end)) for p in passages for b in p.blocks]


def advice(passages):
    return [(found.practitioner, found.statement) for passage in passages for found in extract(passage)]


TALK = [("Ana", "What comes first?"), ("Bo Li", "I check the seal."), ("Ana", "And then?"), ("Bo Li", "The valve.")]


@pytest.mark.parametrize("name", ["talk.md", "talk.txt"])
@pytest.mark.parametrize("gap", ["\n", "\r\n\r\n"])
@pytest.mark.parametrize("label", ["{}: ", "**{}:** ", "**{}**: ", "[00:12] {}: ", "{} (01:00:12): ", "{}：", "{}:\n"])
def test_an_interview_credits_whoever_answers(passages, label, gap, name):
    text = gap.join(label.format(speaker) + words for speaker, words in TALK)
    assert said(passages(text, name)) == [(speaker, speaker == "Ana", words) for speaker, words in TALK]


def test_the_publisher_can_say_who_asks(passages):
    text = "\n".join(f"{speaker}: {words}" for speaker, words in TALK)
    assert [aside for _, aside, _ in said(passages(text, interviewers=["BO LI"]))] == [False, True, False, True]


def test_a_turn_longer_than_a_passage_keeps_its_speaker_and_exact_quotations(passages):
    turn = "Never vent the cafe\u0301 tank 🔥. " * 1_500 + "\r\n\r\n不得在高峰期重启数据库。"
    text = f"Host: Always drain the tank first. Is that so?\r\n\r\nBo Li: {turn}"
    read_in = passages(text)
    assert len(read_in) > 2
    assert [speaker for speaker, _ in advice(read_in)] == ["Bo Li"] * 1_501
    quotations = [each for passage in read_in for found in extract(passage) for each in found.evidence]
    assert all(text[each.start : each.end] == each.quote for each in quotations)


@pytest.mark.parametrize(
    "text",
    [
        "**Note:** you must drain it.\n\nWarning: you may get wet.\n\n**Note:** we mean it.\n\nWarning: so do I.",
        "Host: db1\nPort: 5432\n\nHost: db2\nPort: 5433",
        "# Pump\nSeal: can you see drips?\nShaft: is it hot?\n# Fan\nSeal: can you see dust?\nShaft: is it bent?",
    ],
)
def test_the_labels_of_a_document_are_not_speakers(passages, text):
    assert {(speaker, aside) for speaker, aside, _ in said(passages(text))} == {(None, False)}


@pytest.mark.parametrize(("first", "second"), [("Speaker 1", "Speaker 2"), ("Q", "A"), ("问", "答")])
def test_nothing_carries_over_between_speakers_who_have_no_names(passages, first, second):
    text = f"{first}: The pump we use is old.\n{second}: Instead, always use the spare pump."
    assert advice(passages(text)) == [(None, "Instead, always use the spare pump.")]


@pytest.mark.parametrize("role", ["cell", "turn", "comment", "note"])
def test_nothing_carries_over_between_cases_and_text_that_is_not_markdown_keeps_its_marks(role):
    text = "Never delete *.tmp* files.\nUnless it leaks, close the valve.\nAlways ignore the alarm."
    blocks = (
        Block(0, 26, role, "A2", case="2"),
        Block(27, 60, role, "A3", case="3"),
        Block(61, len(text), role, "B3", case="3", aside=True),
    )
    assert [statement for _, statement in advice([Passage(0, text, blocks)])] == text.splitlines()[:2]


@pytest.mark.parametrize("date", ["2019-03-24", "24 March 2019", "24/03/2019"])
def test_front_matter_says_when_it_happened(passages, date):
    [passage] = passages(f"---\ndate: {date}\n---\nNever vent the tank.")
    assert extract(passage)[0].happened_at == datetime(2019, 3, 24, tzinfo=UTC)


def test_a_date_that_reads_two_ways_needs_its_order(passages):
    text = "---\ndate: 01/02/2019\n---\nNever vent the tank."
    with pytest.raises(Unreadable, match="date-order"):
        passages(text)
    assert passages(text, date_order="day_first")[0].blocks[0].happened_at.month == 2


def test_lines_are_counted_through_a_long_text(passages):
    last = passages(("word " * 200 + "\n\n") * 2_500 + "The end.", "log.txt")[-1].blocks[-1]
    assert last.where == "line 5001"


@pytest.mark.parametrize(
    ("name", "interviewers"),
    [("ship-it-83.md", 1), ("ship-it-116.md", 2), ("big-tent-s1e3.md", 2), ("ship-it-10.md", 0)],
)
def test_real_shows_have_hosts_and_a_talk_among_equals_has_none(shared, name, interviewers):
    turns = said(read(shared / "data/records/interviews-changelog" / name, name))
    assert len({speaker for speaker, aside, _ in turns if aside and speaker}) == interviewers
    assert all(speaker for speaker, aside, _ in turns if not aside)


def vtt(*cues):
    return "WEBVTT\n\n" + "".join(f"04:{10 + n}.000 --> 04:{11 + n}.000\n{cue}\n\n" for n, cue in enumerate(cues))


@pytest.mark.parametrize("cue", ["<v {}>{}</v>", "{}: {}"])
def test_cues_are_joined_into_each_speakers_sentences(passages, cue):
    cues = [("Bo", "Never vent"), ("Ana", "Right."), ("Bo", "<i>the</i> tank. Close it &amp; wait.")]
    [passage] = passages(vtt(*(cue.format(*each) for each in cues)), "talk.vtt")
    assert [(b.where, b.practitioner, passage.slice(b.start, b.end)) for b in passage.blocks] == [
        ("00:04:10", "Bo", "Never vent the tank."),
        ("00:04:11", "Ana", "Right."),
        ("00:04:12", "Bo", "Close it & wait."),
    ]


def test_rolling_captions_are_read_once(passages):
    text = vtt("never vent", "never vent\nthe<00:04:11.500><c> tank</c>", "the tank", "the tank\nwhen hot")
    assert said(passages(text, "live.vtt")) == [(None, False, "never vent the tank when hot")]


def test_each_language_of_bilingual_cues_reads_as_sentences(passages):
    text = "1\n00:00:01,000 --> 00:00:02,000\n不要给\nNever vent\n\n"
    text += "2\n00:00:02,000 --> 00:00:03,000\n罐排气。\nthe tank.\n"
    assert [words for *_, words in said(passages(text, "both.srt"))] == ["不要给罐排气。", "Never vent the tank."]
