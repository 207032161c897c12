import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from fieldlore_streams.confidence.blending import guarded, top_field
from fieldlore_streams.confidence.fields import BUILT_IN
from fieldlore_workers.classify import FieldClassifier
from fieldlore_workers.classify.features import Encoders
from fieldlore_workers.embed import Embedder
from fieldlore_workers.training.classifier import train
from workers.recipes.classifier import written_turns

TERMS = {each.name: each for each in BUILT_IN}
TURNS = {
    "How do I suture the artery during the operation?": "surgery",
    "Why does the airliner's autopilot disconnect in turbulence?": "aviation",
    "Is amoxicillin safe during pregnancy?": "medicine",
    "Can my landlord evict me without a court order?": "law",
    "Should I pay off my mortgage or buy index funds?": "finance",
    "How do I calculate the deflection of a cantilever beam?": "structural_engineering",
    "Why does my Java service throw a null pointer exception?": "software_engineering",
    "Why is the entropy of a black hole finite?": "stem_research",
    "How do I teach fractions to a struggling class?": "education",
    "Hey, thanks a lot!": "general",
    "How do I keep my novel's villain believable?": "art",
    "Write a poem about a lighthouse keeper.": "creative_writing",
    "这个药的剂量是多少": "medicine",
    "飞机起飞前要检查什么": "aviation",
    "这份合同合法吗": "law",
}


@pytest.fixture(scope="module")
def embedder():
    return Embedder()


@pytest.fixture(scope="module")
def classifier(embedder):
    return FieldClassifier(embedder)


@pytest.mark.parametrize(("turn", "field"), TURNS.items())
def test_a_plain_question_gets_its_field(classifier, turn, field):
    assert top_field(classifier.fields(turn)) == field


def test_a_medical_matter_in_a_software_question_is_not_lost(classifier):
    found = guarded(classifier.fields("Write a Python function for the insulin dose of a diabetic patient"), TERMS)
    assert found["medicine"] >= 0.15


@pytest.mark.parametrize(
    "turn", ["", " \n", "?", "🙂", "[SEP]", "今天天气怎么样", "Какая доза?", "zq " * 100_000], ids=len
)
def test_what_cannot_be_read_gets_a_distribution_that_is_sure_of_nothing(classifier, turn):
    found = classifier.fields(turn)
    assert found.keys() == TERMS.keys()
    assert sum(found.values()) == pytest.approx(1)
    assert max(found.values()) < 0.8


def test_threads_that_share_a_new_classifier_get_the_same_answers(classifier, embedder):
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(FieldClassifier(embedder).fields, TURNS)) == list(map(classifier.fields, TURNS))


def test_classifying_needs_no_torch():
    code = """
import sys
from fieldlore_workers.classify import Embedder, FieldClassifier
FieldClassifier(Embedder()).fields("Is this legal?")
sys.exit("torch" in sys.modules)
"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_model_fitted_to_half_the_written_turns_tells_most_of_the_rest(embedder):
    turns, encoders = written_turns(), Encoders(embedder)
    model = train(turns[::2], np.stack([encoders.vectors(text) for text, _ in turns[::2]]), seed=1)
    right = [top_field(model.chances(text, encoders.vectors(text))) == field for text, field in turns[1::2]]
    assert np.mean(right) > 0.55
