"""Words with their embedding, made alike for an extractor's proposal and a reviewer's revision."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from fieldlore_schemas.events.records import Wording, WordingPart
from fieldlore_schemas.passages import Proposal

if TYPE_CHECKING:
    from fieldlore_workers.embed import Embedder


def word(embedder: "Embedder", proposals: Sequence[Proposal]) -> list[Wording]:
    from fieldlore_workers.operators import conditions_of

    vectors = embedder.embed([f"{each.topic}: {each.statement}" for each in proposals])
    return [
        Wording(
            statement=each.statement,
            topic=each.topic,
            when=list(each.when),
            unless=list(each.unless),
            conditions=conditions_of(each.statement, each.when, each.unless),
            parts=[WordingPart(role=role, words=words) for role, words in each.parts],
            embedder=embedder.name,
            vector=vector.astype("<f4").tobytes(),
        )
        for each, vector in zip(proposals, vectors, strict=True)
    ]
