"""One question, action or chat, from the shelf that it may draw on to the event that records it."""

import asyncio
import uuid
from collections.abc import Sequence

from fieldlore.agent.briefing import Briefing, Writer
from fieldlore.agent.composing import citations
from fieldlore.agent.consulting import TOKENS, Consultation, Found, Shelf
from fieldlore.api.assertions import Answer, hear_answer
from fieldlore.api.experts import eligible
from fieldlore.api.system import System
from fieldlore_schemas.envelope import is_record, originating
from fieldlore_schemas.events.escalations import Escalated
from fieldlore_schemas.events.interactions import Channel, Decision, QuestionAnswered, Writing
from fieldlore_schemas.topics import CONFIDENCE, ESCALATIONS, INTERACTIONS
from fieldlore_streams.views.history import Row

AGENT = "fieldlore"  # who is scored when the caller names no agent
# A caller is not told its confidence or the floor, which would show how to game them.
WITHHELD = "This has gone to a person, since the agent may not yet answer it by itself."


class Interaction:
    def __init__(
        self,
        system: System,
        actor: str,
        channel: Channel,
        question: str,
        facts: Sequence[str] = (),
        agent: str | None = None,
        field: str | None = None,
        release: str | None = None,
        conversation: str | None = None,
    ) -> None:
        self.system, self.actor, self.channel, self.id = system, actor, channel, uuid.uuid4().hex
        agent = system.caller.agent(agent)
        self.question, self.facts, self.agent, self.conversation = question, list(facts), agent, conversation
        self.field, self.release = system.field(field) if field else None, system.release_for(agent, release)
        self.found, self.draft = Found("", []), ""
        self.writing: Writing | None = None
        self.weights: Row = {}  # what the model on Ray is to be told besides the messages
        self.quoted: set[str] = set()  # the records whose words it may hold, besides those of the assets found

    @property
    def shelf(self) -> Shelf:
        return self.system.shelf(self.field, self.agent, self.release["name"] if self.release else None)

    @property
    def scored_in(self) -> str:
        drawn_on = next((asset["field"] for asset in self.found.cited), self.system.usual_field)
        return self.writing.field if self.writing else self.field or drawn_on

    @property
    def rests_on(self) -> list[str]:
        return sorted(self.quoted | {asset["worded_from"] for asset in (*self.found.cited, *self.found.quoted)})

    async def consult(self, tokens: int = TOKENS, decide: bool = False) -> Found:
        def find() -> Found:
            consultation = Consultation(self.system.models, self.shelf, self.question, self.facts)
            return consultation.decide() if decide else consultation.find(tokens)

        self.found = await asyncio.to_thread(find)
        return self.found

    def rest_on(self, constraints: list[Row], questions: list[str]) -> None:
        self.found = Found("", [], constraints=constraints, questions=questions)

    async def brief(self, model: str, turns: Sequence[str], only_these: bool) -> Briefing:
        """It catches up with the log first, so that a correction or a closed gate counts at once."""
        await self.system.views.freshen(CONFIDENCE)
        own, adapter, self.weights = self.system.served()
        writer = Writer(
            self.system.models, self.system.views.store, self.system.history, self.agent or AGENT, own or model, adapter
        )
        field = self.field or (self.scored_in if self.system.caller.fields else None)
        briefing = await asyncio.to_thread(writer.brief, field, turns, self.found, only_these)
        self.writing = briefing.writing
        self.quoted |= {owner for each in briefing.corrections for owner in each["rests_on"] if is_record(owner)}
        return briefing

    async def escalate(
        self, reason: str, draft: str | None = None, restricted: bool = False, quotes: Sequence[str] = ()
    ) -> None:
        escalated = Escalated(
            **originating(self.actor, id=self.id),
            field=self.scored_in,
            agent=self.agent or AGENT,
            question="\n".join([self.question, *self.facts]),
            draft=self.draft if draft is None else draft,
            reason=reason,
            rests_on=self.rests_on,
            quotes=[self.id, *quotes],
            experts=await asyncio.to_thread(eligible, self.system, self.scored_in),
            restricted=restricted
            or any(span["visible_to"] for asset in self.found.cited for span in asset["evidence"]),
        )
        await self.system.log.append(ESCALATIONS, [escalated])

    async def log(self, decision: Decision, text: str, reason: str, listen: bool = True) -> None:
        answered = QuestionAnswered(
            **originating(self.actor, id=self.id),
            **{name: getattr(self, name) for name in ("channel", "agent", "field", "scored_in", "conversation")},
            **{name: getattr(self, name) for name in ("question", "facts", "draft", "writing", "rests_on")},
            decision=decision,
            text=text,
            reason=reason,
            questions=self.found.questions,
            citations=citations(self.found.cited),
            reached=self.found.reached,
            release=self.release["name"] if self.release else None,
        )
        await self.system.log.append(INTERACTIONS, [answered])
        await self.listen_to(self.draft if listen else "")

    async def listen_to(self, written: str) -> None:
        """What a model wrote is held against tests, the assets and its earlier answers."""
        if written.strip():
            whose = {"agent": self.agent or AGENT, "field": self.scored_in, "conversation": self.conversation}
            answer = Answer(id=self.id, text=written[:100_000], **whose)
            await hear_answer(self.system, self.actor, answer, self.rests_on)
