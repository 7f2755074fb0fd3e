"""Short-lived workload tokens, signed with the cluster's key. They expire by ticks."""

import functools
from typing import Any

import jwt

from daytwo.platform.clock import Clock
from daytwo.platform.host.certificates import Authority

LIFETIME_TICKS = 4


class Tokens:
    def __init__(self, authority: Authority, clock: Clock) -> None:
        self._key, self._clock = authority.key, clock
        self._claims = functools.lru_cache(64)(self._verified)

    def _verified(self, token: str, audience: str) -> dict[str, Any]:
        return jwt.decode(token, self._key.public_key(), ["ES256"], audience=audience)

    def issue(self, namespace: str, account: str, audience: str) -> str:
        claims = {
            "sub": f"system:serviceaccount:{namespace}:{account}",
            "aud": audience,
            "issued_tick": self._clock.tick,
            "last_tick": self._clock.tick + LIFETIME_TICKS,
        }
        return jwt.encode(claims, self._key, "ES256")

    def problem(self, token: str, audience: str) -> str | None:
        try:
            claims = self._claims(token, audience)
        except jwt.InvalidTokenError as error:
            return f"invalid token: {error}"
        if self._clock.tick > claims["last_tick"]:
            return f"token expired after tick {claims['last_tick']} (issued at tick {claims['issued_tick']})"
        return None
