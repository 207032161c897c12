"""One call to the endpoint, bounded in time and size."""

import threading
import time
from collections.abc import Iterable, Mapping
from typing import Any

import httpx2
import openai
from pydantic import BaseModel, Field, ValidationError

from fieldlore_workers.language_model.endpoint import Endpoint
from fieldlore_workers.language_model.failures import ModelFailure, Setback

_LARGEST_REPLY = 4 << 20


class Message(BaseModel):
    content: str | None = None
    refusal: str | None = None


class Choice(BaseModel):
    message: Message
    finish_reason: str | None = None


class Usage(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class Completion(BaseModel):
    choices: list[Choice] = Field(min_length=1)
    usage: Usage | None = None


class _Client(openai.OpenAI):
    @property
    def default_headers(self) -> dict[str, str | openai.Omit]:
        """The stock ones describe this machine, and add whatever the OPENAI_* variables hold."""
        return {"Accept": "application/json", "Content-Type": "application/json", "User-Agent": "fieldlore"}


class Chat:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._slots = threading.BoundedSemaphore(endpoint.concurrency)
        self._client = _Client(
            base_url=endpoint.url,
            api_key=endpoint.api_key or "",
            admin_api_key="",
            timeout=endpoint.timeout,
            max_retries=0,
            http_client=openai.DefaultHttpxClient(follow_redirects=False, trust_env=not endpoint.is_loopback),
        )

    def complete(self, request: Mapping[str, Any]) -> Completion:
        """An HTTP error is left to the caller, which knows what it could ask differently."""
        try:
            with self._slots:
                return Completion.model_validate_json(self._post(request))
        except openai.APITimeoutError, httpx2.TimeoutException, TimeoutError:
            cause = f"gave no answer in {self._endpoint.timeout:g} s. Raise the timeout, or lower the concurrency."
        except openai.APIConnectionError, httpx2.RequestError:
            cause = "cannot be reached, or hung up. Check the URL, the certificate, and that the server is running."
        except ValidationError:
            cause = "did not answer with a chat completion in JSON. Check that the URL is an OpenAI-compatible API."
        raise Setback(cause)

    def _post(self, request: Mapping[str, Any]) -> bytes:
        deadline = time.monotonic() + self._endpoint.timeout
        headers = {} if self._endpoint.api_key else {"Authorization": openai.omit}
        create = self._client.chat.completions.with_streaming_response.create
        with create(model=self._endpoint.model, extra_headers=headers, **request) as response:
            return _read(response.iter_bytes(), deadline)


def _read(parts: Iterable[bytes], deadline: float) -> bytes:
    """The client's time-out starts again with each byte, and some gateways send spaces while they wait."""
    body = bytearray()
    for part in parts:
        body += part
        if time.monotonic() > deadline:
            raise TimeoutError
        if len(body) > _LARGEST_REPLY:
            raise ModelFailure("sent a reply of over 4 MiB. Check that the URL is an OpenAI-compatible API.")
    return bytes(body)
