"""The kernel's side of the network: a namespace and a veth pair for each pod, and routing rules.

The world's own namespace is the router. What may not pass is routed to a namespace that has every address
and listens on none, so the caller is refused at once and waits for no timeout.
"""

import asyncio
import contextlib
import os
import socket
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from daytwo.platform.host import kernel
from daytwo.platform.host.kernel import Namespace
from daytwo.platform.network import addresses
from daytwo.platform.network.addresses import ServedPort

T = TypeVar("T")
_LOOPBACK, _ETH0 = 1, 2
_DEAD_END_LINK, _FIRST_POD_LINK = 2, 100
_UP_WITHOUT_ARP = {"flags": 0x81, "change": 0x81}
_HARDWARE_ADDRESS = "02:42:0a:f4:00:01"
"""Both ends of every pair have it, so no packet needs to ask for the other end's."""
_DEAD_END_TABLE, _MAIN_TABLE, _LOCAL_TABLE = 100, 254, 255
_ALLOWING, _REFUSING, _LOCAL = 10, 20, 1000
_LAST_PORT_OF_A_RULE = 65534
"""The kernel refuses a rule for the port above, so only a Service's proxy can guard that one."""
_SETTINGS = {
    "ipv4/ip_forward": 1,
    "ipv4/ip_early_demux": 0,  # Or an open connection would skip the rules.
    "ipv4/conf/all/accept_local": 1,
    "ipv4/conf/all/rp_filter": 0,
    "ipv4/conf/default/rp_filter": 0,
}
_EVERYWHERE = {"ipv4/icmp_ratemask": 0, "ipv4/ip_unprivileged_port_start": 0}


@dataclass(frozen=True, order=True)
class Rule:
    source: str
    """A pod's address, or empty for every pod's."""
    destination: str
    port: ServedPort
    allows: bool


def _configure(settings: dict[str, int]) -> None:
    for name, value in settings.items():
        Path("/proc/sys/net", name).write_text(str(value))
    with contextlib.suppress(FileNotFoundError):  # This kernel has no IPv6.
        Path("/proc/sys/net/ipv6/conf/default/disable_ipv6").write_text("1")


class Links:
    """All its work is done on one thread of its own, since a thread's namespace is the thread's alone."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1)
        self._router: Any = None
        self._rules: set[Rule] = set()

    async def _do(self, work: Callable[..., T], *arguments: object) -> T:
        from pyroute2 import NetlinkError

        try:
            return await asyncio.get_running_loop().run_in_executor(self._thread, work, *arguments)
        except NetlinkError as error:
            raise OSError(error.code, os.strerror(error.code)) from error

    async def start(self) -> None:
        """Raises OSError where the kernel has no veth pairs or routing rules."""
        await self._do(self._start)

    async def attach(self, serial: int) -> int:
        """Returns a descriptor that holds the pod's new namespace."""
        return await self._do(self._attach, serial)

    async def detach(self, serial: int, namespace: int) -> None:
        # The kernel removes the link by itself, later, and that spares a wait.
        await self._do(lambda: self._router.route("del", **self._route_to(serial)))
        os.close(namespace)

    async def socket_in(self, namespace: int) -> socket.socket:
        def made() -> socket.socket:
            with kernel.returning_to(Namespace.NET):
                kernel.join(namespace)
                return socket.socket()

        return await self._do(made)

    async def enforce(self, rules: set[Rule]) -> None:
        rules = {rule for rule in rules if rule.port[1] <= _LAST_PORT_OF_A_RULE}
        if rules != self._rules:
            await self._do(self._replace_rules, rules)

    def _start(self) -> None:
        from pyroute2 import IPRoute

        self._router = router = IPRoute()
        _configure(_SETTINGS | _EVERYWHERE)
        router.addr("add", index=_LOOPBACK, address=addresses.ROUTER_ADDRESS, prefixlen=32)
        for own in (addresses.NODE_RANGE, addresses.SERVICE_RANGE, addresses.OUTSIDE_RANGE):
            self._take(router, own)
        self._consult_local_last(router)
        with self._new_namespace(_DEAD_END_LINK, _SETTINGS) as (dead_end, _):
            dead_end.route("add", dst="0.0.0.0/0", oif=_ETH0, scope="link")
            self._take(dead_end, "0.0.0.0/0")
            self._consult_local_last(dead_end)
            dead_end.rule("add", priority=_ALLOWING, iifname="lo", table=_MAIN_TABLE)
        router.route("add", dst=addresses.POD_RANGE, oif=_DEAD_END_LINK, scope="link")
        router.route("add", dst="0.0.0.0/0", oif=_DEAD_END_LINK, scope="link", table=_DEAD_END_TABLE)

    @staticmethod
    def _take(netlink: Any, prefix: str) -> None:
        netlink.route("add", dst=prefix, oif=_LOOPBACK, type="local", scope="host", table=_LOCAL_TABLE)

    @staticmethod
    def _consult_local_last(netlink: Any) -> None:
        netlink.rule("add", priority=_LOCAL, table=_LOCAL_TABLE)
        netlink.rule("del", priority=0, table=_LOCAL_TABLE)

    @contextlib.contextmanager
    def _new_namespace(self, link: int, settings: dict[str, int]) -> Iterator[tuple[Any, int]]:
        from pyroute2 import IPRoute

        with kernel.returning_to(Namespace.NET):
            kernel.unshare(Namespace.NET)
            namespace = os.open("/proc/thread-self/ns/net", os.O_RDONLY)
            _configure(settings | _EVERYWHERE)
            inside = IPRoute()
            inside.link("set", index=_LOOPBACK, state="up")
        with inside:
            peer = {"ifname": "eth0", "index": _ETH0, "net_ns_fd": namespace, "address": _HARDWARE_ADDRESS}
            ours = {"ifname": f"veth{link}", "index": link, "address": _HARDWARE_ADDRESS}
            self._router.link("add", kind="veth", peer=peer, **ours, **_UP_WITHOUT_ARP)
            inside.link("set", index=_ETH0, **_UP_WITHOUT_ARP)
            yield inside, namespace

    @staticmethod
    def _route_to(serial: int) -> dict[str, object]:
        return {
            "dst": f"{addresses.pod_address(serial)}/32",
            "oif": _FIRST_POD_LINK + serial,
            "scope": "link",
        }

    def _attach(self, serial: int) -> int:
        # With no default route, every other address is unreachable.
        with self._new_namespace(_FIRST_POD_LINK + serial, {}) as (inside, namespace):
            length = int(addresses.CLUSTER_RANGE.partition("/")[2])
            inside.addr("add", index=_ETH0, address=addresses.pod_address(serial), prefixlen=length)
            inside.route("add", dst=addresses.OUTSIDE_RANGE, oif=_ETH0, scope="link")
        self._router.route("add", **self._route_to(serial))
        return namespace

    def _replace_rules(self, rules: set[Rule]) -> None:
        for verb, changed in (("del", self._rules - rules), ("add", rules - self._rules)):
            for rule in changed:
                source, _, length = (rule.source or addresses.POD_RANGE).partition("/")
                onward = _MAIN_TABLE if addresses.is_a_pods(rule.destination) else _LOCAL_TABLE
                self._router.rule(
                    verb,
                    priority=_ALLOWING if rule.allows else _REFUSING + (not rule.source),
                    table=onward if rule.allows else _DEAD_END_TABLE,
                    src=source,
                    src_len=int(length or 32),
                    dst=rule.destination,
                    dst_len=32,
                    ip_proto=socket.IPPROTO_UDP if rule.port[0] == "UDP" else socket.IPPROTO_TCP,
                    dport_range=f"{rule.port[1]}:{rule.port[1]}",
                )
        self._rules = rules
