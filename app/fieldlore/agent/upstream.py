"""The language model that answers: any OpenAI-compatible endpoint, spoken to without changing what passes."""

import asyncio
from typing import Any

import httpx
import orjson

from fieldlore_workers.language_model.endpoint import Endpoint

Json = dict[str, Any]

LARGEST_REPLY = 16 << 20


class UpstreamFailure(Exception):
    def __init__(self, message: str, status: int = 502, headers: dict[str, str] | None = None) -> None:
        super().__init__(message)
        self.status, self.headers = status, headers


class Upstream:
    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        key = {"Authorization": f"Bearer {endpoint.api_key}"} if endpoint.api_key else {}
        self.http = httpx.AsyncClient(
            base_url=endpoint.url, headers=key, timeout=endpoint.timeout, trust_env=not endpoint.is_loopback
        )

    async def open(self, method: str, path: str, body: Json | None = None) -> httpx.Response:
        """The caller closes it."""
        try:
            response = await self.http.send(self.http.build_request(method, path, json=body), stream=True)
        except httpx.HTTPError as error:
            raise self._unreachable(error) from None
        if response.is_success:
            return response
        said = (await self._read(response)).decode(errors="replace")[:2000]
        # A 401 there is about fieldlore's key, and its words may repeat part of it.
        if response.status_code in (401, 403) or response.is_redirect:
            raise UpstreamFailure(
                f"the language model answered HTTP {response.status_code}: check llm_url and llm_api_key"
            )
        wait = {name: value for name, value in response.headers.items() if name == "retry-after"}
        said = said.replace(self.endpoint.api_key or "\0", "…")
        raise UpstreamFailure(
            f"the language model answered HTTP {response.status_code}: {said}", response.status_code, wait
        )

    async def call(self, method: str, path: str, body: Json | None = None) -> Json:
        try:
            return dict(orjson.loads(await self._read(await self.open(method, path, body))))
        except ValueError, TypeError:
            raise UpstreamFailure("the language model did not answer in JSON: check llm_url") from None

    async def _read(self, response: httpx.Response) -> bytes:
        body = bytearray()
        try:
            async with asyncio.timeout(self.endpoint.timeout):
                async for part in response.aiter_bytes():
                    if len(body := body + part) > LARGEST_REPLY:
                        raise UpstreamFailure("the language model's reply is too large")
        except (httpx.HTTPError, TimeoutError) as error:
            raise self._unreachable(error) from None
        finally:
            await response.aclose()
        return bytes(body)

    def _unreachable(self, error: Exception) -> UpstreamFailure:
        return UpstreamFailure(f"the language model at {self.endpoint.address} gave no answer ({type(error).__name__})")


def said_in(completion: Json) -> str:
    """The first choice's words and tool calls, from a whole completion or one chunk of a stream."""
    try:
        choice: Json = next(iter(completion["choices"]), {})
        message = choice.get("message") or choice.get("delta") or {}
        calls = (call.get("function") or {} for call in message.get("tool_calls") or ())
        named = (
            ("\n" + each["name"] + " " if each.get("name") else "") + (each.get("arguments") or "") for each in calls
        )
        return (message.get("content") or "") + "".join(named)
    except KeyError, TypeError, AttributeError:
        raise UpstreamFailure("the language model did not answer with a chat completion: check llm_url") from None
