import shutil

import pytest

from fieldlore_workers.language_model import Endpoint, ModelExtractor, ModelFailure
from tests.language_model.local_model import llama_server, write_gguf

pytestmark = pytest.mark.skipif(not shutil.which("llama-server"), reason="llama.cpp's llama-server is not on PATH")

KEY = "local-key"


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    model = tmp_path_factory.mktemp("model") / "smollm2.gguf"
    write_gguf(model)
    with llama_server(model, KEY) as url:
        yield url
    model.unlink()


def test_a_real_model_finds_the_ban_and_cites_it(url, passage_of):
    ban = "Never fail over while lag is above 60 seconds, unless the primary is lost."
    passage = passage_of(f"Good morning. {ban}")
    extracted = ModelExtractor(Endpoint(url, "smollm2", KEY, timeout=240)).extract(passage)
    spans = [span for found in extracted.proposals for span in found.evidence]
    assert ban in [passage.slice(span.start, span.end) for span in spans]
    assert (extracted.chunks, extracted.calls) == (1, 1)
    assert extracted.input_tokens > extracted.output_tokens > 0


def test_a_real_server_refuses_the_wrong_key(url, passage_of):
    with pytest.raises(ModelFailure, match=r"HTTP 401.*API key"):
        ModelExtractor(Endpoint(url, "smollm2", "wrong-key")).extract(passage_of("Never vent it."))
