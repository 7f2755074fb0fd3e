"""Waits until CoreDNS has heard of the Services that came and went. It learns of them by a watch."""

import asyncio

from daytwo.platform.kube.cluster import Cluster
from daytwo.platform.node.container import Container
from daytwo.platform.programs.server import Server, is_asleep

LOOK_EVERY_S = 0.01
IDLE_LOOKS = 20
"""After these it is taken to know all, and to be set up to answer otherwise."""


class DnsWatch:
    def __init__(self, cluster: Cluster, api_server: Server) -> None:
        self._cluster, self._api_server = cluster, api_server
        self._heard: dict[Container, dict[str, str]] = {}

    async def await_agreement(self, servers: list[Container]) -> None:
        from daytwo.platform.network.names import addresses_of

        wanted = {
            f"{each['metadata']['name']}.{each['metadata']['namespace']}.svc.cluster.local.": address
            for each in self._cluster.objects("service")
            if (address := each["spec"].get("clusterIP", "None")) != "None"
        }
        self._heard = {server: self._heard.get(server, {}) for server in servers}
        for server, heard in self._heard.items():
            idle_looks = 0
            for name in sorted({name for name, _ in wanted.items() ^ heard.items()}):
                expected = {wanted[name]} if name in wanted else set()
                while (
                    idle_looks < IDLE_LOOKS
                    and (told := await addresses_of(name, server.sandbox.ip)) != expected
                ):
                    await asyncio.sleep(LOOK_EVERY_S)
                    is_idle = not server.pid or (is_asleep(server.pid) and self._api_server.is_asleep)
                    idle_looks += is_idle * (IDLE_LOOKS // 4 if told is None else 1)
            self._heard[server] = wanted
