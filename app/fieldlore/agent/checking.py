"""Holding a planned action against the constraints."""

from collections.abc import Sequence

from fieldlore.agent.composing import citations, cited
from fieldlore.agent.consulting import Shelf, advice_of
from fieldlore.agent.models import Models
from fieldlore_schemas.events.runs import Check
from fieldlore_streams.views.history import Row
from fieldlore_workers.applicability import Situation, Weighed
from fieldlore_workers.applicability.logic import any_of
from fieldlore_workers.applicability.situation import sentences_of

MOST_SENTENCES = 5
WEIGHED = 20  # the nearest, however far: a ban need share no word with what it bans


def check(models: Models, shelf: Shelf, action: str, facts: Sequence[str]) -> tuple[Check, list[Row]]:
    """With the constraints that decided it."""
    situation = Situation(facts, action)
    vectors = models.embedder.embed([action, *([" ".join([action, *facts])] if facts else [])])
    near = {hit.id: hit.payload for vector in vectors for hit in shelf.near(vector, WEIGHED, kind=["constraint"])}
    weighed = [(each, _breach(models, action, each, situation)) for each in near.values()]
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


def _breach(models: Models, action: str, constraint: Row, situation: Situation) -> Weighed:
    """Sentence by sentence, and without the constraint's own words: to quote a ban neither breaks nor lifts it."""
    said = sentences_of(action.replace(constraint["statement"], ""))
    parts = [*said[: MOST_SENTENCES - 1], " ".join(said[MOST_SENTENCES - 1 :])]
    return any_of(models.weigher.breaches(each, advice_of(constraint), situation) for each in parts if each.strip())
