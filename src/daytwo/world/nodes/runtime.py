"""Starts, talks to and stops the process behind a container."""

import asyncio
import time
from typing import Any

import aiohttp

from daytwo.shop.pod import Pod
from daytwo.world.forker import Forker
from daytwo.world.images import STORE_IMAGES, Images
from daytwo.world.layout import Port
from daytwo.world.nodes.container import Container, timestamp
from daytwo.world.nodes.inputs import Inputs, MissingInputError
from daytwo.world.site import Site
from daytwo.world.stores import Stores


class Runtime:
    def __init__(
        self,
        site: Site,
        forker: Forker,
        images: Images,
        inputs: Inputs,
        stores: Stores,
        http: aiohttp.ClientSession,
    ) -> None:
        self._site, self._forker, self._images, self._stores, self._http = site, forker, images, stores, http
        self.inputs = inputs
        self._store_holders: dict[str, Container] = {}
        self._releasing = asyncio.Lock()

    async def start(self, container: Container) -> None:
        """Returns when the container is ready, or has failed to become so."""
        image = container.spec["image"]
        container.program, container.store = self._images.program(image), STORE_IMAGES.get(image)
        if not container.program and not container.store:
            message = f'Back-off pulling image "{image}": not found in the registry'
            container.state = {"waiting": {"reason": "ImagePullBackOff", "message": message}}
            return
        try:
            container.env = await self.inputs.environment(container)
        except MissingInputError as error:
            container.state = {"waiting": {"reason": "CreateContainerConfigError", "message": str(error)}}
            return
        container.started = time.time()
        container.restarts += bool(container.last_state)
        container.root.mkdir(exist_ok=True)
        container.log, container.log_offset = container.root / f"{container.restarts}.log", 0
        if await (self._start_store(container) if container.store else self._start_program(container)):
            container.state = {"running": {"startedAt": timestamp(container.started)}}
            container.measure()

    async def _start_program(self, container: Container) -> bool:
        assert container.program and container.log
        self.inputs.project(container, sub_paths_too=True)
        site = self._site
        pod = Pod(
            name=container.ref.name,
            namespace=container.ref.namespace,
            node=container.node,
            labels=container.labels,
            version=container.spec["image"].rpartition(":")[2],
            env=container.env,
            root=container.root / "files",
            stores={
                "postgres": (site.host, Port.POSTGRES.value),
                "valkey": (site.host, Port.VALKEY.value),
                "minio": (site.host, Port.S3.value),
            },
            proxy=(site.host, Port.PROXY.value),
            collector=site.url(Port.COLLECTOR),
            world_key=site.passwords["world"],
        )
        container.process = await self._forker.spawn(container.program, pod, site.host, container.log)
        container.pid = container.process.pid
        return await self.ask(container, "/-/ready") is not None

    async def _start_store(self, container: Container) -> bool:
        assert container.store and container.log
        holder = self._store_holders.get(container.store)
        if holder and holder is not container and holder.leaving:
            await self._release_store(holder)
        if self._store_holders.setdefault(container.store, container) is not container:
            container.log.write_text("FATAL: the data volume is in use by another pod\n")
            container.ended(1)
            return False
        server = self._site.servers[container.store]
        container.log, container.log_offset = server.log, 0 if server.running else server.log.stat().st_size
        if not await self._stores.ensure_running(container.store, container.env) or not server.process:
            container.ended(1)
            return False
        container.pid = server.process.pid
        return True

    async def ask(self, container: Container, path: str) -> dict[str, Any] | None:
        """None when the process died instead of answering; the container has then ended."""
        process = container.process
        if process is None:
            return None
        try:
            url = f"http://{self._site.host}:{process.port}{path}"
            headers = {"Proxy-Authorization": self._site.passwords["world"]}
            async with self._http.post(url, headers=headers) as reply:
                answer: dict[str, Any] = await reply.json()
                return answer
        except aiohttp.ClientError:
            await self.reap(container)
            return None

    async def reap(self, container: Container) -> None:
        if process := container.process:
            code = await asyncio.shield(process.exit_code)
            if container.process is process:
                container.ended(code)

    async def _release_store(self, container: Container) -> None:
        # Both the leaving pod and its successor ask, and the second must not stop the successor's server.
        async with self._releasing:
            if container.store and self._store_holders.get(container.store) is container:
                await self._stores.stop(container.store)
                del self._store_holders[container.store]

    async def stop(self, container: Container) -> None:
        if container.store:
            await self._release_store(container)
        elif container.process:
            await self.ask(container, "/-/flush")
            if container.process:
                container.process.kill()
            await self.reap(container)
        if "terminated" not in container.state:
            container.ended(143)
