"""Holding a planned action against the constraints."""

from collections.abc import Sequence

from fieldlore.agent.composing import citations, cited
from fieldlore.agent.consulting import Shelf, advice_of
from fieldlore.agent.models import Models
from fieldlore_schemas.events.runs import Check
from fieldlore_streams.views.history import Row
from fieldlore_workers.applicability import Situation

WEIGHED = 20  # the nearest, however far: a ban need share no word with what it bans


def check(models: Models, shelf: Shelf, action: str, facts: Sequence[str]) -> tuple[Check, list[Row]]:
    """With the constraints that decided it."""
    situation = Situation(facts, action)
    vectors = models.embedder.embed([action, *([" ".join([action, *facts])] if facts else [])])
    near = {hit.id: hit.payload for vector in vectors for hit in shelf.near(vector, WEIGHED, kind=["constraint"])}
    # A step that itself says "never…" is not the doing of it.
    others = (each for each in near.values() if each["evidence"][-1]["quote"] not in action)
    weighed = [(each, models.weigher.breaches(action, advice_of(each), situation)) for each in others]
    broken, doubted = ([each for each, found in weighed if found.holds is truth] for truth in (True, None))
    questions = [] if broken else [found.follow_up for _, found in weighed if found.holds is None and found.follow_up]
    deciding = [shelf.shown(each) for each in broken or doubted]
    said = " ".join(cited(each) for each in deciding)
    return Check(
        verdict="blocked" if broken else "unknown" if doubted else "allowed",
        reason=f"{'It breaks' if broken else 'It may break'}: {said}"
        if deciding
        else "It breaks no approved constraint.",
        questions=list(dict.fromkeys(questions)),
        constraints=citations(deciding),
    ), deciding
