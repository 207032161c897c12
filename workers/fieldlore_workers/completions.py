"""A finished text, in the form that OpenAI's clients read."""

import time
from collections.abc import Mapping

import orjson
from fastapi import Response


def completion(
    name: str, model: str, stream: bool, text: str, finish_reason: str = "stop", usage: Mapping[str, int] | None = None
) -> Response:
    """A stream has it in one chunk."""
    head = {"id": f"chatcmpl-{name}", "created": int(time.time()), "model": model, "usage": usage}
    choice, message = {"index": 0, "finish_reason": finish_reason}, {"role": "assistant", "content": text}
    if not stream:
        whole = head | {"object": "chat.completion", "choices": [choice | {"message": message}]}
        return Response(orjson.dumps(whole), media_type="application/json")
    chunk = orjson.dumps(head | {"object": "chat.completion.chunk", "choices": [choice | {"delta": message}]})
    return Response(b"data: %s\n\ndata: [DONE]\n\n" % chunk, media_type="text/event-stream")
