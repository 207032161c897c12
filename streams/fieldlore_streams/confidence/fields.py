"""The fields that a new log starts with."""

from typing import Any

from fieldlore_schemas.events.confidence import FieldTerms

COLUMNS = (
    "efficacy_weight",
    "confidence_weight",
    "curiosity_weight",
    "confidence_floor",
    "efficacy_floor",
    "multiplier",
    "growth",
    "trust_floor",
)


def _alike(names: str, *numbers: float, **marks: Any) -> list[FieldTerms]:
    return [FieldTerms(name=name, **dict(zip(COLUMNS, numbers, strict=True)), **marks) for name in names.split()]


BUILT_IN = (
    *_alike("surgery aviation medicine", 0.20, 0.70, 0.10, 0.95, 0.90, 10, 0, 0.90, high_stakes=True),
    *_alike("law finance", 0.30, 0.60, 0.10, 0.85, 0.80, 5, 0.02, 0.80, high_stakes=True),
    *_alike("structural_engineering", 0.40, 0.50, 0.10, 0.80, 0.75, 4, 0.03, 0.80),
    *_alike("software_engineering", 0.55, 0.35, 0.10, 0.70, 0.65, 2, 0.08, 0.70),
    *_alike("stem_research", 0.50, 0.30, 0.20, 0.65, 0.60, 2, 0.12, 0.65),
    *_alike("education", 0.50, 0.30, 0.20, 0.60, 0.55, 1.5, 0.08, 0.65),
    *_alike("general", 0.50, 0.35, 0.15, 0.50, 0.50, 1.5, 0.07, 0.65),
    *_alike("art", 0.80, 0.10, 0.10, 0.10, 0.20, 1, 0.15, 0.60, creative=True),
    *_alike("creative_writing", 0.80, 0.05, 0.15, 0.05, 0.15, 1, 0.15, 0.60, creative=True),
)


def spelled(name: str) -> str:
    """A field's name as it is stored: `Software Engineering` is `software_engineering`."""
    return "_".join(name.lower().replace("-", " ").split())


def unknown_field(name: str, known: list[str]) -> str:
    return f"unknown field {name!r}; the fields are {', '.join(sorted(known))}"


def not_creative(name: str) -> str:
    return f"{name} is not a creative field, so its efficacy comes from scores' baseline_ratio, not from engagement"
