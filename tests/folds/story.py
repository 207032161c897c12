"""Runs a fold as the processor does, through the real codec, with no broker."""

import tempfile
from itertools import count
from pathlib import Path

import numpy as np

from fieldlore_schemas.codec import Codec, One
from fieldlore_schemas.columns import as_dicts
from fieldlore_schemas.envelope import originating
from fieldlore_schemas.events.confidence import FieldDefined, ScoreGiven
from fieldlore_streams.confidence.fields import BUILT_IN
from fieldlore_streams.confidence.steps import steps_of
from fieldlore_streams.processors.folding import PROCESSORS, first_sent, outputs_of
from fieldlore_streams.processors.seen import Seen

CODEC = Codec()
LIBRARY, CONFIDENCE = PROCESSORS
IDS = count()


def envelope(**overrides):
    return originating("tester", **{"id": f"e{next(IDS)}"} | overrides)


class Story:
    def __init__(self, processor):
        self.processor, self.fold, self.saved, self.position = processor, processor.fold({}), {}, 0
        self.folder = tempfile.TemporaryDirectory()
        self.seen = Seen(Path(self.folder.name), 0)
        self.events, self.steps = [], []

    def when(self, *facts):
        """Apply the facts as one batch. Returns the events that came of it."""
        messages = [message for fact in facts for message in CODEC.encode(fact)]
        offsets, before = np.arange(len(messages)) + self.position, len(self.events)
        self.position += len(messages)
        fresh = first_sent(self.seen, CODEC.decode(self.processor.source, offsets, messages), self.position)
        sent = [message for output in outputs_of(self.fold, fresh) for message in CODEC.encode(output)]
        for output in CODEC.decode(self.processor.output, np.arange(len(sent)), sent):
            if isinstance(output, One):
                self.events.append(output.event)
            else:
                self.steps += as_dicts(steps_of(output.columns))
        return self.events[before:]

    def restart(self):
        self.saved |= self.fold.take_changes()
        self.fold = self.processor.fold(self.saved)

    @property
    def last(self):
        return self.steps[-1]


FIELDS = [FieldDefined(**envelope(), version=1, terms=terms) for terms in BUILT_IN]


def confidence(*facts):
    story = Story(CONFIDENCE)
    story.when(*FIELDS, *facts)
    return story


def score(pass_rate, agent="ada", field="software_engineering", **more):
    return ScoreGiven(**envelope(**more), agent=agent, field=field, pass_rate=pass_rate)
