"""A passage, laid out and labelled. Proposals, cases and terms are all read from this."""

import re
from dataclasses import dataclass
from functools import cached_property

from fieldlore_schemas.passages import Passage, Proposal
from fieldlore_workers.extract import cues
from fieldlore_workers.extract.labeller import BLANK, Labeller, Labels
from fieldlore_workers.extract.layout import Placed, lay_out
from fieldlore_workers.extract.sentences import Sentence

ADVICE = 0.35  # the least probability that a sentence is of some kind. It is low, since what it gives is vetted
DEMAND = 0.12


@dataclass(frozen=True)
class Page:
    blocks: list[Placed]
    labels: dict[int, Labels]  # by the sentence's start

    def of(self, sentence: Sentence) -> Labels:
        return self.labels.get(sentence.source.start, BLANK)

    def kind(self, sentence: Sentence) -> str | None:
        labels = self.of(sentence)
        if 1 - labels.kinds["none"] < ADVICE and _is_demand(sentence, labels):
            return "constraint"
        return labels.likeliest if 1 - labels.kinds["none"] >= ADVICE else None

    def is_action(self, sentence: Sentence) -> bool:
        return self.of(sentence).has("step") or bool(self.kind(sentence) and self.of(sentence).has("action/planned"))

    def cited(self, proposal: Proposal) -> list[Sentence]:
        return [self._places[each.start][0] for each in proposal.evidence if each.start in self._places]

    def holding(self, sentence: Sentence) -> Placed:
        return self._places[sentence.source.start][1]

    def is_warned(self, sentence: Sentence) -> bool:
        return self.holding(sentence).warning

    @cached_property
    def _places(self) -> dict[int, tuple[Sentence, Placed]]:
        return {sentence.source.start: (sentence, here) for here in self.blocks for sentence in here.sentences}


def _is_demand(sentence: Sentence, labels: Labels) -> bool:
    """A missed ban costs more than a needless one, so one that is plainly worded needs little likelihood."""
    least = 0 if re.match(r"Never (?!mind|miss|again)[a-z]", sentence.words) else DEMAND
    return 1 - labels.kinds["none"] >= least and not sentence.is_code and cues.is_demand(sentence.words)


def page_of(passage: Passage, labeller: Labeller) -> Page:
    blocks = lay_out(passage)
    said = [
        (each, here.context)
        for here in blocks
        for each in here.sentences
        if not (each.is_code or cues.is_formula(each.words))
    ]
    labels = labeller.label([(sentence.words, context) for sentence, context in said])
    return Page(blocks, {sentence.source.start: each for (sentence, _), each in zip(said, labels, strict=True)})
