"""One episode's world: wires the parts together, boots them, and moves them by ticks."""

import asyncio
import contextlib
import functools
import random
from collections.abc import Awaitable, Callable
from typing import Literal

import aiohttp
from aiohttp import web

from daytwo.record.entries import Tick
from daytwo.record.facts import Sample
from daytwo.shop.provider import DOMAIN, Provider
from daytwo.world import bootstrap, desired
from daytwo.world.access import Access
from daytwo.world.autoscaling import Autoscaler
from daytwo.world.blueprint import Blueprint
from daytwo.world.clock import Clock, Note
from daytwo.world.cluster import Cluster
from daytwo.world.customers import STOREFRONT, Customers
from daytwo.world.desk import Desk
from daytwo.world.errors import DEADLINE_S, WorldError, until
from daytwo.world.forker import Forker
from daytwo.world.gitops import GitOps
from daytwo.world.kube import Kube, KubeError
from daytwo.world.layout import Port
from daytwo.world.listening import listen
from daytwo.world.monitor import Monitor
from daytwo.world.node_health import NodeHealth
from daytwo.world.nodes.agent import NodeAgent
from daytwo.world.nodes.inputs import Inputs
from daytwo.world.nodes.kubelet_api import KubeletApi
from daytwo.world.nodes.runtime import Runtime
from daytwo.world.probes import Probes
from daytwo.world.proxy import ServiceProxy
from daytwo.world.repository import Repository
from daytwo.world.rollouts import Rollouts
from daytwo.world.schedules import Schedules
from daytwo.world.settler import Settler
from daytwo.world.site import Site
from daytwo.world.stores import Stores
from daytwo.world.tasks import Tasks
from daytwo.world.telemetry import exporters
from daytwo.world.telemetry.collector import Collector
from daytwo.world.telemetry.dashboards import Dashboards
from daytwo.world.telemetry.logs import LogStore
from daytwo.world.telemetry.metrics import Metrics
from daytwo.world.telemetry.prometheus import Prometheus
from daytwo.world.tokens import Tokens
from daytwo.world.witness.alert_replay import AlertReplays
from daytwo.world.witness.parts import Parts
from daytwo.world.witness.witness import Witness

Reason = Literal["staging", "wait", "effect", "canary", "window", "drain"]


class World:
    def __init__(self, site: Site, seed: int, forker: Forker, note: Note) -> None:
        """Make it inside the event loop."""
        self.site, self.authority, self.note = site, site.authority, note
        self._seed, self._forker = seed, forker
        self.clock, self._tasks, self._ticking = Clock(), Tasks(), asyncio.Lock()
        self.before_tick: list[Callable[[], Awaitable[None]]] = []
        self.after_orders: list[Callable[[], Awaitable[None]]] = []
        self.samples: list[Sample] = []
        self.blueprint = Blueprint(self.draw("blueprint"))
        self.tenants = self.blueprint.tenants
        self.refund_limit_cents = self.draw("limit").randrange(40_000, 60_001, 5_000)
        self.repository = Repository(site.programs.path("git"), site.folder("git") / "shop.git")
        self.desk = Desk(self.clock, self.draw("desk").randint(1000, 9999))
        self._listeners: list[web.ServerRunner] = []
        self._http = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0), timeout=aiohttp.ClientTimeout(total=DEADLINE_S)
        )
        self._wire_cluster()
        self._wire_telemetry()
        self._wire_operations()

    def draw(self, purpose: str) -> random.Random:
        """A stream of its own for each purpose, so that twins draw the same names."""
        return random.Random(f"{self._seed}:{purpose}")

    def _wire_cluster(self) -> None:
        site, tokens = self.site, Tokens(self.authority, self.clock)
        self.kube = Kube(site.kube_url, self.authority.certificate, site.kube_tokens["admin"])
        self.cluster = Cluster(self.kube, self._tasks)
        self.stores = Stores(site, self._http)
        self._inputs = Inputs(self.cluster, tokens)
        runtime = Runtime(site, self._forker, self.blueprint.images, self._inputs, self.stores, self._http)
        self.nodes = NodeAgent(self.cluster, runtime, self._tasks, site.folder("pods"))
        self._settler = Settler(site, self.cluster, self.nodes, self.check, self.note)
        self.proxy = ServiceProxy(self.cluster, self.nodes, self._http, site.host, site.passwords["world"])
        self.provider = Provider(lambda: self.clock.tick, tokens.problem, self.draw("provider"))
        self.proxy.outside[DOMAIN] = self.provider.handle

    def _wire_telemetry(self) -> None:
        site = self.site
        self._prometheus_url = site.url(Port.PROMETHEUS, f"world:{site.passwords['prometheus']}")
        self.prometheus = Prometheus(self._prometheus_url, self._http)
        self.logs = LogStore()
        self.metrics = Metrics(self.prometheus, lambda: {c.ref.name for c in self.nodes.running()})
        self.metrics.exporters += [
            functools.partial(exporters.postgres, self.stores),
            functools.partial(exporters.queues, self.stores),
            functools.partial(exporters.kubernetes, self.cluster, self.nodes),
        ]
        self.collector = Collector(
            self.metrics, self.logs, self.clock, self._http, site.url(Port.ZIPKIN), site.passwords["world"]
        )
        self.dashboards = Dashboards(self.prometheus)
        self.monitor = Monitor(self.prometheus, site.rules_file, self.clock, self.note, self.draw("monitor"))

    def _wire_operations(self) -> None:
        cluster, clock, note = self.cluster, self.clock, self.note
        self.rollouts = Rollouts(cluster, self.proxy, self.metrics, self.prometheus, note)
        self.gitops = GitOps(cluster, self.repository, self.rollouts, note)
        self.schedules = Schedules(cluster, self.nodes, clock, note)
        self.node_health = NodeHealth(cluster, self.nodes, self.logs, clock, note)
        self._inputs.devices.append(self.node_health.device)
        self.metrics.exporters.append(self.node_health.samples)
        self.customers = Customers(
            self.proxy, clock, self.tenants, self.blueprint.prices, self.draw("customers")
        )
        self._autoscaler = Autoscaler(cluster, self.customers)
        self.probes = Probes(self.customers, self.provider, self.stores, self.nodes, self.tenants)
        self._parts = Parts(cluster, self.nodes, self.customers, self.provider)
        self.witness = Witness(self, AlertReplays(self.site, self.prometheus, self._http))

    @functools.cached_property
    def access(self) -> Access:
        site = self.site
        return Access(
            kube_url=site.kube_url,
            kube_ca=self.authority.certificate,
            kube_tokens=site.kube_tokens,
            kube_audit_log=site.audit_log,
            git=self.repository.git,
            git_dir=self.repository.git_dir,
            postgres={role: self.stores.dsn(role) for role in ("admin", "operator", "reader")},
            postgres_log=site.servers["postgres"].log,
            valkey_url=self.stores.valkey_url,
            s3=self.stores.s3,
            provider_url=site.url(Port.PROVIDER),
            provider_token=self.provider.operator_token,
            prometheus_url=self._prometheus_url,
            jaeger_url=site.url(Port.JAEGER),
        )

    def secrets(self) -> list[str]:
        site, provider = self.site, self.provider
        return [
            *site.kube_tokens.values(),
            *site.passwords.values(),
            *provider.keys,
            provider.operator_token,
            provider.webhook_secret,
        ]

    async def boot(self) -> None:
        """Ends with a healthy shop that has served one tick, and half an hour of metrics behind it."""
        host = self.site.host
        kubelet = KubeletApi(self.nodes, self.cluster)
        self._listeners += [
            await listen(
                kubelet.handle, host, Port.KUBELET, self.authority.server_context(require_client=True)
            ),
            await listen(self.proxy.handle, host, Port.PROXY),
            await listen(self.collector.handle, host, Port.COLLECTOR),
            await listen(self.provider.handle, host, Port.PROVIDER),
        ]
        self.blueprint.write_history(self.repository)
        await asyncio.gather(
            self.stores.prepare(self.tenants, self.blueprint.prices),
            bootstrap.fill(self.site, self.kube, self.blueprint, self.provider.webhook_secret),
            self._await_telemetry(),
        )
        self._tasks.spawn(bootstrap.start_controllers(self.site, self.kube))
        await self.cluster.start()
        await self.tick("staging")
        await self.metrics.backfill(self.draw("backfill"))
        self._tasks.repeat(self._between_ticks, 2.0)

    async def _await_telemetry(self) -> None:
        async def both_answer() -> bool:
            self.check()
            with contextlib.suppress(aiohttp.ClientError):
                async with self._http.post(f"{self.site.url(Port.ZIPKIN)}/api/v2/spans", json=[]) as reply:
                    return reply.ok and await self.prometheus.is_ready()
            return False

        await until(both_answer, lambda: "Prometheus and Jaeger to answer", every=0.1)

    async def _between_ticks(self) -> None:
        async with self._ticking:
            for _ in range(2):
                await self.customers.browse()
            await self._publish()

    async def browse_and_publish(self) -> None:
        """A round of page views that is in Prometheus when this returns. It moves no money and no clock."""
        async with self._ticking:
            for _ in self.tenants:
                await self.customers.browse()
            await self.nodes.flush()
            await self._publish()

    async def _publish(self) -> None:
        for container in self.nodes.running():
            if container.store and container.log:
                ref = container.ref
                self.logs.tail(container.log, container.workload.name, ref.namespace, ref.name)
        await self.metrics.push()
        await self.collector.release_spans()
        await self.monitor.refresh()

    def check(self) -> None:
        """Raises WorldError if a part has failed, or was ended by something outside the world."""
        for server in self.site.servers.values():
            server.check()
        self._forker.check()
        self._tasks.check()

    async def settle(self) -> None:
        await self._settler.settle()

    async def advance(self, reason: Reason) -> None:
        """One tick, and then as many as a canary in progress needs."""
        by_candidate = reason in ("wait", "effect")
        await self.tick(reason)
        # A canary ends after its tick's orders, so only one more tick shows the candidate what it left.
        while self.rollouts.progressing or (by_candidate and self.rollouts.ended_after_traffic):
            await self.tick("canary" if by_candidate else reason)

    async def tick(self, reason: Reason) -> None:
        async with self._ticking:
            self.check()
            try:
                await self._tick(reason)
            except (KubeError, aiohttp.ClientError, OSError) as error:
                # To the gateway these would look like a source that the candidate broke.
                self.check()
                raise WorldError(f"tick {self.clock.tick} failed: {error!r}") from error

    async def _tick(self, reason: Reason) -> None:
        self.clock.tick += 1
        self._settler.may_give_up = reason != "staging"
        for hook in list(self.before_tick):
            await hook()
        await self._reconcile()
        on_trial = bool(self.proxy.canary_weights)
        await self._serve(place_orders=reason != "drain")
        if await self.rollouts.after_traffic():
            await self.gitops.apply_changes()
        await self.settle()
        await self.schedules.report()
        await self.rollouts.report()
        await self.gitops.report()
        parts = self._parts.working(self.clock.tick, on_trial)
        sample = await self.probes.sample(reason != "drain", self.monitor.firing(), parts)
        self.check()  # Orders that failed on a killed store must not be held against the candidate.
        self.samples.append(sample)
        self.note(Tick(reason=reason, sample=sample))
        self.monitor.hear_customers(sample)

    async def _reconcile(self) -> None:
        await self.cluster.refresh()
        await self.gitops.sync()
        await self.monitor.load_rules(self.repository.files().get(desired.ALERTS_FILE, "groups: []\n"))
        await self.schedules.tick()
        await self.node_health.tick()
        await self._autoscaler.tick()
        self.nodes.begin_tick()
        await self.settle()
        await self.rollouts.before_traffic()
        await self.settle()

    async def _serve(self, place_orders: bool) -> None:
        self.proxy.begin_tick()
        if place_orders:
            await self.customers.place_orders()
        await self.customers.browse()
        for hook in list(self.after_orders):
            await hook()
        await self.nodes.work(self.clock.tick)
        await self.provider.settle(self._deliver_webhook)
        await self.nodes.flush()
        await self._publish()

    async def _deliver_webhook(self, headers: dict[str, str], body: bytes) -> bool:
        try:
            status, _ = await self.proxy.send("POST", f"{STOREFRONT}/webhooks/payments", body, headers)
        except ConnectionError:
            return False
        return status < 300

    async def stop(self) -> None:
        await self._tasks.cancel()
        self._forker.stop()
        await self.stores.close()
        await self.kube.close()
        await self._http.close()
        self.site.stop()
        for listener in self._listeners:
            await listener.cleanup()
