"""From a distribution over fields to the terms that an answer is held to."""

import math
from collections.abc import Mapping, Sequence

from fieldlore_schemas.events.confidence import FieldTerms
from fieldlore_streams.confidence.fields import unknown_field

Distribution = Mapping[str, float]
Terms = Mapping[str, FieldTerms]

PRESENT = 0.05  # a field with less is the classifier's noise
SAFEGUARD = 0.15
TURN_WEIGHT = 0.4
UNSURE_ENTROPY = 0.7
_LEAD = 1e-6
_BLENDED = (
    "efficacy_weight",
    "confidence_weight",
    "curiosity_weight",
    "confidence_floor",
    "efficacy_floor",
    "trust_floor",
    "multiplier",
    "growth",
)


def top_field(distribution: Distribution) -> str:
    return max(distribution, key=distribution.__getitem__)


def guarded(distribution: Distribution, terms: Terms) -> dict[str, float]:
    """Each high-stakes field that is present has at least 0.15, and the top field stays on top.

    The whole has room for five such floors beside the top field, so with more the likeliest five are raised.
    """
    shares = _normalised(distribution, terms)
    top, *others = sorted(shares, key=shares.__getitem__, reverse=True)
    grave = [name for name in others if terms[name].high_stakes and shares[name] >= PRESENT]
    floors = dict.fromkeys(grave[: int(1 / SAFEGUARD) - 1], SAFEGUARD)
    if floors or (terms[top].high_stakes and shares[top] >= PRESENT):
        floors[top] = SAFEGUARD + _LEAD
    return _raised(shares, floors)


def smoothed(turns: Sequence[Distribution], terms: Terms) -> dict[str, float]:
    """A conversation's fields, from those of its turns, oldest first."""
    if not turns:
        raise ValueError("a conversation with no turns has no fields; give at least one turn")
    so_far, *later = (_normalised(turn, terms) for turn in turns)
    for turn in later:
        so_far = {
            name: (1 - TURN_WEIGHT) * so_far.get(name, 0) + TURN_WEIGHT * turn.get(name, 0) for name in so_far | turn
        }
    return guarded(so_far, terms)


def blended(distribution: Distribution, terms: Terms) -> FieldTerms:
    """The top field's terms, with its weights and floors averaged over all fields by probability."""
    shares = _normalised(distribution, terms)
    means = {column: _mean(column, shares, terms) for column in _BLENDED}
    top = terms[top_field(shares)]
    present = [terms[name] for name, share in shares.items() if share >= PRESENT] or [top]
    if (doubt := _entropy(shares, len(terms))) > UNSURE_ENTROPY:
        strictest = max(each.confidence_floor for each in present)
        means["confidence_floor"] += doubt * max(0, strictest - means["confidence_floor"])
    return top.model_copy(update=means)


def _mean(column: str, shares: Distribution, terms: Terms) -> float:
    values: list[float] = [getattr(terms[name], column) for name in shares]
    mean = math.fsum(share * value for share, value in zip(shares.values(), values, strict=True))
    return min(mean, max(values))  # rounding must not carry a floor past 1


def _entropy(shares: Distribution, fields: int) -> float:
    """0 when one field is certain, and 1 when all that are known are equally likely."""
    return min(1, -sum(share * math.log(share) for share in shares.values() if share) / math.log(max(fields, 2)))


def _raised(shares: Distribution, floors: Distribution) -> dict[str, float]:
    """The others pay in proportion, which may bring one more of them down to its own floor."""
    held: dict[str, float] = {}
    scale = 1.0
    while short := {name: floor for name, floor in floors.items() if name not in held and scale * shares[name] < floor}:
        held |= short
        scale = (1 - sum(held.values())) / sum(share for name, share in shares.items() if name not in held)
    return {name: held.get(name, scale * share) for name, share in shares.items()}


def _normalised(distribution: Distribution, terms: Terms) -> dict[str, float]:
    if unknown := [name for name in distribution if name not in terms]:
        raise ValueError(unknown_field(unknown[0], list(terms)))
    total = math.fsum(distribution.values())
    if not 0 < total < math.inf or min(distribution.values()) < 0:
        raise ValueError(f"{dict(distribution)} is no distribution; give shares of 0 or more, and one above 0")
    return {name: share / total for name, share in distribution.items()}
