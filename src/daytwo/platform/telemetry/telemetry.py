"""Metrics, logs, traces and alerts, wired together. They move once a minute, in world time."""

import asyncio
import functools
import random
from collections.abc import Callable
from typing import Any

import aiohttp

from daytwo.platform.clock import MINUTE_S, Clock, Note
from daytwo.platform.kube.cluster import Cluster
from daytwo.platform.node.fleet import Fleet
from daytwo.platform.programs.site import Site
from daytwo.platform.programs.specs import jaeger, prometheus
from daytwo.platform.stores.stores import Stores
from daytwo.platform.telemetry import exporters
from daytwo.platform.telemetry.cluster.snapshot import Snapshots
from daytwo.platform.telemetry.collector import Collector
from daytwo.platform.telemetry.dashboards import Dashboards
from daytwo.platform.telemetry.logs import LogStore
from daytwo.platform.telemetry.metrics import Metrics
from daytwo.platform.telemetry.monitor import Monitor
from daytwo.platform.telemetry.prometheus import Prometheus
from daytwo.platform.telemetry.rules import Rules
from daytwo.platform.telemetry.traces import Traces
from daytwo.platform.telemetry.write_times import WriteTimes


class Telemetry:
    def __init__(
        self,
        site: Site,
        cluster: Cluster,
        fleet: Fleet,
        stores: Stores,
        logs: LogStore,
        boards: dict[str, Any],
        clock: Clock,
        note: Note,
        draw: Callable[[str], random.Random],
        http: aiohttp.ClientSession,
    ) -> None:
        self._site, self._cluster, self._agent, self._clock, self._http = (
            site,
            cluster,
            fleet.agent,
            clock,
            http,
        )
        self.prometheus = Prometheus(prometheus.url(site), http)
        self.logs, self.traces, self.write_times = logs, Traces(site, http), WriteTimes(clock)
        snapshots = Snapshots(cluster, fleet.agent, self.write_times)
        self.metrics = Metrics(self.prometheus, clock, snapshots.take, draw("backfill"))
        self.metrics.exporters += [
            functools.partial(exporters.postgres, stores),
            functools.partial(exporters.queues, stores),
            fleet.health.samples,
        ]
        self.collector = Collector(self.metrics, logs, self.traces, site.passwords["world"])
        fleet.runtime.on_report.append(self.collector.take_report)
        self.rules = Rules(self.prometheus, prometheus.rules_file(site), clock)
        self.monitor = Monitor(clock, note, draw("monitor"))
        self.dashboards = Dashboards(boards, self.prometheus, clock)

    async def await_ready(self) -> None:
        for spec in (prometheus.SPEC, jaeger.SPEC):
            await self._site.await_ready(spec.name, self._http)

    async def publish(self) -> None:
        """Ends the minute. When this returns, every source shows it."""
        self._clock.pass_to(MINUTE_S)
        revision, _ = await asyncio.gather(self._cluster.revision(), self._agent.end_minute())
        self.write_times.mark(revision)
        await self.metrics.publish()
        await self.rules.evaluate()
        self.monitor.take(self.rules.alerts())
