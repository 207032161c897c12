"""Seven traits that drift with an agent's results. They shape its prompt and never enter its utility."""

import math
from dataclasses import dataclass

from fieldlore_schemas.events.confidence import FieldTerms

Traits = dict[str, float]
Bounds = dict[str, tuple[float, float]]

TRAITS = ("caution", "curiosity", "assertiveness", "analytical_rigor", "creativity", "empathy", "conciseness")
PERIOD = 20  # interactions to a step
PULL = 0.01
CAP, HIGH_STAKES_CAP = 0.05, 0.02
NOTICEABLE = 0.05

_MANNERS = ((0.30, 0.70), (0.30, 0.70))  # empathy and conciseness are alike in every field
_SURGERY = ((0.70, 0.95), (0.10, 0.20), (0.20, 0.40), (0.70, 0.95), (0.10, 0.20), *_MANNERS)
_SOFTWARE = ((0.30, 0.70), (0.30, 0.80), (0.40, 0.80), (0.50, 0.85), (0.30, 0.70), *_MANNERS)
_CREATIVE = ((0.10, 0.40), (0.60, 0.95), (0.50, 0.90), (0.10, 0.50), (0.70, 0.95), *_MANNERS)

_MORE_AND_LESS = {
    "caution": ("careful to name risks and what you are unsure of", "sparing with caveats that change nothing"),
    "curiosity": ("ready to raise related questions", "strict in keeping to what was asked"),
    "assertiveness": ("direct in recommending one course", "tentative in stating conclusions"),
    "analytical_rigor": ("thorough in checking each step", "brief about your reasoning"),
    "creativity": ("open to unusual approaches", "inclined to established approaches"),
    "empathy": ("attentive to the asker's situation", "matter-of-fact"),
    "conciseness": ("concise", "detailed"),
}


@dataclass(frozen=True)
class Period:
    """What `PERIOD` interactions came to. The trend is positive where utility rose."""

    utility_trend: float
    mean_utility: float
    contradiction_rate: float


def bounds(terms: FieldTerms) -> Bounds:
    row = _SURGERY if terms.high_stakes else _CREATIVE if terms.creative else _SOFTWARE
    return dict(zip(TRAITS, row, strict=True))


def neutral(terms: FieldTerms) -> Traits:
    return {trait: (low + high) / 2 for trait, (low, high) in bounds(terms).items()}


def evolved(traits: Traits, period: Period, terms: FieldTerms) -> Traits:
    """Bounds come last, so they win over the cap where a field has been redefined."""
    cap, centre, pushes = HIGH_STAKES_CAP if terms.high_stakes else CAP, neutral(terms), _pushes(period)
    changes = {trait: pushes[trait] + PULL * (centre[trait] - traits[trait]) for trait in TRAITS}
    return {
        trait: _within(traits[trait] + _within(changes[trait], -cap, cap), low, high)
        for trait, (low, high) in bounds(terms).items()
    }


def active_weights(traits: Traits, terms: FieldTerms) -> dict[str, float]:
    """The softmax of score times relevance. A trait is as relevant to a field as its neutral point there is high."""
    raised = {trait: math.exp(traits[trait] * relevance) for trait, relevance in neutral(terms).items()}
    return {trait: each / sum(raised.values()) for trait, each in raised.items()}


def instructions(traits: Traits, terms: FieldTerms) -> list[str]:
    """Lines for the prompt, the weightiest trait first."""
    weights, centre = active_weights(traits, terms), neutral(terms)
    drifts = {
        trait: round(traits[trait] - centre[trait], 9)  # one full step is not "more than" a step
        for trait in sorted(TRAITS, key=weights.__getitem__, reverse=True)
    }
    return [_instruction(trait, drift) for trait, drift in drifts.items() if abs(drift) > NOTICEABLE]


def _instruction(trait: str, drift: float) -> str:
    degree = "much more" if abs(drift) > 3 * NOTICEABLE else "more" if abs(drift) > 2 * NOTICEABLE else "a little more"
    more, less = _MORE_AND_LESS[trait]
    return f"Be {degree} {more if drift > 0 else less}."


def _pushes(period: Period) -> Traits:
    is_slipping = period.utility_trend < 0 and period.contradiction_rate > 0.2
    is_thriving = period.utility_trend > 0 and period.mean_utility > 0.6
    is_erring = period.contradiction_rate > 0.4
    return dict.fromkeys(TRAITS, 0.0) | {
        "analytical_rigor": 0.02 * is_slipping,
        "assertiveness": -0.02 * is_slipping - 0.05 * is_erring,
        "curiosity": 0.02 * is_thriving,
        "creativity": 0.02 * is_thriving,
        "caution": 0.05 * is_erring,
    }


def _within(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)
