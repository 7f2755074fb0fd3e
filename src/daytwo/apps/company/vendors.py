"""The outside services that a company's services call: stand-ins with keys, limits and outages."""

from collections import Counter, deque
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from aiohttp import web

from daytwo.platform.clock import MINUTE_S, Clock
from daytwo.platform.node.pod import TIME_HEADER, Moment

USUAL_DELAY_S = 0.02


def domain_of(vendor: str) -> str:
    return f"{vendor}.example"


@dataclass
class Vendor:
    clock: Clock
    keys: set[str]
    answer: Callable[[Mapping[str, str]], dict[str, Any]]
    """From the request's query."""
    altered: dict[str, object] = field(default_factory=dict)
    """Fields that replace those of every answer."""
    outage: str = ""
    """While there is one: what it says."""
    calls_a_minute: int | None = None
    """In any sixty seconds. Those that it refuses count too."""
    fails_one_in: int = 0
    revoked: dict[str, str] = field(default_factory=dict)
    """By key: why it is refused."""
    answered: Counter[int] = field(default_factory=Counter)
    limited: Counter[int] = field(default_factory=Counter)
    """Both by tick."""
    _recent: deque[float] = field(default_factory=deque)
    _calls: Counter[int] = field(default_factory=Counter)

    async def handle(self, request: web.BaseRequest) -> web.Response:
        key = request.headers.get("Authorization", "").removeprefix("Bearer ")
        self._calls[self.clock.minutes] += 1
        calls = self._calls[self.clock.minutes]
        self._recent.append(self.clock.now)
        while self._recent[0] <= self.clock.now - MINUTE_S:
            self._recent.popleft()
        if self.outage or (self.fails_one_in and calls % self.fails_one_in == 1):
            return web.json_response({"error": self.outage or "temporarily unavailable"}, status=503)
        if key in self.revoked or key not in self.keys:
            return web.json_response({"error": self.revoked.get(key, "unknown API key")}, status=401)
        if self.calls_a_minute is not None and len(self._recent) > self.calls_a_minute:
            self.limited[self.clock.tick] += 1
            refusal = {"error": f"rate limit exceeded: {self.calls_a_minute} requests a minute"}
            return web.json_response(refusal, status=429, headers={"Retry-After": str(MINUTE_S)})
        try:
            answer = self.answer(request.query)
        except LookupError as error:
            return web.json_response({"error": f"unknown or missing: {error}"}, status=400)
        self.answered[self.clock.tick] += 1
        return web.json_response(answer | self.altered)


class Distance:
    """How long an outside service takes to answer, in world time."""

    def __init__(self, handle: Callable[[web.BaseRequest], Awaitable[web.Response]]) -> None:
        self._handle = handle
        self.delay_s: Callable[[], float] = lambda: USUAL_DELAY_S
        """Asked once for each call."""

    async def handle(self, request: web.BaseRequest) -> web.Response:
        response = await self._handle(request)
        with suppress(ValueError):
            asked_at = Moment.parse(request.headers.get(TIME_HEADER, "")).at
            response.headers[TIME_HEADER] = f"{asked_at + self.delay_s():.6f}"
        return response
