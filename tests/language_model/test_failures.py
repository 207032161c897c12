import json
import pickle

import pytest

from fieldlore_workers.language_model import Endpoint, ModelExtractor, ModelFailure
from tests.language_model.scripted import DRIP, STALL, Reply, Scripted, error, finding, in_turn, says, sensible

KEY = "sk-test-4417"
BAN = "Never vent the zeppelin."
ECHO = f"Cannot take {BAN} with {KEY}"


@pytest.fixture
def passage(passage_of):
    return passage_of(BAN)


@pytest.mark.parametrize(
    ("reply", "cause", "calls"),
    [
        (error(400, ECHO, code="invalid_prompt"), r"HTTP 400 \(invalid_prompt\)", 1),
        (error(401, ECHO), "HTTP 401.*API key", 1),
        (error(403, ECHO), "HTTP 403.*access", 1),
        (error(404, ECHO), "HTTP 404.*model's name", 1),
        (error(429, ECHO), "HTTP 429.*rate limit", 4),
        (error(429, ECHO, code="insufficient_quota"), "insufficient_quota", 1),
        (error(429, ECHO, headers={"Retry-After": "3600"}), "wait of 3600 s", 1),
        (error(503, ECHO, headers={"Retry-After": "soon"}), "HTTP 503", 4),
        (says(f'{{"findings": [{ECHO}'), "JSON form", 4),
        (says(json.dumps({"findings": [finding(BAN, [1], kind="order")]})), "JSON form", 4),
        (says(None), "JSON form", 4),
        (Reply(f"<html>{ECHO}</html>"), "OpenAI-compatible", 4),
        (Reply(" " * (5 << 20)), "over 4 MiB", 1),
        (says("", "content_filter"), "declined", 1),
        (says('{"findings": [', "length"), "ran out of tokens", 1),
    ],
)
def test_a_failure_names_its_cause_and_a_retry_works_once_it_is_mended(extractor, server, passage, reply, cause, calls):
    model, server.reply = extractor(api_key=KEY), lambda request: reply
    with pytest.raises(ModelFailure, match=cause) as raised:
        model.extract(passage)
    assert len(server.requests) == calls
    pickled = pickle.dumps(raised.value)
    assert str(pickle.loads(pickled)) == str(raised.value)
    assert KEY.encode() not in pickled and b"zeppelin" not in pickled and raised.value.__context__ is None

    server.reply = sensible
    assert [found.statement for found in model.extract(passage).proposals] == [BAN]


@pytest.mark.parametrize("stall", [STALL, DRIP])
def test_a_stalled_call_is_given_up(extractor, server, passage, waits, stall):
    server.reply = lambda request: stall
    with pytest.raises(ModelFailure, match=r"no answer in 0\.1 s"):
        extractor(timeout=0.1).extract(passage)
    assert len(waits) == 3


def test_a_server_that_has_gone_is_named(passage, waits):
    with Scripted() as gone:
        model = ModelExtractor(Endpoint(gone.url, "scripted"), sleep=waits.append)
    with pytest.raises(ModelFailure, match=r"at 127\.0\.0\.1:\d+ cannot be reached"):
        model.extract(passage)


def test_passing_trouble_is_waited_out_for_as_long_as_the_endpoint_asks(extractor, server, passage, waits):
    server.reply = in_turn(error(429, headers={"Retry-After": "17"}), error(502), says("Sure!"))
    extracted = extractor().extract(passage)
    assert (len(extracted.proposals), extracted.calls, extracted.input_tokens) == (1, 4, 200)
    assert waits[0] == 17 and 2 <= waits[1] < waits[2] <= 5


def test_an_endpoint_that_refuses_options_is_asked_plainly_from_then_on(extractor, server, passage):
    def plain_only(request):
        for option in request.body.keys() - {"model", "messages"}:
            return error(400, f"Unsupported parameter: '{option}'")
        answer = json.dumps({"findings": [{"cites": [1], "kind": "constraint", "statement": BAN, "when": None}]})
        return says(f"<think>{{hm}}</think>Here:\n```json\n{answer}\n```")

    model, server.reply = extractor(), plain_only
    first, second = model.extract(passage), model.extract(passage)
    assert (first.calls, second.calls) == (5, 1)
    assert [found.evidence[0].quote for found in second.proposals] == [BAN]


def test_an_error_that_only_mentions_an_option_does_not_switch_it_off(extractor, server, passage):
    model, server.reply = extractor(), lambda request: error(400, "Cannot take: Check the temperature schema.")
    with pytest.raises(ModelFailure, match="HTTP 400"):
        model.extract(passage)
    server.reply = sensible
    model.extract(passage)
    assert server.requests[-1].body == server.requests[0].body


@pytest.mark.parametrize("too_long", [says('{"findings": [', "length"), error(400, "Exceeds the context size.")])
def test_a_chunk_that_does_not_fit_is_split_and_nothing_is_lost(extractor, server, passage_of, too_long):
    bans = [f"Never open valve {number}." for number in range(30)]
    server.reply = lambda request: too_long if len(request.sentences) > 5 else sensible(request)
    assert [found.statement for found in extractor().extract(passage_of(" ".join(bans))).proposals] == bans


def test_one_failed_chunk_fails_the_passage_and_the_rest_is_not_paid_for(extractor, server, passage_of):
    server.reply = in_turn(None, error(401))
    with pytest.raises(ModelFailure):
        extractor(concurrency=1).extract(passage_of("Never vent it. " * 400))
    assert len(server.requests) == 2


def test_a_redirect_is_not_followed(extractor, server, passage):
    with Scripted() as elsewhere:
        server.reply = lambda request: error(307, headers={"Location": f"{elsewhere.url}/chat/completions"})
        with pytest.raises(ModelFailure, match="Redirects are not followed"):
            extractor().extract(passage)
    assert not elsewhere.requests


@pytest.mark.parametrize("key", [None, KEY])
def test_the_environment_adds_no_key_header_host_or_proxy(extractor, server, passage, monkeypatch, key):
    with Scripted() as elsewhere:
        for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
            monkeypatch.setenv(f"OPENAI_{name}", "ambient")
        monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Authorization: Bearer ambient\nX-Team: ambient")
        for name in ("OPENAI_BASE_URL", "http_proxy", "all_proxy"):
            monkeypatch.setenv(name, elsewhere.url)
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        extractor(api_key=key).extract(passage)
    [request] = server.requests
    assert request.headers.get("authorization") == (key and f"Bearer {key}")
    assert "ambient" not in str(request.headers) and not elsewhere.requests


@pytest.mark.parametrize(
    "wrong",
    [{"url": ""}, {"url": f"http://me:{KEY}@127.0.0.1/v1"}, {"model": ""}, {"api_key": f"{KEY}\n"}, {"concurrency": 0}],
)
def test_a_wrong_setting_is_refused_without_showing_the_key(wrong):
    right = {"url": "http://127.0.0.1/v1", "model": "small", "api_key": KEY}
    with pytest.raises(ValueError, match="The model") as raised:
        Endpoint(**right | wrong)
    assert KEY not in f"{raised.value} {Endpoint(**right)!r}"
