"""Spans on their way to Jaeger. They are sent when someone looks, since many candidates never do."""

import asyncio
from collections import deque
from typing import Any

import aiohttp

from daytwo.platform.errors import until
from daytwo.platform.programs.layout import Layout
from daytwo.platform.programs.specs import jaeger

MOST_SPANS = 10_000


class Traces:
    def __init__(self, site: Layout, http: aiohttp.ClientSession) -> None:
        self._site, self._http = site, http
        self._waiting: deque[dict[str, Any]] = deque(maxlen=MOST_SPANS)
        self._delivering = asyncio.Lock()

    def add(self, zipkin_span: dict[str, Any]) -> None:
        self._waiting.append(zipkin_span)

    async def deliver(self) -> None:
        """Returns when Jaeger can answer for every span so far."""
        async with self._delivering:
            spans = sorted(self._waiting, key=lambda span: span["timestamp"])
            self._waiting.clear()
            if not spans:
                return
            url = f"{self._site.url(jaeger.ZIPKIN_PORT)}/api/v2/spans"
            async with self._http.post(url, json=spans) as reply:
                reply.raise_for_status()
            await until(lambda: self._is_stored(spans[-1]), lambda: "Jaeger to store spans", every=0.01)

    async def _is_stored(self, span: dict[str, Any]) -> bool:
        async with self._http.get(f"{self._site.url(jaeger.PORT)}/api/traces/{span['traceId']}") as reply:
            return reply.ok and span["id"] in await reply.text()
