"""The one place that admits a request to `/v1`, MCP or the metrics. It runs before any body is read."""

import secrets

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

ADMINISTRATOR = "administrator"
NO_TOKEN = "send the token as `Authorization: Bearer TOKEN`; it is in the file `token` in the server's home"


class Access:
    def __init__(self, app: ASGIApp, token: str) -> None:
        self.app, self.token = app, token.encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "lifespan" and scope["path"].startswith(("/v1", "/metrics", "/mcp")):
            scheme, _, token = Headers(scope=scope).get("authorization", "").partition(" ")
            if scheme.lower() != "bearer" or not secrets.compare_digest(token.encode(), self.token):
                await JSONResponse({"detail": NO_TOKEN}, 401, {"WWW-Authenticate": "Bearer"})(scope, receive, send)
                return
            scope.setdefault("state", {})["actor"] = ADMINISTRATOR
        await self.app(scope, receive, send)
