"""What a language model is told before it writes, and whether what it writes may leave."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cache, reduce
from importlib.resources import files

from jinja2 import Template

from fieldlore.agent.consulting import Found
from fieldlore.agent.models import Models
from fieldlore_schemas.events.confidence import FieldTerms
from fieldlore_schemas.events.interactions import Weight, Writing
from fieldlore_streams.confidence import blending, personality
from fieldlore_streams.confidence.gate import shortfall_against
from fieldlore_streams.views.corrections import corrections_of
from fieldlore_streams.views.history import History, Row
from fieldlore_streams.views.store import Store

TURNS = 8
MOST_CORRECTIONS, WEIGHED_CORRECTIONS, NEAR_A_CORRECTION = 8, 500, 0.35
NEWEST, NEW_FOR = 3, timedelta(hours=1)


@dataclass(frozen=True)
class Briefing:
    prompt: str
    writing: Writing
    corrections: list[Row]


@dataclass(frozen=True)
class Writer:
    """One agent, about to write with one model."""

    models: Models
    store: Store
    history: History  # as the caller may see it
    agent: str
    model: str

    def brief(self, field: str | None, turns: Sequence[str], found: Found, only_these: bool) -> Briefing:
        fields = {field: 1.0} if field else self._fields(turns[-TURNS:], found)
        terms = blending.blended(fields, self.store.fields)
        traits, corrections = self._traits(self.store.fields[terms.name]), self._corrections(turns[-TURNS:])
        standing = self.store.history.rows("standings", agent=self.agent, field=terms.name)
        shortfall = shortfall_against(standing[0], terms) if standing else "no answer has been scored yet"
        writing = Writing(
            model=self.model,
            adapter=None,
            field=terms.name,
            fields=_weights(fields),
            traits=_weights(traits),
            corrections=[each["id"] for each in corrections],
            gate="closed" if shortfall else "open",
            shortfall=shortfall,
        )
        manner = personality.instructions(traits, self.store.fields[terms.name])
        prompt = _template().render(only_these=only_these, manner=manner, quoted=_quoted(found, corrections))
        return Briefing(prompt if found.assets or corrections or manner else "", writing, corrections)

    def _fields(self, turns: Sequence[str], found: Found) -> dict[str, float]:
        """The fields of the assets count too, since the classifier knows only the built-in ones."""
        known = self.store.fields
        said = blending.smoothed([self.models.classifier.fields(turn) for turn in turns or [""]], known)
        drawn = Counter(asset["field"] for asset in found.assets)
        share = 0.6 if drawn else 0
        mixed = {
            name: (1 - share) * said.get(name, 0) + share * drawn[name] / max(1, drawn.total())
            for name in {*said, *drawn}
        }
        return dict(blending.guarded(mixed, known))

    def _traits(self, terms: FieldTerms) -> personality.Traits:
        whose = {"agent": self.agent, "field": terms.name, "model": self.model}
        periods = (
            personality.Period(row["utility_trend"], row["mean_utility"], row["contradiction_rate"])
            for row in self.store.history.rows("periods", **whose, length=personality.PERIOD)
        )
        return reduce(
            lambda traits, period: personality.evolved(traits, period, terms), periods, personality.neutral(terms)
        )

    def _corrections(self, turns: Sequence[str]) -> list[Row]:
        """The newest whatever they are about, and then those near the conversation in meaning."""
        known = corrections_of(self.history, self.agent, "")[:WEIGHED_CORRECTIONS]
        new = [each for each in known[:NEWEST] if each["recorded_at"] > datetime.now(UTC) - NEW_FOR]
        older, asked = known[len(new) :], self.models.embedder.embed(turns)
        nearness = [
            float((self.models.vectors_of(each["subject"], each["against"]) @ asked.T).max(initial=0)) for each in older
        ]
        ranked = sorted(zip(nearness, older, strict=True), key=lambda each: -each[0])
        return [*new, *(each for near, each in ranked if near >= NEAR_A_CORRECTION)][:MOST_CORRECTIONS]


def _quoted(found: Found, corrections: list[Row]) -> str:
    assets = [
        {"n": number} | {name: asset[name] for name in ("kind", "topic", "statement", "holds")}
        for number, asset in enumerate(found.cited, 1)
    ]
    return json.dumps({"assets": assets, "corrections": [each["text"] for each in corrections]}, ensure_ascii=False)


def _weights(shares: dict[str, float]) -> list[Weight]:
    return [Weight(name=name, weight=share) for name, share in sorted(shares.items()) if share]


@cache
def _template() -> Template:
    template: Template = Template(files(__package__).joinpath("prompt.md").read_text("utf-8"), trim_blocks=True)
    return template
