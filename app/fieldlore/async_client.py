"""The client for asyncio programs. It runs `Client`'s operations on threads, so the two cannot drift apart."""

from collections.abc import AsyncIterator, Callable, Coroutine, Iterator
from functools import wraps
from typing import Any, Concatenate, Self

from fieldlore.client import Client
from fieldlore.connection import Json


def _awaited[**Given, Result](
    operation: Callable[Concatenate[Client, Given], Result],
) -> Callable[Concatenate[AsyncClient, Given], Coroutine[Any, Any, Result]]:
    @wraps(operation)
    async def run(self: AsyncClient, /, *given: Given.args, **named: Given.kwargs) -> Result:
        return await _on_thread(lambda: operation(self.client, *given, **named))

    return run


def _streamed[**Given](
    operation: Callable[Concatenate[Client, Given], Iterator[Json]],
) -> Callable[Concatenate[AsyncClient, Given], AsyncIterator[Json]]:
    @wraps(operation)
    async def run(self: AsyncClient, /, *given: Given.args, **named: Given.kwargs) -> AsyncIterator[Json]:
        items = operation(self.client, *given, **named)
        while (item := await _on_thread(lambda: next(items, None))) is not None:
            yield item

    return run


async def _on_thread[Result](work: Callable[[], Result]) -> Result:
    """A daemon thread, so that a stream with nothing to say cannot keep a cancelled program from ending."""
    import asyncio
    from concurrent.futures import Future
    from threading import Thread

    outcome: Future[Result] = Future()

    def run() -> None:
        if outcome.set_running_or_notify_cancel():
            try:
                outcome.set_result(work())
            except BaseException as error:
                outcome.set_exception(error)

    Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(outcome)


class AsyncClient:
    def __init__(self, url: str | None = None, token: str | None = None) -> None:
        self.client = Client(url, token)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    close = _awaited(Client.close)
    status = _awaited(Client.status)
    publish = _awaited(Client.publish)
    publish_content = _awaited(Client.publish_content)
    watch = _streamed(Client.watch)
    settled = _streamed(Client.settled)
    records = _awaited(Client.records)
    record_text = _awaited(Client.record_text)
    retry = _awaited(Client.retry)
    extract_again = _awaited(Client.extract_again)
    refusals = _awaited(Client.refusals)
    usage = _awaited(Client.usage)
    cases = _awaited(Client.cases)
    case = _awaited(Client.case)
    interview = _awaited(Client.interview)
    answer_interview = _awaited(Client.answer_interview)
    glossary = _awaited(Client.glossary)
    define_term = _awaited(Client.define_term)
    assets = _awaited(Client.assets)
    review_list = _awaited(Client.review_list)
    review = _awaited(Client.review)
    revise = _awaited(Client.revise)
    asset = _awaited(Client.asset)
    split = _awaited(Client.split)
    policies = _awaited(Client.policies)
    set_policy = _awaited(Client.set_policy)
    releases = _awaited(Client.releases)
    tag_release = _awaited(Client.tag_release)
    diff_releases = _awaited(Client.diff_releases)
    pin = _awaited(Client.pin)
    skills = _awaited(Client.skills)
    skill = _awaited(Client.skill)
    export_skills = _awaited(Client.export_skills)
    export = _awaited(Client.export)
    ask = _awaited(Client.ask)
    check_action = _awaited(Client.check_action)
    report_outcome = _awaited(Client.report_outcome)
    gaps = _awaited(Client.gaps)
    start_run = _awaited(Client.start_run)
    advance_run = _awaited(Client.advance_run)
    run = _awaited(Client.run)
    deliverable = _awaited(Client.deliverable)
    inbox = _awaited(Client.inbox)
    reply = _awaited(Client.reply)
    experts = _awaited(Client.experts)
    verify_expert = _awaited(Client.verify_expert)
    report_conduct = _awaited(Client.report_conduct)
    score = _awaited(Client.score)
    score_file = _awaited(Client.score_file)
    confidence = _awaited(Client.confidence)
    confidence_history = _streamed(Client.confidence_history)
    events = _streamed(Client.events)
    alerts = _awaited(Client.alerts)
    report_engagement = _awaited(Client.report_engagement)
    check_answer = _awaited(Client.check_answer)
    report_result = _awaited(Client.report_result)
    assertions = _awaited(Client.assertions)
    contradictions = _awaited(Client.contradictions)
    corrections = _awaited(Client.corrections)
    fields = _awaited(Client.fields)
    define_field = _awaited(Client.define_field)
    trace = _awaited(Client.trace)
    dead_letters = _awaited(Client.dead_letters)
    rebuild = _awaited(Client.rebuild)
    diff = _awaited(Client.diff)
    replay = _awaited(Client.replay)
    what_if = _awaited(Client.what_if)
    checkpoint = _awaited(Client.checkpoint)
    verify = _awaited(Client.verify)
    sql = _awaited(Client.sql)
    export_audit = _awaited(Client.export_audit)
    withdraw = _awaited(Client.withdraw)
    withdrawals = _awaited(Client.withdrawals)
    caller = _awaited(Client.caller)
    tokens = _awaited(Client.tokens)
    issue_token = _awaited(Client.issue_token)
    revoke_token = _awaited(Client.revoke_token)
    pairs = _awaited(Client.pairs)
    import_pairs = _awaited(Client.import_pairs)
    calibrate = _awaited(Client.calibrate)
    adapters = _awaited(Client.adapters)
    adapter = _awaited(Client.adapter)
    compare_adapters = _awaited(Client.compare_adapters)
    adapter_files = _awaited(Client.adapter_files)
    roll_back = _awaited(Client.roll_back)
    follow_run = _streamed(Client.follow_run)
    console_link = _awaited(Client.console_link)
    libraries = _awaited(Client.libraries)
    record_excerpt = _awaited(Client.record_excerpt)
    confidence_curve = _awaited(Client.confidence_curve)
    evaluate = _awaited(Client.evaluate)
    follow_evaluation = _streamed(Client.follow_evaluation)
    evaluations = _awaited(Client.evaluations)
