"""A seeded backlog of scores on the product's own topic, and the check of what a worker made of it."""

import asyncio
import uuid
from collections import Counter, defaultdict
from contextlib import asynccontextmanager
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fieldlore_infra.log import Log
from fieldlore_schemas.codec import Codec, One
from fieldlore_schemas.columns import Columns
from fieldlore_schemas.envelope import originating
from fieldlore_schemas.events.confidence import ConfidenceStepped, FieldDefined, ScoreGiven
from fieldlore_schemas.topics import CONFIDENCE, SCORES, partition_of
from fieldlore_streams.confidence.fields import BUILT_IN
from fieldlore_streams.confidence.steps import steps_of
from tests.benchmarks.peers.ema import START, stepped

FIELD = "software_engineering"
STEADINESS = 20  # of a graded score around its agent's level: a standard deviation of about 0.1


@dataclass(frozen=True)
class Backlog:
    keys: list[str]
    messages: list[bytes]
    confidences: dict[str, float]  # what a plain fold ends with, for each key

    def __len__(self):
        return len(self.messages)


def seeded(count, agents, pass_or_fail=False):
    """The agents' levels lie on both sides of the field's floor, so some gates open, some close and some waver."""
    random = np.random.default_rng(1)
    whose = random.permutation(count) % agents
    levels = random.uniform(0.5, 0.99, agents)[whose]
    graded = random.beta(STEADINESS * levels, STEADINESS * (1 - levels))
    scores = {
        "id": [str(uuid.UUID(bytes=raw.tobytes())) for raw in random.integers(0, 256, (count, 16), np.uint8)],
        "agent": [f"agent-{number}" for number in whose.tolist()],
        "pass_rate": ((random.random(count) < levels).astype(float) if pass_or_fail else graded).tolist(),
        "contradiction_penalty": (0.05 * (random.random(count) < 0.02)).tolist(),
    }
    keys, confidences = [f"{agent}/{FIELD}" for agent in scores["agent"]], {}
    for key, pass_rate, penalty in zip(keys, scores["pass_rate"], scores["contradiction_penalty"], strict=True):
        confidences[key] = stepped(confidences.get(key, START), pass_rate, penalty)
    return Backlog(keys, _encoded(scores, count), confidences)


def _encoded(scores, count):
    example = Columns.of([ScoreGiven(**originating("grader"), agent="agent", field=FIELD, pass_rate=1)]).rows
    alike = example.take(np.zeros(count, int))
    rows = pa.RecordBatch.from_pydict({name: alike[name] for name in alike.schema.names} | scores, alike.schema)
    return Codec().encode(Columns(ScoreGiven, rows))


@asynccontextmanager
async def _connected(settings):
    log = await Log.connect(settings)
    try:
        yield log
    finally:
        await log.close()


async def fill(settings, backlog):
    """Create the topics, and store the fields and then the scores. Returns the offset at which each partition ends."""
    async with _connected(settings) as log:
        for terms in BUILT_IN:
            await log.broadcast(SCORES, FieldDefined(**originating("fieldlore"), version=1, terms=terms))
        routed = defaultdict(list)
        for key, message in zip(backlog.keys, backlog.messages, strict=True):
            routed[log.address((SCORES, partition_of(key, log.partitions)))].append((key.encode(), message))
        for (topic, partition), keyed in routed.items():
            packs = _packed(log.producer, keyed)
            await asyncio.gather(*[await log.producer.send_batch(pack, topic, partition=partition) for pack in packs])
        return list((await log.ends(SCORES)).values())


def _packed(producer, keyed):
    """The product sends no Kafka keys, but the peers keep their state by them."""
    pack = producer.create_batch()
    for key, message in keyed:
        while pack.append(timestamp=None, key=key, value=message) is None:
            yield pack
            pack = producer.create_batch()
    yield pack


async def verify(settings, backlog):
    """Raise unless each score gave one step and all end as a plain fold does. Returns a tally of what came out."""
    ids, confidences, tally = set(), {}, Counter()
    async for output in _outputs(settings):
        if isinstance(output, One):
            tally[type(output.event).__name__] += 1
        elif output.columns.type is ConfidenceStepped:
            steps = steps_of(output.columns)
            ids.update(steps["id"].to_pylist())
            keys = pc.binary_join_element_wise(steps["agent"], steps["field"], "/")
            confidences.update(zip(keys.to_pylist(), steps["confidence"].to_pylist(), strict=True))
            tally["steps"] += len(steps)
            tally.update(f"shortfall {shortfall}" for shortfall in steps["shortfall"].to_pylist())
    assert tally["steps"] == len(ids) == len(backlog), f"{len(backlog)} scores gave {tally}, with {len(ids)} ids"
    assert confidences.keys() == backlog.confidences.keys()
    np.testing.assert_allclose([confidences[key] for key in backlog.confidences], [*backlog.confidences.values()], 1e-9)
    return tally


async def _outputs(settings):
    async with _connected(settings) as log:
        for place, end in (await log.ends(CONFIDENCE)).items():
            async for batch in log.read(place, 0, end):
                for output in log.decode(batch):
                    yield output
