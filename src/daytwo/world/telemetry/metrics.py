"""Holds the latest value of every series, and pushes them all to Prometheus."""

import asyncio
import random
import time
from collections.abc import Awaitable, Callable

from daytwo.world.telemetry.prometheus import Prometheus, Series

BACKFILL_S, BACKFILL_STEP_S = 1800, 15
BASELINE_S = 10
"""The backfill takes the counts of the first healthy tick to be those of this many seconds."""

Samples = dict[Series, float]


def is_counter(labels: Series) -> bool:
    name = dict(labels)["__name__"]
    return name.endswith(("_total", "_bucket", "_sum", "_seconds_count"))


class Metrics:
    def __init__(self, prometheus: Prometheus, live_pods: Callable[[], set[str]]) -> None:
        self._prometheus, self._live_pods = prometheus, live_pods
        self.by_pod: dict[str, Samples] = {}
        self.exporters: list[Callable[[], Awaitable[Samples]]] = []
        self.pushed_at = 0.0
        self._pushed: set[Series] = set()
        self._backfilled: Samples | None = None
        self._pushing = asyncio.Lock()

    async def _gather(self) -> Samples:
        live = self._live_pods()
        self.by_pod = {pod: samples for pod, samples in self.by_pod.items() if pod in live}
        gathered = {labels: value for samples in self.by_pod.values() for labels, value in samples.items()}
        for exporter in self.exporters:
            gathered |= await exporter()
        return gathered

    async def backfill(self, draw: random.Random) -> None:
        """Invents a healthy half hour that leads up to the present values. Nothing is pushed before it."""
        now_ms, steps = int(time.time() * 1000), BACKFILL_S // BACKFILL_STEP_S
        times = [now_ms - (steps - step) * BACKFILL_STEP_S * 1000 for step in range(steps)]
        traffic = [0.0]
        for _ in times:
            traffic.append(traffic[-1] + draw.uniform(0.8, 1.2) * BACKFILL_STEP_S / BASELINE_S)
        history, totals = {}, {}
        for labels, value in (await self._gather()).items():
            if is_counter(labels):
                totals[labels] = value * round(traffic[-1])
                history[labels] = [
                    (at, value * round(share)) for at, share in zip(times, traffic, strict=False)
                ]
            else:
                history[labels] = [(at, value) for at in times]
        await self._prometheus.write(history)
        self._pushed, self._backfilled = set(history), totals
        await self.push()

    async def push(self) -> None:
        if self._backfilled is None:
            return
        async with self._pushing:
            current = await self._gather()
            at_ms = max(int(time.time() * 1000), round(self.pushed_at * 1000) + 2)
            samples: dict[Series, list[tuple[int, float | None]]] = {
                labels: [(at_ms, None)] for labels in self._pushed - current.keys()
            }
            for labels, value in current.items():
                # rate() cannot see a counter's first increments unless it has seen the zero.
                is_new = labels not in self._pushed and is_counter(labels)
                samples[labels] = [(at_ms - 1, 0.0)] if is_new else []
                samples[labels].append((at_ms, value + self._backfilled.get(labels, 0)))
            if await self._prometheus.write(samples):
                self._pushed, self.pushed_at = set(current), at_ms / 1000
