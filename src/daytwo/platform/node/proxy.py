"""The service proxy, for HTTP: shares a Service's requests among its pods, and passes on the world's time."""

import contextlib
import random
from collections import Counter
from collections.abc import Mapping
from urllib.parse import urlsplit

from aiohttp import web
from yarl import URL

from daytwo.platform.clock import Clock
from daytwo.platform.kube.cluster import Cluster
from daytwo.platform.kube.refs import Object, Ref
from daytwo.platform.network.addresses import CUSTOMER_ADDRESS
from daytwo.platform.network.endpoints import Endpoint
from daytwo.platform.network.pod_network import PodNetwork
from daytwo.platform.node.lines import Answer, Lines
from daytwo.platform.node.pod import TIME_HEADER, Moment
from daytwo.platform.programs.layout import Layout

LONGEST_REQUEST_S = 3600
_OF_ONE_HOP = frozenset(
    ("host", "connection", "content-length", "transfer-encoding", "expect", "upgrade", "proxy-authorization")
)


class ServiceProxy:
    def __init__(
        self,
        site: Layout,
        home: str,
        cluster: Cluster,
        network: PodNetwork,
        clock: Clock,
        draw: random.Random,
        lines: Lines,
    ) -> None:
        """`home` is the namespace of a name that gives none."""
        self._cluster, self._network, self._lines = cluster, network, lines
        self._clock, self._draw = clock, draw
        self._home, self._key = home, site.passwords["world"]
        self.outside = network.outside
        self.canary_weights: dict[Ref, int] = {}
        """By canary Deployment: its share of the requests, in percent."""
        self.served: set[Ref] = set()
        """The workloads that have been sent a request."""
        self.answered = Counter[Ref]()
        """By Service: the requests of this tick that succeeded."""
        self._turns: Counter[tuple[Ref, str]] = Counter()

    def begin_tick(self) -> None:
        self._turns.clear()
        self.answered.clear()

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
        answer = await self._forward(service, pod, method, url, body, sent)
        if answer.done_at:
            self._clock.pass_to(answer.done_at - self._clock.minute_start)
        return answer.status, answer.body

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
            service = service or self._named(hostname)
            pod = self._choose(service, hostname, port, request.path, request.remote or "")
            url = f"http://{hostname}{request.path_qs}"
            answer = await self._forward(service, pod, request.method, url, await request.read(), passed)
        except ConnectionError as error:
            return web.json_response({"error": str(error)}, status=502, headers={"Proxy-Status": "mesh"})
        timed = {TIME_HEADER: f"{answer.done_at:.6f}"} if answer.done_at else {}
        return web.Response(
            status=answer.status, body=answer.body, headers=timed, content_type="application/json"
        )

    def _moment_of(self, request: web.BaseRequest) -> Moment:
        """A command in a pod can send any header, so a time is believed only within this minute."""
        clock = self._clock
        with contextlib.suppress(ValueError):
            told = Moment.parse(request.headers.get(TIME_HEADER, ""))
            if told.until == clock.minute_end and 0 <= told.at - clock.minute_start < LONGEST_REQUEST_S:
                return told
        return self.moment()

    async def _forward(
        self, service: Object, pod: Endpoint, method: str, url: str, body: bytes, headers: Mapping[str, str]
    ) -> Answer:
        target = urlsplit(url)
        try:
            address = URL(f"http://pod/{target.path.lstrip('/')}?{target.query}")
            if address.path.lstrip("/").startswith("-/"):  # These are the node's: a pod may not end another.
                return Answer(404, b'{"error": "no such route"}', None)
            answer = await self._lines.send(
                pod.container, method, address.raw_path_qs, body, headers, pod.port[1]
            )
        except (ConnectionError, ValueError):
            raise ConnectionError(f"read tcp {target.hostname}: connection reset by peer") from None
        self.answered[Ref.of(service)] += answer.status < 300
        return answer

    def _named(self, hostname: str) -> Object:
        name, _, namespace = hostname.removesuffix(".cluster.local").removesuffix(".svc").partition(".")
        if (service := self._cluster.find(Ref("service", namespace or self._home, name))) is None:
            raise ConnectionError(f"lookup {hostname}: no such host")
        return service

    def _choose(self, service: Object, hostname: str, port: int, path: str, caller: str) -> Endpoint:
        reachable = self._network.reachable(service, ("TCP", port), caller)
        ready = [each for each in reachable if each.container.program or each.container.packaged]
        canaries = [each for each in ready if each.container.workload in self.canary_weights]
        stable = [each for each in ready if each not in canaries]
        weight = self.canary_weights[canaries[0].container.workload] if canaries else 0
        turn = self._turns[Ref.of(service), path]
        self._turns[Ref.of(service), path] += 1
        # The canary goes first in each round, so trouble that begins part way through a tick
        # never falls on it more than on the stable pods.
        chosen = canaries if canaries and (turn * weight % 100 < weight or not stable) else stable
        if not chosen:
            raise ConnectionError(f"dial tcp {hostname}:{port}: connect: connection refused")
        self.served.add(chosen[turn % len(chosen)].container.workload)
        return chosen[turn % len(chosen)]
