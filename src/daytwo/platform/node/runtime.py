"""Starts, talks to and stops the process behind a container."""

import asyncio
import contextlib
import json
import os
import re
import secrets
import signal
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from daytwo.platform.clock import Clock, timestamp
from daytwo.platform.errors import log_tail, until
from daytwo.platform.host.enclosure import Mount
from daytwo.platform.network import addresses
from daytwo.platform.network.pod_network import PodNetwork, ports_open_in
from daytwo.platform.node import root_files
from daytwo.platform.node.container import Container
from daytwo.platform.node.forker import START_FAILED, Forker
from daytwo.platform.node.inputs import Inputs, MissingInputError
from daytwo.platform.node.lines import Lines
from daytwo.platform.node.pod import SERVICES_FILE, TIME_HEADER, Executable, Moment, Pod, Runnable
from daytwo.platform.node.reports import Report
from daytwo.platform.node.server_logs import ServerLogs
from daytwo.platform.node.store_pods import StorePods
from daytwo.platform.node.volumes import Volumes
from daytwo.platform.programs.layout import Port
from daytwo.platform.programs.server import is_asleep
from daytwo.platform.programs.site import Site
from daytwo.platform.stores.stores import Stores

TRUSTED_FILE = "/etc/ssl/certs/ca-certificates.crt"
SOURCE_FOLDER = "/app"
USUAL_PORTS, MOST_PORTS = (8080, 80), 10
KILLED, TERMINATED = 137, 143
IDLE_LOOKS = 700
"""A program's settings can make it sleep for any time. These outlast CoreDNS' usual `lameduck 5s`."""


def _ports_of(container: Container) -> tuple[int, ...]:
    """`PORT`, or those that it declares. A pod's first container has the usual ones otherwise."""
    if re.fullmatch(r"[1-9]\d{0,3}", chosen := container.env.get("PORT", "")):
        return (int(chosen),)
    is_first = container.name == container.pod["spec"]["containers"][0]["name"]
    declared = tuple({int(port["containerPort"]) for port in container.spec.get("ports", [])[:MOST_PORTS]})
    return declared or (USUAL_PORTS if is_first else ())


class Runtime:
    def __init__(
        self,
        site: Site,
        forker: Forker,
        inputs: Inputs,
        volumes: Volumes,
        network: PodNetwork,
        stores: Stores,
        logs: ServerLogs,
        clock: Clock,
        lines: Lines,
    ) -> None:
        self._site, self._forker, self._inputs, self._volumes = site, forker, inputs, volumes
        self._network, self._stores, self._clock, self._lines = network, stores, clock, lines
        self.logs, self._store_pods = logs, StorePods(site, stores, logs)
        self.clean_forker: Forker | None = None
        """The parent of all that runs built code."""
        self.on_report: list[Callable[[Container, Report], None]] = []

    async def start(self, container: Container) -> None:
        """Returns when it runs, or has ended. Raises MissingInputError."""
        container.folder.mkdir(parents=True, exist_ok=True)
        container.env = await self._inputs.environment(container)
        mounts = self._mounts(container)
        await self._network.converge()
        container.begin()
        if container.store:
            if await self._store_pods.start(container):
                await self._network.offer_store(container)
            else:
                container.ended(1)
        elif container.program:
            await self._start_program(container, container.program, mounts)
        elif self._network.is_real:
            await self._start_packaged(container, mounts)
        else:
            container.pid = 0  # With no network of its own, the pod only stands for the program.
        if container.pid is not None:
            container.state = {"running": {"startedAt": timestamp(container.started)}}
            container.measure_memory()

    def _mounts(self, container: Container) -> list[Mount]:
        trusted = Mount(self._site.authority.certificate, TRUSTED_FILE)
        source = [Mount(container.build.unpacked(), SOURCE_FOLDER)] if container.build else []
        return [trusted, *source, *self._volumes.mounts(container), *self.renew_node_files(container)]

    def renew_node_files(self, container: Container) -> list[Mount]:
        files = {path: text for device in self._inputs.devices for path, text in device(container).items()}
        if not self._network.is_real:
            files[SERVICES_FILE] = self._network.stores_by_service()
        mounts = [Mount(container.folder / f"node-{os.path.basename(path)}", path) for path in files]
        for mount in mounts:
            mount.source.write_text(files[mount.target])
        return mounts

    def _pod(self, container: Container, mounts: list[Mount]) -> Pod:
        site = self._site
        pod = Pod(
            name=container.ref.name,
            namespace=container.ref.namespace,
            node=container.node,
            labels=container.labels,
            version=container.spec["image"].rpartition(":")[2],
            env=container.env,
            root=root_files.root_of(container),
            stores={spec.app: (site.host, spec.ports[0]) for spec in self._stores.specs},
            proxy=(site.host, Port.PROXY.value),
            collector=site.url(Port.COLLECTOR),
            world_key=site.passwords["world"],
            database=self._stores.profile.name,
            started=Moment(self._clock.now, self._clock.minute_end, 0),
            container=container.name,
            runs_once=container.runs_once,
            mounts=tuple(mounts),
        )
        if container.sandbox.network is None:
            return pod
        network = f"/proc/{os.getpid()}/fd/{container.sandbox.network}"
        return replace(
            pod,
            root=Path("/"),
            mounts=(),
            collector=f"http://{addresses.COLLECTOR_ADDRESS}:{addresses.COLLECTOR_PORT}",
            ports=_ports_of(container),
            enclosure=root_files.enclosure_for(
                container, self._volumes.disks, site.programs.prefix, mounts, network
            ),
        )

    async def _spawn(self, container: Container, program: type[Runnable], pod: Pod) -> None:
        assert container.log
        forker, host = self._forker, self._site.host
        if (build := container.build) and self.clean_forker:
            forker, host = self.clean_forker, container.sandbox.ip
            command = (build.runner, *build.command)
            pod = replace(pod, command=command, world_key=secrets.token_hex(16), stores={}, collector="")
        container.process = await forker.spawn(program, pod, host, container.log)

    async def _start_program(
        self, container: Container, program: type[Runnable], mounts: list[Mount]
    ) -> None:
        await self._spawn(container, program, self._pod(container, mounts))
        if (answer := await self.ask(container, "/-/ready")) and container.process:
            container.pid, container.startup_s = container.process.pid, answer["startup_s"]
            container.ports = {("TCP", port) for port in _ports_of(container)}

    async def _execute(self, container: Container, mounts: list[Mount], *command: str) -> None:
        env = root_files.base_environment(container) | {"GOMAXPROCS": "1"} | container.env
        await self._spawn(
            container, Executable, replace(self._pod(container, mounts), command=command, env=env)
        )
        assert container.process
        # The node's line to it closes when the program takes the process over.
        with contextlib.suppress(OSError):
            reader, writer = await asyncio.open_connection(self._site.host, container.process.port)
            with contextlib.closing(writer):
                await reader.read()

    async def _start_packaged(self, container: Container, mounts: list[Mount]) -> None:
        assert container.packaged and container.log
        read_to = container.log.stat().st_size
        await self._execute(container, mounts, container.packaged.name, *container.packaged.arguments)
        await self._await_log(container, container.packaged.says_it_is_up, read_to)

    async def reload(self, container: Container) -> None:
        """Settings that the program does not refuse get a fresh process.

        After a signal, CoreDNS' own `reload` plugin still watches the old settings by the wall. It may panic.
        """
        packaged, process, log = container.packaged, container.process, container.log
        if not (packaged and process and log):
            return
        read_to = log.stat().st_size
        if packaged.says_it_reloaded:
            with contextlib.suppress(ProcessLookupError):  # Its last settings have ended it since.
                os.kill(process.pid, signal.SIGUSR1)
            verdicts = f"{packaged.says_it_reloaded}|{packaged.says_it_refused}"
            await self._await_log(container, verdicts, read_to)
            if re.search(packaged.says_it_refused, log.read_bytes()[read_to:].decode(errors="replace")):
                return
        if container.process is process:
            with contextlib.suppress(MissingInputError):
                mounts = self._mounts(container)
                process.kill()
                await asyncio.shield(process.exit_code)
                await self._start_packaged(container, mounts)

    async def _await_log(self, container: Container, pattern: str, start: int) -> None:
        process, log = container.process, container.log
        assert process and log
        idle_looks = 0

        async def is_decided() -> bool:
            nonlocal idle_looks
            idle_looks += is_asleep(process.pid)
            said = log.read_bytes()[start:].decode(errors="replace")
            has_said = bool(re.search(pattern, said, re.MULTILINE))
            return process.exit_code.done() or has_said or idle_looks > IDLE_LOOKS

        await until(is_decided, lambda: f"{container.ref} to serve. Its log ends:\n{log_tail(log)}", 0.01)
        if process.exit_code.done():
            await self.reap(container)
        else:
            container.pid, container.ports = process.pid, ports_open_in(process.pid)

    async def first_process(self, container: Container) -> int:
        """Whose namespaces a command joins. A store's container gets one that only holds them.

        Raises OSError or MissingInputError where there is none.
        """
        if container.store and not container.process:
            await self._execute(container, self._mounts(container), "sleep", "infinity")
        if container.process is None or container.process.exit_code.done():
            raise ProcessLookupError
        return container.process.pid

    async def ask(
        self, container: Container, path: str, moment: Moment | None = None
    ) -> dict[str, Any] | None:
        """None when the process died instead of answering; the container has then ended."""
        process = container.process
        if process is None or container.program is None:
            return None
        try:
            headers = {TIME_HEADER: str(moment)} if moment else {}
            body = (await self._lines.send(container, "POST", path, b"", headers)).body
            if not container.build:
                return dict(json.loads(body))
            report = Report.model_validate_json(body)
        except (ConnectionError, ValueError):
            await self.reap(container)
            return None
        for hear in self.on_report if path == "/-/flush" else ():
            hear(container, report)
        return dict(report)

    async def reap(self, container: Container, reason: str = "") -> None:
        if process := container.process:
            with self._lines.watching(container):
                code = await asyncio.shield(process.exit_code)
            if container.process is not process:
                return
            self.logs.collect(container)
            if code == START_FAILED and container.log:
                container.ended(code, "StartError", log_tail(container.log, 1))
            else:
                container.ended(code, reason)

    async def stop(self, container: Container, code: int = TERMINATED, reason: str = "") -> None:
        if code == TERMINATED:
            await self.ask(container, "/-/flush")
        is_alive = "running" in container.state
        if process := container.process:
            container.process = None
            process.kill()
            await asyncio.shield(process.exit_code)
            self.logs.collect(container)
        if container.store:
            self._network.withdraw_store(container)
            await self._store_pods.release(container)
        if is_alive or (container.sandbox.leaving and container.exit_code is None):
            container.ended(code, reason)
