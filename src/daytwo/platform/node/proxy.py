"""The service proxy, for HTTP: shares a Service's requests among its pods, and passes on the world's time."""

import contextlib
import random
from collections import Counter
from collections.abc import Mapping
from urllib.parse import urlsplit

import aiohttp
from aiohttp import web
from yarl import URL

from daytwo.platform.clock import Clock
from daytwo.platform.kube.cluster import Cluster
from daytwo.platform.kube.refs import Object, Ref
from daytwo.platform.network.addresses import CUSTOMER_ADDRESS, Address
from daytwo.platform.network.pod_network import PodNetwork
from daytwo.platform.node.pod import TIME_HEADER, Moment
from daytwo.platform.programs.layout import Layout

LONGEST_REQUEST_S = 3600
_OF_ONE_HOP = frozenset(
    ("host", "connection", "content-length", "transfer-encoding", "expect", "upgrade", "proxy-authorization")
)
Reply = tuple[int, bytes, dict[str, str]]


class ServiceProxy:
    def __init__(
        self,
        site: Layout,
        home: str,
        cluster: Cluster,
        network: PodNetwork,
        clock: Clock,
        draw: random.Random,
        http: aiohttp.ClientSession,
    ) -> None:
        """`home` is the namespace of a name that gives none."""
        self._cluster, self._network, self._http, self._clock, self._draw = (
            cluster,
            network,
            http,
            clock,
            draw,
        )
        self._home, self._key = home, site.passwords["world"]
        self.outside = network.outside
        self.canary_weights: dict[Ref, int] = {}
        """By canary Deployment: its share of the requests, in percent."""
        self.served: set[Ref] = set()
        """The workloads that have been sent a request."""
        self._turns: Counter[tuple[Ref, str]] = Counter()

    def begin_tick(self) -> None:
        self._turns.clear()

    def moment(self) -> Moment:
        """For a request that starts now, outside any pod."""
        return Moment(self._clock.now, self._clock.minute_end, self._draw.getrandbits(64))

    async def send(
        self, method: str, url: str, body: bytes = b"", headers: Mapping[str, str] | None = None
    ) -> tuple[int, bytes]:
        """As from beyond the cluster. Raises ConnectionError, worded as a client would see it."""
        sent, target = {**(headers or {}), TIME_HEADER: str(self.moment())}, urlsplit(url)
        service = self._named(target.hostname or "")
        pod = self._choose(service, target.hostname or "", target.port or 80, target.path, CUSTOMER_ADDRESS)
        status, content, timed = await self._forward(pod, method, url, body, sent)
        if timed:
            self._clock.pass_to(float(timed[TIME_HEADER]) - self._clock.minute_start)
        return status, content

    async def handle_on_loopback(self, request: web.BaseRequest) -> web.StreamResponse:
        """Where pods have no network of their own, they all call this one address, with a key."""
        if request.headers.get("Proxy-Authorization") != self._key:
            return web.json_response({"error": "forbidden"}, status=403)
        return await self._serve(request, None, request.url.port or 80)

    async def handle(self, request: web.BaseRequest) -> web.StreamResponse:
        address, port = request.get_extra_info("sockname", ("", 0))
        return await self._serve(request, self._network.service_at(address), port)

    async def _serve(self, request: web.BaseRequest, service: Object | None, port: int) -> web.StreamResponse:
        hostname = request.host.partition(":")[0]
        for domain, handler in self.outside.items() if service is None else ():
            if f".{hostname}".endswith(f".{domain}"):
                return await handler(request)
        passed = {name: value for name, value in request.headers.items() if name.lower() not in _OF_ONE_HOP}
        passed = {name: value for name, value in passed.items() if name.lower() != TIME_HEADER.lower()}
        passed[TIME_HEADER] = str(self._moment_of(request))
        try:
            if service is None and self._network.is_real:
                raise ConnectionError(f"no site is called {hostname}")
            pod = self._choose(
                service or self._named(hostname), hostname, port, request.path, request.remote or ""
            )
            url = f"http://{hostname}{request.path_qs}"
            status, body, timed = await self._forward(pod, request.method, url, await request.read(), passed)
        except ConnectionError as error:
            return web.json_response({"error": str(error)}, status=502, headers={"Proxy-Status": "mesh"})
        return web.Response(status=status, body=body, headers=timed, content_type="application/json")

    def _moment_of(self, request: web.BaseRequest) -> Moment:
        """A command in a pod can send any header, so a time is believed only within this minute."""
        clock = self._clock
        with contextlib.suppress(ValueError):
            told = Moment.parse(request.headers.get(TIME_HEADER, ""))
            if told.until == clock.minute_end and 0 <= told.at - clock.minute_start < LONGEST_REQUEST_S:
                return told
        return self.moment()

    async def _forward(
        self, pod: Address, method: str, url: str, body: bytes, headers: Mapping[str, str]
    ) -> Reply:
        target = urlsplit(url)
        try:
            address = URL(f"http://{pod[0]}:{pod[1]}/{target.path.lstrip('/')}?{target.query}")
            if address.path.lstrip("/").startswith("-/"):  # These are the node's: a pod may not end another.
                return 404, b'{"error": "no such route"}', {}
            sent = {**headers, "Proxy-Authorization": self._key}
            async with self._http.request(method, address, data=body, headers=sent) as reply:
                timed = {TIME_HEADER: reply.headers[TIME_HEADER]} if TIME_HEADER in reply.headers else {}
                return reply.status, await reply.read(), timed
        except (aiohttp.ClientError, ValueError):
            raise ConnectionError(f"read tcp {target.hostname}: connection reset by peer") from None

    def _named(self, hostname: str) -> Object:
        name, _, namespace = hostname.removesuffix(".cluster.local").removesuffix(".svc").partition(".")
        if (service := self._cluster.find(Ref("service", namespace or self._home, name))) is None:
            raise ConnectionError(f"lookup {hostname}: no such host")
        return service

    def _choose(self, service: Object, hostname: str, port: int, path: str, caller: str) -> Address:
        reachable = self._network.reachable(service, ("TCP", port), caller)
        ready = [each.container for each in reachable if each.container.program]
        canaries = [container for container in ready if container.workload in self.canary_weights]
        stable = [container for container in ready if container not in canaries]
        weight = self.canary_weights[canaries[0].workload] if canaries else 0
        turn = self._turns[Ref.of(service), path]
        self._turns[Ref.of(service), path] += 1
        # The canary goes first in each round, so trouble that begins part way through a tick
        # never falls on it more than on the stable pods.
        chosen = canaries if canaries and (turn * weight % 100 < weight or not stable) else stable
        if not chosen:
            raise ConnectionError(f"dial tcp {hostname}:{port}: connect: connection refused")
        self.served.add(chosen[turn % len(chosen)].workload)
        return self._network.address_of(chosen[turn % len(chosen)], port)
