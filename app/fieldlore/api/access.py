"""The one place that admits a request to `/v1`, MCP or the metrics. It runs before any body is read."""

import hashlib

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from fieldlore.api.roles import ADMINISTRATOR, Caller
from fieldlore.api.sessions import PREFIX, Sessions
from fieldlore.connection import ISSUED
from fieldlore_infra.log import PATIENCE
from fieldlore_schemas.topics import GOVERNANCE
from fieldlore_streams.views.live import FILLING, LiveViews

LOOKS = ("/v1/status", "/v1/metrics", "/metrics")  # an operator can see how far the views have come
NO_TOKEN = "send a valid token as `Authorization: Bearer TOKEN`; an administrator makes one with `fieldlore tokens`"


class Revoked(Exception):
    """The token was revoked while its answer was still being streamed."""


def digest_of(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


class Access:
    def __init__(self, app: ASGIApp, views: LiveViews, sessions: Sessions, token: str) -> None:
        self.app, self.views, self.sessions, self.home_digest = app, views, sessions, digest_of(token)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or not scope["path"].startswith(("/v1", "/metrics", "/mcp")):
            return await self.app(scope, receive, send)
        scheme, _, token = Headers(scope=scope).get("authorization", "").partition(" ")
        token = token if scheme.lower() == "bearer" else ""
        digest = self.sessions.digest_behind(token) if token.startswith(PREFIX) else digest_of(token)
        is_a_look = scope["path"] in LOOKS and digest == self.home_digest
        if not (self.views.are_filled or is_a_look or await self.views.filled(PATIENCE)):
            return await JSONResponse({"detail": FILLING}, 503)(scope, receive, send)
        if token.startswith(ISSUED) and not self._caller(digest):
            await self.views.freshen(GOVERNANCE)  # another API may just have issued it
        if not (caller := self._caller(digest)):
            return await JSONResponse({"detail": NO_TOKEN}, 401, {"WWW-Authenticate": "Bearer"})(scope, receive, send)
        if refusal := caller.refusal(scope.get("method", ""), scope["path"]):
            return await JSONResponse({"detail": refusal}, 403)(scope, receive, send)

        async def while_valid(message: Message) -> None:
            if message.get("more_body") and not self._caller(digest):
                raise Revoked
            await send(message)

        scope.setdefault("state", {}).update(caller=caller, digest=digest)
        try:
            await self.app(scope, receive, while_valid)
        except* Revoked:
            await send({"type": "http.response.body"})

    def _caller(self, digest: str) -> Caller | None:
        if digest == self.home_digest:
            return ADMINISTRATOR
        issued = self.views.store.tokens.get(digest)
        return (
            Caller(issued["name"], frozenset(issued["roles"]), frozenset(issued["scope"]) or None) if issued else None
        )
