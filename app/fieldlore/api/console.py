"""The console's files, and logging in to it."""

from pathlib import Path
from typing import Any

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.staticfiles import StaticFiles
from pydantic import Field

from fieldlore.api.sessions import Sessions
from fieldlore.api.system import Body
from fieldlore_schemas.envelope import Name
from fieldlore_streams.views.history import Row

router, public = APIRouter(), APIRouter()

FOLDER = Path(__file__).parents[1] / "console"
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; "
        "form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}


class Login(Body):
    user: Name | None = Field(None, description="Whom an administrator's decisions are to be signed for.")


class Code(Body):
    code: str = Field(max_length=100)


class Files(StaticFiles):
    def file_response(self, *given: Any, **named: Any) -> Response:
        response = super().file_response(*given, **named)
        response.headers.update(HEADERS)
        return response


@router.post("/logins")
async def login_code(request: Request, given: Login) -> Row:
    """A code that opens the console once, within ten minutes, at `/#login=CODE`."""
    sessions: Sessions = request.app.state.sessions
    return {"code": sessions.code_for(request.state.digest, given.user)}


@public.post("/session")
async def open_session(request: Request, given: Code) -> Row:
    sessions: Sessions = request.app.state.sessions
    if not (opened := sessions.open(given.code)):
        raise HTTPException(401, "that link has been used or has expired: run `fieldlore console` for a new one")
    return {"token": opened[0], "user": opened[1]}


@public.get("/", include_in_schema=False)
async def front_page() -> Response:
    return Response((FOLDER / "index.html").read_bytes(), headers=HEADERS, media_type="text/html")
