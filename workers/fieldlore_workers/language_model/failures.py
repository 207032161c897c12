"""What went wrong with a call, in our words: a server's own may repeat the key or the record."""

import re
from collections.abc import Collection

import openai
from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

LONGEST_WAIT = 60

# In the order in which they are given up. Some servers name only `response_format`, whichever form they refuse.
_NAMED_BY = {
    "temperature": "temperature",
    "max_tokens": "max_tokens",
    "json_schema": "response_format|schema|grammar|structured.output",
    "json_object": "response_format|json.object|json.mode|grammar",
}
_TOO_LONG = re.compile("context.(?:length|size|window)|prompt is too long|too many tokens")
_REMEDIES = {
    401: "The API key is missing or wrong. Set a key that the endpoint accepts.",
    402: "The account has no credit. Add some, or use another endpoint.",
    403: "The API key may not use this model. Grant it access, or name another model.",
    404: "It knows no such model or path. Check the model's name, and that the URL ends where the API starts (/v1).",
    408: "It timed out. Check the server's load.",
    429: "The rate limit or quota is spent. Lower the concurrency, or raise the limit.",
}


class ModelFailure(Exception):
    """A passage could not be done. The message names the cause and the remedy."""


class Setback(Exception):
    """A failure that may pass."""

    def __init__(self, cause: str, wait: float = 0) -> None:
        super().__init__(cause)
        self.wait = wait


class Garbled(Setback):
    """The model answered, but not in the form that was asked for."""


class TooLong(Exception):
    """The chunk, or the answer to it, does not fit the model."""


def refused_option(error: openai.APIStatusError, sent: Collection[str]) -> str | None:
    if error.status_code not in (400, 422, 500, 501):
        return None
    said = error.message.lower()
    return next((option for option, names in _NAMED_BY.items() if option in sent and re.search(names, said)), None)


def explain(error: openai.APIStatusError, api_key: str | None) -> Exception:
    status, wait = error.status_code, _retry_after(error)
    if status == 413 or (status in (400, 422, 500) and _TOO_LONG.search(error.message.lower())):
        return TooLong()
    cause = f"answered HTTP {status}{_code(error, api_key)}. {_remedy(status)}"
    if wait > LONGEST_WAIT:
        return ModelFailure(f"{cause} It asks for a wait of {wait:.0f} s.")
    may_pass = (status in (408, 429) or status >= 500) and error.code != "insufficient_quota"
    return Setback(cause, wait) if may_pass else ModelFailure(cause)


def _remedy(status: int) -> str:
    if status < 400:
        return "Redirects are not followed. Set the URL to where the API really is."
    if status >= 500:
        return "The server is failing or still loading. Its log says why."
    return _REMEDIES.get(status, "It refuses the request. Check that this is a chat model; the server's log says more.")


def _code(error: openai.APIStatusError, api_key: str | None) -> str:
    code = str(error.code or error.type or "")
    return f" ({code})" if re.fullmatch("[a-z_]{3,40}", code) and not (api_key and api_key in code) else ""


def _retry_after(error: openai.APIStatusError) -> float:
    try:
        return Retry().parse_retry_after(error.response.headers.get("retry-after", "0"))
    except InvalidHeader:
        return 0
