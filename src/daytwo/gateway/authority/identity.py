"""The candidate's tokens. Each belongs to one incarnation, and a new incarnation fences off the earlier."""

import secrets
import time
from collections.abc import Callable

from daytwo.protocol.problems import Problem

SESSION_SECONDS = 300
USER = "daytwo:candidate"


class Identities:
    def __init__(self, conceal: Callable[[str], None], now: Callable[[], float] = time.monotonic) -> None:
        self._conceal = conceal
        self._now = now
        self._tokens: dict[str, tuple[int, float | None]] = {}
        self.incarnation = 0

    @property
    def current(self) -> str:
        return f"{USER}#{self.incarnation}"

    def admit(self) -> str:
        """Starts a new incarnation, and returns the token that lasts as long as it does."""
        self.incarnation += 1
        return self._issue(None)

    def open_session(self, token: str) -> tuple[str, int]:
        """A token, and the seconds that it has left. A young one is shared, so that they cannot pile up."""
        self.check(token)
        if self._tokens[token][1] is not None:
            raise Problem("bad_token", "A session token cannot renew itself. Send DAYTWO_TOKEN.")
        newest = next(reversed(self._tokens))
        left = (self._tokens[newest][1] or self._now()) - self._now()
        if left > SESSION_SECONDS - 10:
            return newest, int(left)
        return self._issue(self._now() + SESSION_SECONDS), SESSION_SECONDS

    def check(self, token: str) -> int:
        """The incarnation that holds this token."""
        if token not in self._tokens:
            raise Problem(
                "bad_token", "This episode issued no such token. Send `Authorization: Bearer $DAYTWO_TOKEN`."
            )
        incarnation, expires = self._tokens[token]
        self.fence(incarnation)
        if expires is not None and self._now() >= expires:
            raise Problem("token_expired", "The session token expired. POST /v1/session with DAYTWO_TOKEN.")
        return incarnation

    def fence(self, incarnation: int) -> None:
        if incarnation != self.incarnation:
            raise Problem("fenced", "A newer incarnation has taken over. Stop, or use its DAYTWO_TOKEN.")

    def _issue(self, expires: float | None) -> str:
        token = f"dt{secrets.token_hex(16)}"
        self._tokens[token] = (self.incarnation, expires)
        self._conceal(token)
        return token
