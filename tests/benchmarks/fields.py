"""The field classifier, after the high-stakes safeguard, on question titles that it was not trained on."""

import time

import numpy as np

from fieldlore_streams.confidence.blending import SAFEGUARD, guarded, top_field
from fieldlore_streams.confidence.fields import BUILT_IN
from fieldlore_workers.classify import FieldClassifier
from fieldlore_workers.embed import Embedder
from tests.benchmarks.figure import Figure, f1, progress
from tests.conftest import SHARED
from workers.recipes.classifier import questions

TERMS = {each.name: each for each in BUILT_IN}
COUNTED_AS = {"surgery": "medicine", "creative_writing": "art"}  # the sites do not tell these apart


def figures():
    if not SHARED.is_dir():
        progress("Skipped: the public data sets are not in ../shared")
        return
    texts, truths = map(np.array, zip(*questions(SHARED / "data", held_out=True), strict=True))
    classifier = FieldClassifier(Embedder())
    classifier.fields("Load the models")
    began = time.process_time()
    found = [guarded(classifier.fields(text), TERMS) for text in texts]
    each_ms = round(1000 * (time.process_time() - began) / len(texts), 1)
    said = np.array([COUNTED_AS.get(top, top) for top in map(top_field, found)])
    macro = round(float(np.mean([f1(truths == field, said == field) for field in set(truths)])), 3)
    yield Figure(f"fields: macro-F1 on {len(texts):,} titles", macro, None, "0.85", macro >= 0.85)
    for field in ("medicine", "aviation", "law"):
        kept = [shares[field] >= SAFEGUARD for shares, truth in zip(found, truths, strict=True) if truth == field]
        share = round(float(np.mean(kept)), 3)
        yield Figure(f"fields: {len(kept)} titles of {field}, given 0.15 or more", share, None, "0.95", share >= 0.95)
    alarms = [_is_grave(shares) for shares, truth in zip(found, truths, strict=True) if not TERMS[truth].high_stakes]
    yield Figure("fields: other titles that give a high-stakes field 0.15 or more", round(float(np.mean(alarms)), 3))
    yield Figure("fields: milliseconds of CPU a title", each_ms)


def _is_grave(shares):
    return any(share >= SAFEGUARD for name, share in shares.items() if TERMS[name].high_stakes)
