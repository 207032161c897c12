"""Fills a running fieldlore with approved assets, without the time that extracting them would take."""

import asyncio
import random

import numpy as np

from fieldlore_infra.log import Log
from fieldlore_infra.settings import Settings
from fieldlore_schemas.conditions import Conditions
from fieldlore_schemas.envelope import originating
from fieldlore_schemas.events.library import AssetsCompared, Comparison, ReviewDecided
from fieldlore_schemas.events.records import Candidate, Extraction, PassageExtracted, Span, Usage, Wording
from fieldlore_schemas.topics import LIBRARY
from fieldlore_streams.corpus.assets import asset_id_of
from fieldlore_workers.embed import Embedder
from tests.benchmarks.figure import progress
from tests.conftest import SHARED
from tests.system.running import eventually
from workers.recipes.extractor import from_statements, rows

FIELD, TO_A_PASSAGE = "general", 100


def teachers_questions():
    return sorted({row["question"] for row in rows(SHARED / "data/records/teaching-stackexchange/answers.jsonl")})


class LargeLibrary:
    """Each asset is two real statements, joined, and its vector is the sum of theirs."""

    def __init__(self, system):
        self.system, self.size, self.dice, self.held = system, 0, random.Random(13), {}
        found = [each for each in from_statements(SHARED / "data/records", held_out=False) if each.kind]
        self.said = [each for each in found if each.words.isascii() and len(each.words) < 250]
        self.vectors = Embedder(threads=2).embed([each.words for each in self.said])

    def grow_to(self, size):
        progress(f"filling the library to {size:,} assets")
        asyncio.run(self._append(range(self.size, size, TO_A_PASSAGE)))
        self.size = size
        eventually(lambda: self.system.client.status()["lag"] == 0, 3600, pause=2)

    async def _append(self, starts):
        log = await Log.connect(Settings(kafka=self.system.kafka))
        for start in starts:
            candidates = [self._candidate(number) for number in range(start, start + TO_A_PASSAGE)]
            found = Extraction(extractor="bench", candidates=candidates, cases=[], refused=[], usage=Usage())
            about = {"field": FIELD, "record_id": f"r{start}", "source": f"s{start}", "start": 0, "text": ""}
            approving = {"field": FIELD, "version": 1, "verdict": "approve", "reviewer": "bench", "reason": ""}
            reviews = [
                ReviewDecided(**originating("bench"), **approving, asset_id=asset_id_of(FIELD, each))
                for each in candidates
            ]
            passage = PassageExtracted(**originating("bench"), **about, visible_to=[], extraction=found)
            first = (await log.append(LIBRARY, [passage])).popitem()[1]
            # A review makes its asset due for comparison, which the judge is spared.
            spared = [
                Comparison(asset_id=each.asset_id, wording_id="", due_at=first + number, judgments=[])
                for number, each in enumerate(reviews)
            ]
            compared = AssetsCompared(**originating("bench"), field=FIELD, comparisons=spared, calls=0, tokens=0)
            await log.append(LIBRARY, [*reviews, compared])
        await log.close()

    def _candidate(self, number):
        one, other = self.dice.sample(range(len(self.said)), 2)
        statement, vector = f"{self.said[one].words} {self.said[other].words}", self.vectors[[one, other]].sum(axis=0)
        self.held[statement] = (vector / np.linalg.norm(vector)).astype("<f4")
        packed = self.held[statement].tobytes()
        words = {"statement": statement, "topic": self.said[one].context, "when": [], "unless": [], "parts": []}
        return Candidate(
            candidate_id=f"c{number}",
            fingerprint=f"f{number}",
            kind="constraint" if self.said[one].kind == "constraint" else "best_practice",
            case_id=f"k{number}",
            practitioner=f"p{number % 50}",
            happened_at=originating("bench")["happened_at"],
            wording=Wording(**words, conditions=Conditions(), embedder="bench", vector=packed, plain_vector=packed),
            evidence=[Span(start=0, end=len(statement), quote=statement, where="line 1")],
        )
