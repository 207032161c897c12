"""What a language model is told before it writes, and whether what it writes may leave."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

from fieldlore.agent.consulting import Found
from fieldlore.agent.corrections import bearing_on
from fieldlore.agent.models import Models
from fieldlore_schemas.events.confidence import FieldTerms
from fieldlore_schemas.events.interactions import Weight, Writing
from fieldlore_streams.confidence import blending, personality
from fieldlore_streams.confidence.gate import shortfall_against
from fieldlore_streams.views.corrections import corrections_of
from fieldlore_streams.views.history import History, Row
from fieldlore_streams.views.store import Store
from fieldlore_workers.prompting import prompt_of

TURNS = 8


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
    adapter: str | None

    def brief(self, field: str | None, turns: Sequence[str], found: Found, only_these: bool) -> Briefing:
        fields = {field: 1.0} if field else self._fields(turns[-TURNS:], found)
        terms = blending.blended(fields, self.store.fields)
        traits, known = self._traits(self.store.fields[terms.name]), corrections_of(self.history, self.agent, "")
        corrections = bearing_on(turns[-TURNS:], known, self.models.vectors_of)
        standing = self.store.history.rows("standings", agent=self.agent, field=terms.name)
        shortfall = shortfall_against(standing[0], terms) if standing else "no answer has been scored yet"
        writing = Writing(
            model=self.model,
            adapter=self.adapter,
            field=terms.name,
            fields=_weights(fields),
            traits=_weights(traits),
            corrections=[each["id"] for each in corrections],
            gate="closed" if shortfall else "open",
            shortfall=shortfall,
        )
        manner = personality.instructions(traits, self.store.fields[terms.name])
        return Briefing(prompt_of(found.cited, corrections, manner, only_these, found.verdict), writing, corrections)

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


def _weights(shares: dict[str, float]) -> list[Weight]:
    return [Weight(name=name, weight=share) for name, share in sorted(shares.items()) if share]
