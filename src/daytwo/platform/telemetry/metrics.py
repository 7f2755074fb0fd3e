"""Gathers every series at the end of a minute, and writes that minute to Prometheus in world time."""

import itertools
import math
import random
from collections.abc import Awaitable, Callable

from daytwo.platform.clock import MINUTE_S, Clock
from daytwo.platform.errors import WorldError
from daytwo.platform.telemetry.prometheus import Points, Prometheus, Series

SAMPLE_EVERY_S = 5
HISTORY_S, HISTORY_STEP_S = 65 * MINUTE_S, 30

Samples = dict[Series, float]


def is_counter(labels: Series) -> bool:
    name = dict(labels)["__name__"]
    return name.endswith(("_total", "_bucket", "_sum", "_seconds_count"))


class Metrics:
    def __init__(
        self, prometheus: Prometheus, clock: Clock, live_pods: Callable[[], set[str]], draw: random.Random
    ) -> None:
        self._prometheus, self._clock, self._live_pods, self._draw = prometheus, clock, live_pods, draw
        self.by_pod: dict[str, Samples] = {}
        self.exporters: list[Callable[[], Awaitable[Samples]]] = []
        self.reported: Samples = {}
        """Gauges that are set from outside the cluster."""
        self._published_at = 0
        self._last: Samples = {}
        self._head_start: Samples = {}
        """What a counter had counted in the invented history, before its source began."""

    async def latest(self, query: str) -> list[tuple[dict[str, str], float]]:
        """At the end of the last minute that was published."""
        return await self._prometheus.query(query, self._published_at)

    async def publish(self) -> None:
        current, start_s = await self._gather(), self._clock.minute_start
        samples = {} if self._published_at else self._invent_history(current, start_s)
        for labels in self._last.keys() - current.keys():
            samples[labels] = [(start_s * 1000 + 1, None)]
            self._head_start.pop(labels, None)
        for labels, value in current.items():
            samples.setdefault(labels, []).extend(self._minute_of(labels, value, start_s))
        if refusal := await self._prometheus.write(samples):
            raise WorldError(f"Prometheus refused samples: {refusal}")
        self._last, self._published_at = current, self._clock.minute_end

    async def _gather(self) -> Samples:
        live = self._live_pods()
        self.by_pod = {pod: samples for pod, samples in self.by_pod.items() if pod in live}
        gathered = {labels: value for samples in self.by_pod.values() for labels, value in samples.items()}
        for exporter in self.exporters:
            gathered |= await exporter()
        return gathered | self.reported

    def _minute_of(self, labels: Series, value: float, start_s: int) -> Points:
        """A gauge has its new value all through. A counter climbs evenly, so any window shows its rate."""
        seconds = range(SAMPLE_EVERY_S, MINUTE_S + 1, SAMPLE_EVERY_S)
        if not is_counter(labels):
            return [((start_s + second) * 1000, value) for second in seconds]
        points: Points = []
        before = self._last.get(labels)
        if before is None or value < before:
            # rate() cannot see a counter's first increments unless it has seen the zero.
            before, self._head_start[labels] = 0, 0
            points.append((start_s * 1000 + 1, 0))
        end = self._head_start[labels] + value
        gained = value - before
        return points + [((start_s + each) * 1000, end - gained * (1 - each / MINUTE_S)) for each in seconds]

    def _invent_history(self, first_minute: Samples, until_s: int) -> dict[Series, Points]:
        """A healthy hour of minutes like the first."""
        times = range((until_s - HISTORY_S) * 1000, until_s * 1000 + 1, HISTORY_STEP_S * 1000)
        shares = (self._draw.uniform(0.8, 1.2) * HISTORY_STEP_S / MINUTE_S for _ in times)
        traffic = list(itertools.accumulate(shares))
        total = math.ceil(traffic[-1])
        traffic = [total - (traffic[-1] - each) for each in traffic]
        history: dict[Series, Points] = {}
        for labels, value in first_minute.items():
            if is_counter(labels):
                self._last[labels], self._head_start[labels] = 0, value * total
                history[labels] = [(at, value * share) for at, share in zip(times, traffic, strict=True)]
            else:
                history[labels] = [(at, value) for at in times]
        return history
