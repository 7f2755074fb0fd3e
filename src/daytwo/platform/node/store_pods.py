"""Starts and stops a store's server with the pod that has its image. The server itself runs outside."""

import asyncio

from daytwo.platform.node.container import Container
from daytwo.platform.node.server_logs import ServerLogs
from daytwo.platform.programs.site import Site
from daytwo.platform.stores.stores import Stores


class StorePods:
    def __init__(self, site: Site, stores: Stores, logs: ServerLogs) -> None:
        self._site, self._stores, self._logs = site, stores, logs
        self._holders: dict[str, Container] = {}
        self._releasing = asyncio.Lock()

    async def start(self, container: Container) -> bool:
        assert container.store and container.log
        spec = container.store
        holder = self._holders.get(spec.name)
        if holder and holder is not container and holder.sandbox.leaving:
            await self.release(holder)
        if self._holders.setdefault(spec.name, container) is not container:
            container.log.write_text("FATAL: the data volume is in use by another pod\n")
            return False
        is_ready = await self._stores.ensure_running(spec, container.env)
        self._logs.copy(container)
        if not (is_ready and (process := self._site.servers[spec.name].process)):
            return False
        container.pid, container.ports = process.pid, {("TCP", spec.port_in_pod)}
        return True

    async def release(self, container: Container) -> None:
        # Both the leaving pod and its successor ask, and the second must not stop the successor's server.
        async with self._releasing:
            if container.store and self._holders.get(container.store.name) is container:
                await self._stores.stop(container.store)
                self._logs.copy(container)
                del self._holders[container.store.name]
