"""Keeps the network as the cluster's pods, Services and policies describe it."""

import asyncio
import errno
import functools
import importlib
import json
import os
import re
import resource
import socket
import ssl
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from aiohttp import web

from daytwo.platform.host.listening import Handler
from daytwo.platform.kube.cluster import Cluster
from daytwo.platform.kube.refs import Object, Ref
from daytwo.platform.kube.system import COREDNS
from daytwo.platform.network import addresses, endpoints, mesh_tls
from daytwo.platform.network.addresses import Address, ServedPort
from daytwo.platform.network.dns_watch import DnsWatch
from daytwo.platform.network.endpoints import Endpoint, party
from daytwo.platform.network.links import Links, Rule
from daytwo.platform.network.policies import Party, allowed
from daytwo.platform.network.relays import DatagramRelay, Listener, StreamListener, relay
from daytwo.platform.node.container import Container, Sandbox
from daytwo.platform.programs.site import Site
from daytwo.platform.programs.specs import kubernetes, postgres
from daytwo.platform.tasks import Tasks

Front = tuple[str, ServedPort]
"""An address that is no pod's own, with a port."""
API: Front = (addresses.API_ADDRESS, ("TCP", 443))
OUTSIDE_PORTS = (80, 443, 8080, 8443)
_LISTENING = {"TCP": "0A", "UDP": "07"}
_LOOPBACK = re.compile(r"(0{16}FFFF0000)?\w{6}7F|0{24}01000000")
"""As /proc spells it. No other pod can reach what listens only there."""


def ports_open_in(pid: int) -> set[ServedPort]:
    found = set()
    for protocol, state in _LISTENING.items():
        for table in Path(f"/proc/{pid}/net").glob(f"{protocol.lower()}*"):
            rows = (line.split() for line in table.read_text().splitlines()[1:])
            bound = (row[1].split(":") for row in rows if row[3] == state)
            found |= {(protocol, int(port, 16)) for host, port in bound if not _LOOPBACK.fullmatch(host)}
    return found


class PodNetwork:
    def __init__(self, site: Site, cluster: Cluster, by_uid: dict[str, Sandbox], tasks: Tasks) -> None:
        self._site, self._cluster, self._by_uid, self._tasks = site, cluster, by_uid, tasks
        self._links, self._dns_watch = Links(), DnsWatch(cluster, site.servers[kubernetes.API_SERVER.name])
        self._listeners: dict[Front, Listener] = {}
        self._in_pods: dict[Container, Listener] = {}
        self._services: dict[str, Object] = {}
        self._turns = Counter[Front]()
        self._converged_on: object = None
        self._converging = asyncio.Lock()
        self._http: web.Server | None = None
        self.outside: dict[str, Handler] = {}
        """The domains beyond the cluster that exist."""
        self.why_not_real = (
            "" if site.has_namespaces else "it gives no namespaces; `daytwo doctor` has the fix"
        )

    @property
    def is_real(self) -> bool:
        """Where it is not, pods share a loopback address, and neither DNS nor policies act."""
        return not self.why_not_real

    async def start(self, serve_http: Handler) -> None:
        """`serve_http` takes the requests for the applications' own programs and for outside services."""
        if not self.is_real:
            return
        for module in ("pyroute2", "daytwo.platform.network.names"):  # Slow, and no pod needs them.
            await asyncio.to_thread(importlib.import_module, module)
        from daytwo.platform.network.names import Upstream

        try:
            await self._links.start()
        except OSError as error:
            self.why_not_real = (
                f"its kernel gives no veth pairs or routing rules ({error.strerror}); load `veth`"
            )
            return
        most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
        self._http = web.Server(serve_http, access_log=None)
        Upstream(self._outside_address)

    def _outside_address(self, name: str) -> str | None:
        known = (number for number, domain in enumerate(self.outside) if f".{name}".endswith(f".{domain}"))
        return next(map(addresses.outside_address, known), None)

    async def attach(self, sandbox: Sandbox) -> None:
        if self.is_real:
            sandbox.network = await self._links.attach(sandbox.serial)

    async def detach(self, sandbox: Sandbox) -> None:
        if (namespace := sandbox.network) is not None:
            sandbox.network = None
            await self._links.detach(sandbox.serial, namespace)

    async def offer_store(self, container: Container) -> None:
        """Its server runs outside, so a relay listens in its place."""
        if container.store and container.sandbox.network is not None:
            port = container.store.port_in_pod
            server, inside = (
                self.address_of(container, port),
                await self._links.socket_in(container.sandbox.network),
            )
            try:
                self._in_pods[container] = StreamListener(
                    ("", port), lambda caller, _: relay(caller, server), inside
                )
            except OSError:  # Another container of the pod has the port.
                inside.close()

    def withdraw_store(self, container: Container) -> None:
        if listener := self._in_pods.pop(container, None):
            listener.close()

    def address_of(self, container: Container, port: int) -> Address:
        """The node's own way to it."""
        if container.store:
            return self._site.host, container.store.ports[0]
        if container.program and container.process:
            return container.process.host, container.process.port
        return container.sandbox.ip, port

    async def knock(self, sandbox: Sandbox, port: int) -> None:
        """Raises the OSError that a connection from the node meets."""
        if sandbox.network is not None:
            (await _connected(socket.socket(), (sandbox.ip, port))).close()
        elif not sandbox.listening_on(("TCP", port)):
            raise OSError(errno.ECONNREFUSED, os.strerror(errno.ECONNREFUSED))

    async def dial_inside(self, namespace: int, port: int) -> socket.socket:
        return await _connected(await self._links.socket_in(namespace), ("127.0.0.1", port))

    def stores_by_service(self) -> str:
        """What a pod has in place of DNS, where the network is not real."""
        selected = {}
        for service in self._cluster.objects("service"):
            ref = Ref.of(service)
            selected[f"{ref.name}.{ref.namespace}"] = service["spec"].get("selector", {}).get("app", "")
        return json.dumps(selected)

    def service_at(self, address: str) -> Object | None:
        return self._services.get(address)

    def reachable(self, service: Object, port: ServedPort, caller: str) -> list[Endpoint]:
        """`caller` is an address."""
        sandboxes = self._by_uid.values()
        found = sorted(
            endpoints.behind(service, port, sandboxes), key=lambda each: each.container.sandbox.rank
        )
        if not (self.is_real and (policies := self._cluster.objects("networkpolicy"))):
            return found
        source = next((party(each) for each in sandboxes if each.ip == caller), Party(caller))
        return [each for each in found if each.admits(policies, source)]

    async def converge(self) -> None:
        """A Service's port is open only while a pod is behind it, so that the kernel refuses the rest."""
        if not self.is_real:
            return
        async with self._converging:
            services, policies = self._cluster.objects("service"), self._cluster.objects("networkpolicy")
            sandboxes = [each for each in self._by_uid.values() if each.network is not None]
            state = (
                [each["metadata"]["resourceVersion"] for each in (*services, *policies)],
                [(s, s.labels, s.ready, [c.is_up and c.ports for c in s.containers]) for s in sandboxes],
                len(self.outside),
            )
            if state == self._converged_on:
                return
            self._converged_on = state
            self._services = {
                s["spec"]["clusterIP"]: s for s in services if s["spec"].get("clusterIP", "None") != "None"
            }
            fronts = dict(self._fronts(sandboxes))
            for gone in self._listeners.keys() - fronts.keys():
                self._listeners.pop(gone).close()
            self._listeners |= {
                front: self._listen(front) for front in fronts.keys() - self._listeners.keys()
            }
            await self._links.enforce(_rules(policies, sandboxes, fronts) if policies else set())
            servers = [c for s in sandboxes if s.workload == COREDNS if (c := s.listening_on(("UDP", 53)))]
            await self._dns_watch.await_agreement(servers)

    def _fronts(self, sandboxes: list[Sandbox]) -> Iterator[tuple[Front, list[Endpoint]]]:
        """Those that lead beyond the cluster's pods have no endpoints."""
        yield API, []
        for number in range(len(self.outside)):
            yield from (((addresses.outside_address(number), ("TCP", port)), []) for port in OUTSIDE_PORTS)
        for address, service in self._services.items():
            for port in endpoints.ports_of(service):
                if found := endpoints.behind(service, port, sandboxes):
                    yield (address, port), found

    def _listen(self, front: Front) -> Listener:
        address, (protocol, port) = front
        if protocol == "UDP":
            return DatagramRelay((address, port), lambda caller: self._target(self._choose(front, caller)))
        return StreamListener((address, port), functools.partial(self._serve, front))

    def _choose(self, front: Front, caller: str) -> Endpoint | None:
        found = self.reachable(self._services[front[0]], front[1], caller)
        self._turns[front] += 1
        return found[self._turns[front] % len(found)] if found else None

    def _target(self, endpoint: Endpoint | None) -> Address | None:
        return self.address_of(endpoint.container, endpoint.port[1]) if endpoint else None

    def _serve(self, front: Front, connection: socket.socket, caller: str) -> None:
        if front == API:
            relay(connection, (self._site.host, kubernetes.PORT))
        elif front[0] not in self._services:
            self._tasks.spawn(self._speak_http(connection, None))
        elif (chosen := self._choose(front, caller)) and chosen.container.program:
            tls = mesh_tls.context_for(chosen.container) if front[1][1] == mesh_tls.PORT else None
            self._tasks.spawn(self._speak_http(connection, tls))
        else:
            relay(connection, None if _would_hang(front, chosen) else self._target(chosen))

    async def _speak_http(self, connection: socket.socket, tls: ssl.SSLContext | None) -> None:
        assert self._http
        try:
            await asyncio.get_running_loop().connect_accepted_socket(self._http, connection, ssl=tls)
        except OSError:  # The caller has left already, or has refused the certificate.
            connection.close()


def _would_hang(front: Front, chosen: Endpoint | None) -> bool:
    """Postgres' clients wait for an answer to their greeting, and other stores wait for its end of line."""
    store = chosen.container.store if chosen else None
    return store is not None and front[1][1] == postgres.SPEC.port_in_pod != store.port_in_pod


async def _connected(line: socket.socket, address: Address) -> socket.socket:
    line.setblocking(False)
    try:
        await asyncio.get_running_loop().sock_connect(line, address)
    except OSError as error:
        line.close()
        raise OSError(error.errno, os.strerror(error.errno or 0)) from None
    return line


def _rules(
    policies: list[Object], sandboxes: list[Sandbox], fronts: dict[Front, list[Endpoint]]
) -> set[Rule]:
    direct = {
        (sandbox.ip, port): [Endpoint(container, port)]
        for sandbox in sandboxes
        for container in sandbox.containers
        for port in container.ports
    }
    rules: set[Rule] = set()
    for (address, port), found in (fronts | direct).items():
        may = {
            caller.address: any(each.admits(policies, caller) for each in found)
            if found
            else allowed(policies, caller, Party(address), port)
            for caller in map(party, sandboxes)
        }
        rules |= endpoints.rules_for(address, port, may)
    return rules
