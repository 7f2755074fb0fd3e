"""A service beyond the cluster, which an incident adds. It takes only so many calls in a tick."""

from collections import Counter
from collections.abc import Callable

from aiohttp import web

from daytwo.apps.program import Request, Response
from daytwo.platform.clock import MINUTE_S, Clock


class OutsideService:
    def __init__(self, answer: Callable[[Request], Response], calls_a_tick: int | None, clock: Clock) -> None:
        self._answer, self._clock = answer, clock
        self._by_minute = Counter[int]()
        self.calls_a_tick = calls_a_tick
        """Past it, calls get 429. None is no limit. It may be changed at any time."""
        self.answered = 0
        self.refused = 0

    async def _handle(self, request: web.BaseRequest) -> web.Response:
        self._by_minute[self._clock.minutes] += 1
        if self.calls_a_tick is not None and self._by_minute[self._clock.minutes] > self.calls_a_tick:
            self.refused += 1
            refusal = {"error": f"rate limit exceeded: {self.calls_a_tick} requests a minute"}
            return web.json_response(refusal, status=429, headers={"Retry-After": str(MINUTE_S)})
        self.answered += 1
        headers = {name.lower(): value for name, value in request.headers.items()}
        reply = self._answer(
            Request(request.method, request.path, dict(request.query), headers, await request.read())
        )
        return web.json_response(reply.body, status=reply.status)
