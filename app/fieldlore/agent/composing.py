"""An answer in the practitioners' own words."""

from collections.abc import Iterable

from fieldlore.agent.consulting import Found
from fieldlore_schemas.events.interactions import Citation
from fieldlore_streams.views.history import Row

OPENINGS = {"constraint": "Required: ", "corner_case": "Watch for: ", "negative_example": "A mistake to avoid: "}


def compose(found: Found) -> str:
    if not found.assets:
        return f"I cannot answer: {found.reason}."
    asking = [" ".join(["That depends.", *found.questions])] if found.must_ask else []
    leaning = [f"Probably {found.verdict}."] if found.verdict in ("yes", "no") else []
    said = (f"[{number}] {OPENINGS.get(each['kind'], '')}{cited(each)}" for number, each in enumerate(found.cited, 1))
    return "\n\n".join([*asking, *leaning, *said])


def cited(asset: Row) -> str:
    """The citation is also how an answer is known if it is published back as a record."""
    first, *rest = filter(str.strip, asset["statement"].splitlines())
    return "\n".join([f"{first} (fieldlore {asset['asset_id']})", *rest])


def citations(assets: Iterable[Row]) -> list[Citation]:
    return [Citation(**{name: asset[name] for name in Citation.model_fields}) for asset in assets]
