"""The service proxy: finds the ready pods behind a Service's name and shares requests among them."""

import random
from collections import Counter
from collections.abc import Mapping
from urllib.parse import urlsplit

import aiohttp
from aiohttp import web
from yarl import URL

from daytwo.platform.clock import Clock
from daytwo.platform.host.listening import Handler
from daytwo.platform.kube.cluster import Cluster
from daytwo.platform.kube.refs import Ref
from daytwo.platform.node.agent import NodeAgent
from daytwo.platform.node.container import Container
from daytwo.platform.node.pod import TIME_HEADER, Moment
from daytwo.platform.programs.layout import Layout


class ServiceProxy:
    def __init__(
        self,
        site: Layout,
        home: str,
        cluster: Cluster,
        agent: NodeAgent,
        clock: Clock,
        draw: random.Random,
        http: aiohttp.ClientSession,
    ) -> None:
        """`home` is the namespace of a name that gives none."""
        self._cluster, self._agent, self._http, self._clock, self._draw = cluster, agent, http, clock, draw
        self._home, self._host, self._key = home, site.host, site.passwords["world"]
        self.outside: dict[str, Handler] = {}
        """The domains beyond the cluster that exist."""
        self.canary_weights: dict[Ref, int] = {}
        """By canary Deployment: its share of the requests, in percent."""
        self.served: set[Ref] = set()
        """The workloads that have been sent a request."""
        self._turns: Counter[tuple[str, str]] = Counter()

    def begin_tick(self) -> None:
        self._turns.clear()

    def moment(self) -> Moment:
        """For a request that starts now, outside any pod."""
        return Moment(self._clock.now, self._clock.minute_end, self._draw.getrandbits(64))

    async def send(
        self, method: str, url: str, body: bytes = b"", headers: Mapping[str, str] | None = None
    ) -> tuple[int, bytes]:
        """Raises ConnectionError, worded as a client would see it."""
        sent = {**(headers or {}), TIME_HEADER: str(self.moment())}
        status, content, timed = await self._forward(method, url, body, sent)
        if timed:
            self._clock.pass_to(float(timed[TIME_HEADER]) - self._clock.minute_start)
        return status, content

    async def _forward(
        self, method: str, url: str, body: bytes, headers: Mapping[str, str]
    ) -> tuple[int, bytes, dict[str, str]]:
        target = urlsplit(url)
        process = self._choose(target.hostname or "", target.path).process
        try:
            if process is None:
                raise aiohttp.ClientConnectionError
            address = URL(f"http://{self._host}:{process.port}{target.path}?{target.query}")
            if address.path.lstrip("/").startswith("-/"):
                return (
                    404,
                    b'{"error": "no such route"}',
                    {},
                )  # These are the node's: a pod may not end another.
            async with self._http.request(
                method,
                address,
                data=body,
                headers={**headers, "Proxy-Authorization": self._key},
            ) as reply:
                timed = {TIME_HEADER: reply.headers[TIME_HEADER]} if TIME_HEADER in reply.headers else {}
                return reply.status, await reply.read(), timed
        except aiohttp.ClientError:
            raise ConnectionError(f"read tcp {target.hostname}: connection reset by peer") from None

    async def handle(self, request: web.BaseRequest) -> web.StreamResponse:
        if request.headers.get("Proxy-Authorization") != self._key:
            return web.json_response({"error": "forbidden"}, status=403)
        for domain, handler in self.outside.items():
            if f".{request.host}".endswith(f".{domain}"):
                return await handler(request)
        passed = {
            name: request.headers[name] for name in ("traceparent", TIME_HEADER) if name in request.headers
        }
        try:
            url = f"http://{request.host}{request.path_qs}"
            status, body, timed = await self._forward(request.method, url, await request.read(), passed)
        except ConnectionError as error:
            return web.json_response({"error": str(error)}, status=502, headers={"Proxy-Status": "mesh"})
        return web.Response(status=status, body=body, headers=timed)

    def _choose(self, hostname: str, path: str) -> Container:
        name, _, namespace = hostname.removesuffix(".cluster.local").removesuffix(".svc").partition(".")
        service = self._cluster.find(Ref("service", namespace or self._home, name))
        if service is None:
            raise ConnectionError(f"lookup {hostname}: no such host")
        selector = service["spec"].get("selector")
        ready = [
            container
            for container in self._agent.running()
            if selector and container.process and container.ref.namespace == (namespace or self._home)
            if selector.items() <= container.labels.items()
        ]
        canaries = [container for container in ready if container.workload in self.canary_weights]
        stable = [container for container in ready if container not in canaries]
        weight = self.canary_weights[canaries[0].workload] if canaries else 0
        turn = self._turns[hostname, path]
        self._turns[hostname, path] += 1
        # The canary goes first in each round, so trouble that begins part way through a tick
        # never falls on it more than on the stable pods.
        chosen = canaries if canaries and (turn * weight % 100 < weight or not stable) else stable
        if not chosen:
            raise ConnectionError(f"dial tcp {hostname}:80: connect: connection refused")
        self.served.add(chosen[turn % len(chosen)].workload)
        return chosen[turn % len(chosen)]
