"""Putting each question of an evaluation to the three arms."""

import asyncio
import logging
import time
from contextlib import ExitStack
from typing import Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from fieldlore.agent.consulting import TOKENS
from fieldlore.agent.upstream import Upstream, UpstreamFailure, said_in
from fieldlore.api.answers import Sentence
from fieldlore.api.interaction import Interaction
from fieldlore.api.proxy import upstream_of
from fieldlore.api.scores import admit
from fieldlore.api.system import Body, System
from fieldlore.evaluation import grading, raw_records
from fieldlore.evaluation.summary import ARMS, PASS
from fieldlore_schemas.envelope import originating
from fieldlore_schemas.events.evaluations import Arm, ArmResult, EvaluationStarted, QuestionEvaluated
from fieldlore_schemas.topics import INTERACTIONS
from fieldlore_streams.views.history import Row
from fieldlore_workers.language_model.endpoint import endpoint_of
from fieldlore_workers.prompting import prompt_of
from fieldlore_workers.search.shelf import Shelf

FAILURES_IN_A_ROW = 5


class Task(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, str_strip_whitespace=True)

    question: Sentence
    facts: list[Sentence] = Field([], max_length=100)
    answer: Sentence | None = Field(None, description="With none, a judge marks it on the rubric.")
    options: list[Sentence] = Field([], max_length=26)
    practitioner: str = Field("", max_length=256)
    difficulty: str = Field("", max_length=256)

    @model_validator(mode="after")
    def answer_is_an_option(self) -> Self:
        if self.options and self.answer not in self.options:
            raise ValueError("the answer must be one of the options")
        return self

    @property
    def is_yes_or_no(self) -> bool:
        return {each.casefold() for each in self.options} - {"ask"} == {"yes", "no"}

    @property
    def put(self) -> str:
        choice = [f"Answer with one of: {', '.join(self.options)}."] if self.options else []
        return "\n".join([*self.facts, self.question, *choice])


class Request(Body):
    questions: list[Task] = Field(min_length=1, max_length=5000)
    field: str = "general"
    tokens: int = Field(TOKENS, ge=1, le=1_000_000, description="The context budget of arms B and C alike.")
    answer_tokens: int = Field(256, ge=1, le=100_000)


class Evaluation:
    def __init__(self, system: System, actor: str, given: Request) -> None:
        self.system, self.actor, self.given, self.field = system, actor, given, system.field(given.field)
        self.upstream, outside = upstream_of(system), endpoint_of(system.log.settings)
        self.judge = Upstream(outside) if outside and system.log.settings.base_model else self.upstream
        names = {"model": self.upstream.endpoint.model, "judge": self.judge.endpoint.model}
        self.started = EvaluationStarted(**originating(actor), **names, questions=len(given.questions))

    async def run(self) -> None:
        failures = 0
        with ExitStack() as held:
            passages = await asyncio.to_thread(self.system.history.rows, "open_passages", fields=[self.field])
            shelf = await asyncio.to_thread(lambda: held.enter_context(raw_records.shelf_of(passages)))
            for number, task in enumerate(self.given.questions):
                try:
                    results, libraries = await self._evaluate(task, shelf)
                    failures = 0
                except UpstreamFailure as failure:
                    logging.getLogger(__name__).warning("question %d is not scored: %s", number + 1, failure)
                    results, libraries, failures = [], [], failures + 1
                about = task.model_dump(include={"practitioner", "difficulty"}) | {"evaluation_id": self.started.id}
                evaluated = QuestionEvaluated(
                    **originating(self.actor), **about, number=number, results=results, libraries=libraries
                )
                await self.system.log.append(INTERACTIONS, [evaluated])
                if failures == FAILURES_IN_A_ROW:
                    break
        await self.system.views.catch_up(INTERACTIONS)

    async def _evaluate(self, task: Task, shelf: Shelf) -> tuple[list[ArmResult], list[str]]:
        turns, contexts, seconds = zip(*[await self._answer(arm, task, shelf) for arm in ARMS], strict=True)
        sources = list(dict.fromkeys(each["statement"] for context in contexts for each in context))
        scores = [await self._score(task, turn.draft, sources) for turn in turns]
        for turn in turns:
            await turn.log("answer", turn.draft, turn.found.reason, listen=False)
        if scores[-1] < PASS:
            await turns[-1].escalate("it failed in an evaluation")
        rows = (
            {"id": turn.id, "interaction_id": turn.id, "agent": turn.agent, "field": self.field, "pass_rate": score}
            for turn, score in zip(turns, scores, strict=True)
        )
        await admit(self.system, self.actor, enumerate(rows, 1), wait=False, few=True)
        results = zip(ARMS, turns, scores, seconds, strict=True)
        return [ArmResult(arm=a, interaction_id=turn.id, score=s, seconds=t) for a, turn, s, t in results], sorted(
            {each["kind"] for each in contexts[-1]}
        )

    async def _answer(self, arm: Arm, task: Task, shelf: Shelf) -> tuple[Interaction, list[Row], float]:
        """No arm has corrections or a manner, which could carry an earlier evaluation's answers."""
        turn = Interaction(
            self.system, self.actor, "evaluation", task.question, task.facts, f"evaluation-{arm}", self.field
        )
        began, context = time.perf_counter(), list[Row]()
        if arm == "B":
            context = await asyncio.to_thread(
                raw_records.retrieved, shelf, task.question, task.facts, self.given.tokens
            )
            turn.quoted = {each["record_id"] for each in context}
        elif arm == "C":
            context = (await turn.consult(self.given.tokens, decide=task.is_yes_or_no)).cited
        briefing = [{"role": "system", "content": prompt_of(context, verdict=turn.found.verdict)}] if context else []
        request = {
            "messages": [*briefing, {"role": "user", "content": task.put}],
            "max_tokens": self.given.answer_tokens,
        }
        turn.draft = await self._said(self.upstream, request)
        return turn, context, time.perf_counter() - began

    async def _score(self, task: Task, said: str, sources: list[str]) -> float:
        if task.answer:
            return grading.against_known(said, task.answer, task.options)
        return grading.by_rubric(await self._said(self.judge, {"messages": grading.to_judge(task.put, said, sources)}))

    async def _said(self, upstream: Upstream, request: Row) -> str:
        weights = self.system.served()[2] if upstream is self.upstream else {}
        return said_in(
            await upstream.call("POST", "chat/completions", request | weights | {"model": upstream.endpoint.model})
        )
