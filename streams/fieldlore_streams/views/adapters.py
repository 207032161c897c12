"""The registry, kept up with history."""

import copy

import orjson

from fieldlore_schemas.topics import EVENTS
from fieldlore_streams.learning.registry import Registry, RegistryEvent
from fieldlore_streams.views.history import History

WORDLESS = {"prompt": "", "chosen": "", "rejected": ""}


class Adapters:
    def __init__(self, history: History) -> None:
        self.history, self.registry, self.offset = history, Registry(), -1
        self.catch_up()

    def catch_up(self) -> None:
        """On a copy, since other threads are reading."""
        registry = Registry(*(copy.copy(part) for part in vars(self.registry).values()))
        for row in self.history.rows("registry", after=self.offset):
            kind, self.offset, body = row.pop("type"), row.pop("offset"), orjson.loads(row.pop("body"))
            body |= {"lessons": [each | WORDLESS for each in body["lessons"]]} if "lessons" in body else {}
            if isinstance(event := EVENTS[kind].model_validate(row | body), RegistryEvent):
                registry.apply(event)
        self.registry = registry
