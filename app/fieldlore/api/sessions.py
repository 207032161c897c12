"""One-time login codes, and the console's sessions that they open.

A session stands for the token that asked for its code, and ends with it. The browser sends it as a header and never as
a cookie, so no other site can act with it.
"""

import hmac
import secrets
import time
from dataclasses import dataclass, field

CODE_SECONDS, SESSION_SECONDS = 600, 12 * 3600
MOST_CODES = 1000
PREFIX = "fls_"


@dataclass
class Sessions:
    secret: str
    codes: dict[str, tuple[float, str, str | None]] = field(default_factory=dict)

    def code_for(self, digest: str, user: str | None) -> str:
        if len(self.codes) >= MOST_CODES:
            del self.codes[next(iter(self.codes))]
        self.codes[code := secrets.token_urlsafe(24)] = time.time() + CODE_SECONDS, digest, user
        return code

    def open(self, code: str) -> tuple[str, str | None] | None:
        """The session, and the login name that came with its code."""
        expiry, digest, user = self.codes.pop(code, (0, "", None))
        return (
            (self._signed(f"{PREFIX}{digest}.{int(time.time()) + SESSION_SECONDS}"), user)
            if time.time() < expiry
            else None
        )

    def digest_behind(self, session: str) -> str:
        """That of the token that it stands for, or nothing."""
        claim = session.rpartition(".")[0]
        if not hmac.compare_digest(session.encode(), self._signed(claim).encode()):
            return ""
        digest, _, expiry = claim.removeprefix(PREFIX).partition(".")
        return digest if time.time() < int(expiry) else ""

    def _signed(self, claim: str) -> str:
        return f"{claim}.{hmac.new(self.secret.encode(), claim.encode(), 'sha256').hexdigest()}"
