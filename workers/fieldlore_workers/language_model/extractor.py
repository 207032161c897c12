"""Asks about every chunk of a passage until each is done, or fails the passage as a whole."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import openai
from tenacity import RetryCallState, Retrying, retry_if_exception_type, stop_after_attempt, wait_exponential_jitter

from fieldlore_schemas.passages import Passage, Proposal
from fieldlore_workers.language_model.chat import Chat, Completion, Usage
from fieldlore_workers.language_model.chunks import Chunk, chunks
from fieldlore_workers.language_model.endpoint import Endpoint
from fieldlore_workers.language_model.failures import Garbled, ModelFailure, Setback, TooLong, explain, refused_option
from fieldlore_workers.language_model.findings import Finding, findings_in, mixes_accounts, proposals_of
from fieldlore_workers.language_model.question import OPTIONS, prompt_version, question

ATTEMPTS = 4


@dataclass(frozen=True, slots=True)
class Extracted:
    proposals: list[Proposal]
    chunks: int  # as first cut: a retry or a split adds to the calls only
    calls: int
    input_tokens: int  # as the endpoint reports them
    output_tokens: int


class ModelExtractor:
    def __init__(self, endpoint: Endpoint, *, sleep: Callable[[float], None] = time.sleep) -> None:
        self.endpoint = endpoint
        self.name = f"{endpoint.model}/prompt-{prompt_version()}"
        self._chat = Chat(endpoint)
        self._options = set(OPTIONS)  # those that the endpoint has not refused
        self._sleep = sleep

    def extract(self, passage: Passage) -> Extracted:
        parts = list(chunks(passage))
        calls: list[Usage] = []
        try:
            proposals = self._all(parts, calls)
        except (ModelFailure, Setback) as failure:
            cause = f"{failure} It was tried {ATTEMPTS} times." if isinstance(failure, Setback) else str(failure)
        else:
            read, written = sum(c.prompt_tokens or 0 for c in calls), sum(c.completion_tokens or 0 for c in calls)
            return Extracted(list(dict.fromkeys(proposals)), len(parts), len(calls), read, written)
        # Raised out here so that it has no context: the client's errors hold the request.
        raise ModelFailure(f"The model {self.endpoint.model} at {self.endpoint.address} {cause}")

    def _all(self, parts: list[Chunk], calls: list[Usage]) -> list[Proposal]:
        failed = threading.Event()

        def unless_failed(chunk: Chunk) -> list[Proposal]:
            try:
                return [] if failed.is_set() else self._proposals(chunk, calls)
            except Exception:
                failed.set()
                raise

        with ThreadPoolExecutor(self.endpoint.concurrency) as pool:
            return [proposal for found in pool.map(unless_failed, parts) for proposal in found]

    def _proposals(self, chunk: Chunk, calls: list[Usage]) -> list[Proposal]:
        try:
            findings = self._findings(chunk, calls)
            if not any(mixes_accounts(finding, chunk) for finding in findings):
                return proposals_of(findings, chunk)
        except TooLong:
            pass
        if len(chunk.own) == 1:
            raise ModelFailure("ran out of tokens on one sentence. Give it a longer context, or use another model.")
        return [proposal for half in chunk.halves() for proposal in self._proposals(half, calls)]

    def _findings(self, chunk: Chunk, calls: list[Usage]) -> list[Finding]:
        left_out: set[str] = set()

        def attempt() -> list[Finding]:
            try:
                return findings_in(self._ask(chunk, self._options - left_out, calls).choices[0])
            except Garbled:
                left_out.add("temperature")  # at 0, the same answer would come again
                raise

        may_pass = retry_if_exception_type(Setback)
        return Retrying(self._sleep, stop_after_attempt(ATTEMPTS), _wait, may_pass, reraise=True)(attempt)

    def _ask(self, chunk: Chunk, options: set[str], calls: list[Usage]) -> Completion:
        usage = Usage()
        try:
            completion = self._chat.complete(question(chunk, options))
            usage = completion.usage or usage
        except openai.APIStatusError as error:
            if not (refused := refused_option(error, options)):
                raise explain(error, self.endpoint.api_key) from None
            completion = self._ask(chunk, options - {refused}, calls)
            self._options.discard(refused)  # only now: an error may name an option without being about it
        finally:
            calls.append(usage)
        return completion


def _wait(state: RetryCallState) -> float:
    setback = state.outcome.exception() if state.outcome else None
    return max(wait_exponential_jitter()(state), setback.wait if isinstance(setback, Setback) else 0)
