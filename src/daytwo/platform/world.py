"""One episode's world: joins the platform's parts to an application, and boots and stops them."""

import asyncio
import functools
import random
from ssl import SSLContext

import aiohttp
from aiohttp import web

from daytwo.platform import bootstrap
from daytwo.platform.access import Access
from daytwo.platform.app import App, Premises
from daytwo.platform.blueprint import Blueprint, Past
from daytwo.platform.clock import Clock, Note
from daytwo.platform.delivery.canary import Canary
from daytwo.platform.delivery.delivery import Delivery
from daytwo.platform.delivery.repository import Repository
from daytwo.platform.desk import Desk
from daytwo.platform.errors import DEADLINE_S, WorldError
from daytwo.platform.host.listening import listen
from daytwo.platform.kube.client import Kube
from daytwo.platform.kube.cluster import Cluster
from daytwo.platform.kube.refs import Ref
from daytwo.platform.network.addresses import COLLECTOR_ADDRESS, COLLECTOR_PORT
from daytwo.platform.node.fleet import Fleet
from daytwo.platform.node.forker import Forker
from daytwo.platform.node.tokens import Tokens
from daytwo.platform.probes import Probes
from daytwo.platform.programs.layout import Port
from daytwo.platform.programs.site import Site
from daytwo.platform.programs.specs import jaeger, kubernetes, postgres, prometheus, valkey
from daytwo.platform.settler import Settler
from daytwo.platform.stores.guests import Guests
from daytwo.platform.stores.stores import STAFF, Stores
from daytwo.platform.tasks import Tasks
from daytwo.platform.telemetry.logs import LogStore
from daytwo.platform.telemetry.telemetry import Telemetry
from daytwo.platform.ticks import Reason, Ticker
from daytwo.platform.witness.alert_replay import AlertReplays
from daytwo.platform.witness.lookout import Lookout
from daytwo.platform.witness.parts import Parts
from daytwo.platform.witness.witness import Witness


class World:
    def __init__(self, app_type: type[App], site: Site, seed: int, forker: Forker, note: Note) -> None:
        """Make it inside the event loop."""
        self._site, self._seed, self._forkers, self.note = site, seed, [forker], note
        self.history: list[Past] = []
        self._tasks, self._listeners = Tasks(), list[web.ServerRunner]()
        self._http = http = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0), timeout=aiohttp.ClientTimeout(total=DEADLINE_S)
        )
        profile, draw = app_type.profile, self.draw
        self.clock = clock = Clock()
        self.blueprint = blueprint = Blueprint(profile)
        blueprint.files |= bootstrap.own_manifests(site)
        self.desk = Desk(clock, draw("desk").randint(1000, 9999), note)
        self.stores = stores = Stores(site, profile, http)
        kube = Kube(kubernetes.url(site), site.authority.certificate, kubernetes.tokens(site)["admin"])
        self.cluster = cluster = Cluster(kube, self._tasks)
        tokens, logs = Tokens(site.authority, clock), LogStore(clock)
        self.fleet = fleet = Fleet(
            site,
            forker,
            blueprint.images,
            cluster,
            stores,
            tokens,
            logs,
            clock,
            note,
            draw,
            self._tasks,
            http,
        )
        self.shells = fleet.shells
        self.app = app = app_type(
            Premises(blueprint, draw, clock, fleet.agent, fleet.proxy, stores, self.desk, tokens)
        )
        self.telemetry = telemetry = Telemetry(
            site, cluster, fleet, stores, logs, blueprint.dashboards, clock, note, draw, http
        )
        telemetry.metrics.exporters.append(app.export)
        self.delivery = delivery = Delivery(
            site, blueprint, cluster, fleet, telemetry.metrics, logs, clock, note
        )
        self.probes = Probes(app, blueprint, Parts(cluster, fleet))
        settler = Settler(site, cluster, fleet, self.check, note)
        self.ticker = Ticker(
            clock, note, self.check, app, cluster, settler, fleet, delivery, telemetry, self.probes
        )
        replays = AlertReplays(site, telemetry.prometheus, clock, http)
        lookout = Lookout(app, clock, cluster, fleet.agent, stores, self.shells, Guests(site, stores))
        self.witness = Witness(
            app, cluster, fleet, stores, delivery.repository, replays, self.shells, lookout
        )

    def draw(self, purpose: str) -> random.Random:
        """A stream of its own for each purpose, so that twins draw the same names."""
        return random.Random(f"{self._seed}:{purpose}")

    @functools.cached_property
    def access(self) -> Access:
        site, repository, payments = self._site, self.delivery.repository, self.app.payments
        database = site.servers.get(postgres.SPEC.name)
        return Access(
            kube_url=kubernetes.url(site),
            kube_ca=site.authority.certificate,
            kube_tokens=kubernetes.tokens(site),
            kube_audit_log=kubernetes.audit_log(site),
            git=repository.git,
            git_dir=repository.git_dir,
            domain=self.app.profile.domain,
            prometheus_url=prometheus.url(site),
            jaeger_url=site.url(jaeger.PORT),
            postgres={role: self.stores.dsn(role) for role in STAFF if database},
            postgres_log=database.log if database else None,
            valkey_url=valkey.url(site),
            payments_url=site.url(Port.PAYMENTS),
            payments_token=payments.operator_token if payments else "",
        )

    @property
    def repository(self) -> Repository:
        return self.delivery.repository

    @property
    def canaries(self) -> list[Canary]:
        return self.delivery.rollouts.history

    def server_tls(self) -> SSLContext:
        return self._site.authority.server_context()

    def alerts(self) -> list[str]:
        return self.telemetry.monitor.firing()

    async def advance(self, reason: Reason) -> None:
        await self.ticker.advance(reason)

    async def renew_tokens(self, workload: Ref) -> None:
        await self.fleet.agent.renew_tokens(workload)

    def secrets(self) -> list[str]:
        return [*self._site.passwords.values(), *self.app.secrets()]

    def harness_secrets(self) -> list[str]:
        """Those that no pod may hold."""
        own = {*self._site.passwords.values()} - self.stores.pod_passwords()
        return [*own, *([self.app.payments.operator_token] if self.app.payments else [])]

    async def boot(self) -> None:
        """Ends with a healthy application that has served one tick, and an hour of metrics behind it."""
        site = self._site
        kubelets = site.authority.server_context(require_client=True)
        self._listeners += [
            await listen(self.fleet.kubelet_api.handle, site.host, Port.KUBELET, kubelets),
            await listen(self.fleet.proxy.handle_on_loopback, site.host, Port.PROXY),
            await listen(self.telemetry.collector.handle, site.host, Port.COLLECTOR),
        ]
        if payments := self.app.payments:
            self._listeners.append(await listen(payments.handle, site.host, Port.PAYMENTS))
        if pipeline := self.blueprint.pipeline:
            if not site.has_namespaces:
                raise WorldError(f"built images need containers, and {self.fleet.network.why_not_real}")
            self.fleet.runtime.clean_forker = clean = Forker.start_clean(pipeline.runner)
            self._forkers.append(clean)
        self.history = self.blueprint.write_history(self.repository, self.clock.now, self.draw("history"))
        for past in self.history:
            self.delivery.builds.build(past.commit, past.files, past.changed, past.when)
        await asyncio.gather(
            self.stores.prepare(self.blueprint.data),
            bootstrap.fill(site, self.cluster.kube, self.blueprint),
            self.telemetry.await_ready(),
            self.fleet.network.start(self.fleet.proxy.handle),
        )
        if self.fleet.network.is_real:
            self._listeners.append(
                await listen(self.telemetry.collector.handle, COLLECTOR_ADDRESS, COLLECTOR_PORT)
            )
        self._tasks.spawn(site.launch_controllers(self._http))
        await self.cluster.start()
        await self.ticker.tick("staging")

    def check(self) -> None:
        """Raises WorldError if a part has failed, or was ended by something outside the world."""
        self._site.check()
        for forker in self._forkers:
            forker.check()
        self._tasks.check()

    async def stop(self) -> None:
        await self._tasks.cancel()
        for forker in self._forkers:
            forker.stop()
        await self.stores.close()
        await self.cluster.kube.close()
        await self._http.close()
        self._site.stop()
        for listener in self._listeners:
            await listener.cleanup()
