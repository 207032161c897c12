import copy
import io

import fastavro
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fieldlore_schemas.codec import Codec, One, Run, Undecodable
from fieldlore_schemas.columns import Columns, as_dicts
from fieldlore_schemas.events.confidence import ScoreGiven
from fieldlore_schemas.events.records import PassageExtracted
from fieldlore_schemas.schema import Version, generate, shipped
from fieldlore_schemas.topics import EVENTS, LIBRARY, SCHEMAS, SCORES, TOPICS
from tests.schemas.examples import example
from tests.schemas.record import SAMPLES

CODEC = Codec()
SCORE = example(ScoreGiven)


def decode(topic, messages, codec=CODEC):
    return list(codec.decode(topic, np.arange(len(messages)), messages))


def topic_of(event):
    return next(topic for topic in TOPICS if event in (*topic.events, topic.submission))


def flat(decoded):
    for each in decoded:
        if isinstance(each, Run):
            yield from zip(each.offsets.tolist(), as_dicts(each.columns.rows), strict=True)
        else:
            yield each.offset, each.event if isinstance(each, One) else each.reason


@pytest.mark.parametrize("name", SCHEMAS)
def test_the_latest_stored_schema_is_the_one_that_the_type_gives(name):
    latest = {version.name: version.schema for version in shipped()}
    assert latest.get(name) == generate(SCHEMAS[name]), "run `infra/just schemas`"


@pytest.mark.parametrize("version", shipped(), ids=lambda version: f"{version.id}.{version.name}")
def test_the_stored_bytes_of_every_version_still_decode(version):
    stored = (SAMPLES / f"{version.id:04}.{version.name}.bin").read_bytes()
    topic = topic_of(SCHEMAS[version.name])
    if topic.submission:
        assert topic.submission(**CODEC.submission(topic, stored)).field == "naïve 样本"
        return
    (decoded,) = decode(topic, [stored])
    assert not isinstance(decoded, Undecodable), decoded.reason
    assert (decoded.event.id if isinstance(decoded, One) else decoded.columns.rows["id"][0].as_py()) == "naïve 样本"


@pytest.mark.parametrize("event", EVENTS.values())
def test_an_event_survives_the_trip(event):
    (message,) = CODEC.encode(example(event))
    (decoded,) = decode(topic_of(event), [message])
    assert CODEC.encode(decoded.event if isinstance(decoded, One) else decoded.columns) == [message]


@pytest.mark.parametrize(("dropped", "readable"), [("novel", True), ("pass_rate", False)])
def test_an_older_version_opens_only_if_what_it_lacks_has_a_default(dropped, readable):
    older = copy.deepcopy(generate(ScoreGiven))
    older["fields"] = [field for field in older["fields"] if field["name"] != dropped]
    body = io.BytesIO()
    fastavro.schemaless_writer(body, older, SCORE.model_dump())
    codec = Codec([Version(1, "ScoreGiven", older), Version(2, "ScoreGiven", generate(ScoreGiven))])
    (decoded,) = decode(SCORES, [b"\0\0\0\0\1" + body.getvalue()], codec)
    assert isinstance(decoded, Run) == readable


names = st.text(min_size=1, max_size=12)
scores = st.builds(
    lambda **fields: SCORE.model_copy(update=fields),
    agent=names,
    pass_rate=st.floats(0, 1),
    baseline_ratio=st.none() | st.floats(0, 9),
    novel=st.booleans(),
)


@given(st.lists(scores, min_size=1, max_size=8))
def test_columns_and_fastavro_agree_on_the_bytes(events):
    messages = [CODEC.encode(event)[0] for event in events]
    assert CODEC.encode(Columns.of(events)) == messages
    assert [row for _, row in flat(decode(SCORES, messages))] == [event.model_dump() for event in events]


@st.composite
def damaged(draw):
    message = bytearray(CODEC.encode(draw(scores))[0])
    message[draw(st.integers(0, len(message) - 1))] = draw(st.integers(0, 255))
    return bytes(message[: draw(st.none() | st.integers(0, len(message)))])


@given(st.lists(damaged() | st.binary(max_size=9) | scores.map(lambda score: CODEC.encode(score)[0]), max_size=12))
def test_a_damaged_message_never_changes_what_its_neighbours_give(messages):
    alone = [(offset, next(flat(decode(SCORES, [message])))[1]) for offset, message in enumerate(messages)]
    assert list(flat(decode(SCORES, messages))) == alone


@pytest.mark.parametrize("pass_rate", [1.5, -0.1, float("nan")])
def test_a_score_out_of_bounds_is_undecodable_with_its_reason(pass_rate):
    good, bad = CODEC.encode(SCORE)[0], CODEC.encode(SCORE.model_copy(update={"pass_rate": pass_rate}))[0]
    first, second, third = decode(SCORES, [good, bad, good])
    assert isinstance(first, Run) and isinstance(third, Run) and second.reason.startswith("pass_rate")


def test_an_event_on_the_wrong_topic_is_undecodable():
    assert "does not belong" in decode(LIBRARY, CODEC.encode(SCORE))[0].reason


def test_free_text_and_vectors_are_marked_at_any_depth():
    candidate = example(PassageExtracted).unsealed()["extraction"]["candidates"][0]
    assert set(candidate["wording"]) == {"conditions", "embedder", "parts"} and candidate["wording"]["parts"] == [
        {"role": "stop"}
    ]
    assert candidate["evidence"] == [{"start": 7, "end": 7}]
    assert {field["name"] for field in generate(PassageExtracted)["fields"] if field.get("sealed")} == {"text"}
