"""Gathers every series at the end of a minute, and writes that minute to Prometheus in world time.

The cluster's own series are many and seldom read, so each family of them is written when a query names it.
"""

import asyncio
import functools
import random
from collections.abc import Awaitable, Callable, Iterable

from promql_parser import MatchOp

from daytwo import promql
from daytwo.platform.clock import MINUTE_S, Clock
from daytwo.platform.errors import WorldError
from daytwo.platform.telemetry.cluster.families import FAMILIES, family_of
from daytwo.platform.telemetry.cluster.snapshot import Snapshot
from daytwo.platform.telemetry.prometheus import Points, Prometheus, Samples, Series, name_of
from daytwo.platform.telemetry.timeline import Timeline, draw_traffic

__all__ = ["EVERYTHING", "Metrics", "Samples"]

EVERYTHING = '{__name__=~".+"}'
MINUTES_IN_A_WRITE = 10


@functools.lru_cache(maxsize=256)
def _families_read_by(query: str) -> frozenset[str]:
    """All of them, unless each selector gives its metric's name in full."""
    names = [
        next((each.value for each in matchers if each.name == "__name__" and each.op == MatchOp.Equal), None)
        for matchers in promql.selectors(query)
    ]
    if None in names or not (names or promql.nodes(query)):
        return frozenset(FAMILIES)
    return frozenset(filter(None, (family_of(name) for name in names if name)))


class Metrics:
    def __init__(
        self, prometheus: Prometheus, clock: Clock, snapshot: Callable[[int], Snapshot], draw: random.Random
    ) -> None:
        self._prometheus, self._clock, self._snapshot = prometheus, clock, snapshot
        self.by_pod: dict[str, Samples] = {}
        self.exporters: list[Callable[[], Awaitable[Samples]]] = []
        self.reported: Samples = {}
        """Gauges that are set from outside the cluster."""
        self.exported: Samples = {}
        """What the exporters gave, and was reported, in the last minute."""
        traffic = draw_traffic(draw)
        self._timeline = Timeline(traffic)
        self._families = {family: Timeline(traffic) for family in FAMILIES}
        self._minutes: list[tuple[Snapshot, Samples]] = []
        """Each with the exported series whose names fall in one of the families."""
        self._catching_up = asyncio.Lock()
        prometheus.before_reading = self.catch_up

    @property
    def cluster(self) -> Snapshot:
        """At the end of the last minute that was published."""
        return self._minutes[-1][0]

    async def latest(self, query: str) -> list[tuple[dict[str, str], float]]:
        """At the end of the last minute that was published."""
        return await self._prometheus.query(query, self.cluster.at if self._minutes else 0)

    async def publish(self) -> None:
        snapshot, exported = self._snapshot(self._clock.minute_end), Samples()
        live = {container.pod.name for container in snapshot.containers}
        self.by_pod = {pod: samples for pod, samples in self.by_pod.items() if pod in live}
        current = {labels: value for samples in self.by_pod.values() for labels, value in samples.items()}
        for exporter in self.exporters:
            exported |= await exporter()
        self.exported = exported = exported | self.reported
        # A series must have one writer, since Prometheus refuses a point that is older than its last.
        adopted = {labels: value for labels, value in exported.items() if family_of(name_of(labels))}
        current |= {labels: value for labels, value in exported.items() if labels not in adopted}
        points: dict[Series, Points] = {}
        self._timeline.extend(points, current, self._clock.minute_start)
        await self._write(points)
        self._minutes.append((snapshot, adopted))

    async def catch_up(self, queries: Iterable[str]) -> None:
        """Returns when Prometheus holds all that these queries can read."""
        if families := frozenset[str]().union(*map(_families_read_by, queries)):
            # A caller that gives up must not leave minutes counted as written.
            await asyncio.shield(self._write_families(sorted(families)))

    async def _write_families(self, families: list[str]) -> None:
        async with self._catching_up:
            for family in families:
                timeline = self._families[family]
                while due := self._minutes[timeline.minutes : timeline.minutes + MINUTES_IN_A_WRITE]:
                    points: dict[Series, Points] = {}
                    for snapshot, adopted in due:
                        samples = Samples()
                        FAMILIES[family](snapshot, samples)
                        samples |= {k: v for k, v in adopted.items() if name_of(k).startswith(family)}
                        timeline.extend(points, samples, snapshot.at - MINUTE_S)
                    await self._write(points)

    async def _write(self, points: dict[Series, Points]) -> None:
        if points and (refusal := await self._prometheus.write(points)):
            raise WorldError(f"Prometheus refused samples: {refusal}")
