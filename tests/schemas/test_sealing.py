import numpy as np
import pytest

from fieldlore_infra.keyring import Keyring
from fieldlore_schemas.codec import Codec
from fieldlore_schemas.envelope import Sealable
from fieldlore_schemas.events.interactions import QuestionAnswered
from fieldlore_schemas.schema import generate
from fieldlore_schemas.sealing import plan_of
from fieldlore_schemas.topics import EVENTS, TOPICS
from tests.schemas.examples import example

WORDED = [event for event in EVENTS.values() if issubclass(event, Sealable)]


def keyed(event):
    codec, keys = Codec(), Keyring()
    keys.learn(keys.making(event.owners))
    codec.keys = keys
    return codec, keys


def read(codec, kind, message):
    topic = next(topic for topic in TOPICS if kind in topic.events)
    return next(codec.decode(topic, np.arange(1), [message])).event


def words_in(value, plan):
    for holder in value if isinstance(value, list) else filter(None, [value]):
        for name, inner in plan.items():
            yield from [holder[name]] if inner is None else words_in(holder[name], inner)


@pytest.mark.parametrize("kind", EVENTS.values())
def test_every_event_with_words_is_sealable(kind):
    assert bool(plan_of(generate(kind), {})) == (kind in WORDED)


@pytest.mark.parametrize("kind", WORDED)
def test_words_come_back_with_the_keys_and_all_else_without_them(kind):
    event = example(kind).model_copy(update={"seal": None})
    codec, _ = keyed(event)
    (message,) = codec.encode(event)
    assert read(codec, kind, message) == event
    blind, plan = read(Codec(), kind, message), plan_of(generate(kind), {})
    assert blind.is_erased and blind.unsealed() == event.unsealed()
    assert all(words_in(event.model_dump(), plan)) and not any(words_in(blind.model_dump(), plan))


@pytest.mark.parametrize("gone", ["r-1", "r-2", "own"])
def test_losing_any_one_key_erases_what_was_written_and_what_is_written_later(gone):
    event = example(QuestionAnswered).model_copy(update={"seal": None, "id": "own", "rests_on": ["r-1", "r-2"]})
    codec, keys = keyed(event)
    (before,) = codec.encode(event)
    keys.learn(keys.destroying([gone]))
    assert not keys.making([gone]) and not keys.destroying([gone])
    assert [read(codec, QuestionAnswered, each).question for each in (before, *codec.encode(event))] == ["", ""]


def test_two_processes_that_each_make_a_key_read_each_others_words():
    event = example(QuestionAnswered).model_copy(update={"seal": None})
    (one, ours), (other, theirs) = keyed(event), keyed(event)
    (message,) = one.encode(event)
    theirs.learn(ours.usable())
    assert read(other, QuestionAnswered, message) == event
