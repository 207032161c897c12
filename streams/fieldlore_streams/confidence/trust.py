"""How far a person is trusted, and whether they are consulted."""

from dataclasses import dataclass, replace
from typing import get_args

from fieldlore_schemas.events.confidence import FieldTerms
from fieldlore_schemas.events.escalations import Conduct

LOWEST, HIGHEST = 0.10, 0.98
REWARD, PENALTY = 0.05, 0.15
INTENT_REWARD, INTENT_PENALTY = 0.02, 0.30
FORGIVEN_AFTER = 5
EXPERT = 0.5


@dataclass(frozen=True)
class Trust:
    """`streak` counts the times they have cooperated since they last did not."""

    behaviour: float = 0.5
    intent: float = 0.5
    streak: int = 0


def after(trust: Trust, conduct: Conduct) -> Trust:
    """A lapse that ends a long streak is forgiven, and no lapse says anything of intent. Bad faith always costs."""
    match conduct:
        case "cooperated":
            return Trust(_moved(trust.behaviour, REWARD), _moved(trust.intent, INTENT_REWARD), trust.streak + 1)
        case "lapsed" if trust.streak >= FORGIVEN_AFTER:
            return replace(trust, streak=0)
        case "lapsed":
            return Trust(_moved(trust.behaviour, -PENALTY), trust.intent)
        case "bad_faith":
            return Trust(_moved(trust.behaviour, -PENALTY), _moved(trust.intent, -INTENT_PENALTY))
    raise ValueError(f"unknown conduct {conduct!r}; use one of {', '.join(get_args(Conduct))}")


def is_consulted(expertise: float, trust: Trust, terms: FieldTerms) -> bool:
    return expertise > EXPERT and trust.behaviour > terms.trust_floor


def _moved(score: float, step: float) -> float:
    # Unrounded, eight steps of 0.05 from 0.5 would be over a floor of 0.90.
    return min(max(round(score + step, 9), LOWEST), HIGHEST)
