"""Words with their embedding, made alike for an extractor's proposal and a reviewer's revision."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from fieldlore_schemas.events.records import Wording, WordingPart
from fieldlore_schemas.passages import Part, PartRole, Proposal

if TYPE_CHECKING:
    from fieldlore_workers.embed import Embedder


def word(embedder: Embedder, proposals: Sequence[Proposal]) -> list[Wording]:
    from fieldlore_workers.operators import conditions_of

    vectors = embedder.embed([f"{each.topic}: {each.statement}" for each in proposals])
    plain_vectors = embedder.embed([each.statement for each in proposals])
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
            plain_vector=plain.astype("<f4").tobytes(),
        )
        for each, vector, plain in zip(proposals, vectors, plain_vectors, strict=True)
    ]


def reworded(asset: Mapping[str, Any], replaced: set[PartRole], added: Sequence[Part] = (), **changes: Any) -> Proposal:
    """A condition or part goes with the words that it was taken from. One that a reviewer added stays."""
    statement = changes.get("statement", asset["statement"])

    def stays(words: str) -> bool:
        return words in statement or words not in asset["statement"]

    when, unless = (tuple(changes.get(name, filter(stays, asset[name]))) for name in ("when", "unless"))
    kept = (Part(**part) for part in asset["parts"] if part["role"] not in replaced and stays(part["words"]))
    return Proposal(asset["kind"], statement, asset["topic"], when, unless, (), parts=(*kept, *added))
