"""Starts, talks to and stops the process behind a container."""

import asyncio
import time
from typing import Any

import aiohttp

from daytwo.platform.clock import Clock, timestamp
from daytwo.platform.node.container import Container
from daytwo.platform.node.forker import Forker
from daytwo.platform.node.images import Images
from daytwo.platform.node.inputs import Inputs, MissingInputError
from daytwo.platform.node.pod import TIME_HEADER, Moment, Pod
from daytwo.platform.node.store_logs import StoreLogs
from daytwo.platform.programs.layout import Port
from daytwo.platform.programs.site import Site
from daytwo.platform.stores.stores import Stores
from daytwo.platform.telemetry.logs import LogStore


class Runtime:
    def __init__(
        self,
        site: Site,
        forker: Forker,
        images: Images,
        inputs: Inputs,
        stores: Stores,
        logs: LogStore,
        clock: Clock,
        http: aiohttp.ClientSession,
    ) -> None:
        self._site, self._forker, self._images, self._stores, self._http = site, forker, images, stores, http
        self.inputs, self._clock, self._store_logs = inputs, clock, StoreLogs(site, logs, clock)
        self._store_holders: dict[str, Container] = {}
        self._releasing = asyncio.Lock()

    async def start(self, container: Container) -> None:
        """Returns when the container is ready, or has failed to become so."""
        image = container.spec["image"]
        container.program = self._images.program(image)
        container.store = next((spec for spec in self._stores.specs if spec.image == image), None)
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
        container.log = container.root / f"{container.restarts}.log"
        if await (self._start_store(container) if container.store else self._start_program(container)):
            container.state = {"running": {"startedAt": timestamp(container.started)}}
            container.measure_memory()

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
            stores={spec.app: (site.host, spec.ports[0]) for spec in self._stores.specs},
            proxy=(site.host, Port.PROXY.value),
            collector=site.url(Port.COLLECTOR),
            world_key=site.passwords["world"],
            database=self._stores.profile.name,
            started=Moment(self._clock.now, self._clock.minute_end, 0),
        )
        container.process = await self._forker.spawn(container.program, pod, site.host, container.log)
        container.pid = container.process.pid
        return await self.ask(container, "/-/ready") is not None

    async def _start_store(self, container: Container) -> bool:
        assert container.store and container.log
        holder = self._store_holders.get(container.store.name)
        if holder and holder is not container and holder.leaving:
            await self._release_store(holder)
        if self._store_holders.setdefault(container.store.name, container) is not container:
            container.log.write_text("FATAL: the data volume is in use by another pod\n")
            container.ended(1)
            return False
        server = self._site.servers[container.store.name]
        is_ready = await self._stores.ensure_running(container.store, container.env)
        self._store_logs.copy(container, since=self._clock.now)
        if not is_ready or not server.process:
            container.ended(1)
            return False
        container.pid = server.process.pid
        return True

    def copy_store_log(self, container: Container) -> None:
        self._store_logs.copy(container, since=self._clock.minute_start)

    async def ask(
        self, container: Container, path: str, moment: Moment | None = None
    ) -> dict[str, Any] | None:
        """None when the process died instead of answering; the container has then ended."""
        process = container.process
        if process is None:
            return None
        try:
            url = f"http://{self._site.host}:{process.port}{path}"
            headers = {"Proxy-Authorization": self._site.passwords["world"]}
            headers |= {TIME_HEADER: str(moment)} if moment else {}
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
            if container.store and self._store_holders.get(container.store.name) is container:
                await self._stores.stop(container.store)
                self._store_logs.copy(container, since=self._clock.now)
                del self._store_holders[container.store.name]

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
