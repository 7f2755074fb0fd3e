"""Keeps a real process behind every pod that is bound to a node, and tells Kubernetes the truth about it."""

import asyncio
import contextlib
import itertools
from collections.abc import Coroutine
from pathlib import Path
from typing import Any

from daytwo.platform.clock import timestamp
from daytwo.platform.kube.client import KubeError
from daytwo.platform.kube.cluster import Cluster
from daytwo.platform.kube.refs import Object, Ref
from daytwo.platform.kube.settling import is_finished
from daytwo.platform.node.container import Container
from daytwo.platform.node.pod import Moment
from daytwo.platform.node.runtime import Runtime
from daytwo.platform.tasks import Tasks

IDLE_CPU_S = 0.12
"""What any container uses in a minute."""


class NodeAgent:
    def __init__(self, cluster: Cluster, runtime: Runtime, tasks: Tasks, folder: Path) -> None:
        self._cluster, self.runtime, self._tasks, self._folder = cluster, runtime, tasks, folder
        self._containers: dict[str, Container] = {}
        self._busy: dict[str, asyncio.Task[None]] = {}
        self._gone: set[str] = set()
        self._serial = itertools.count(10)
        cluster.on_pods.append(self._reconcile)

    def containers(self, workload: Ref | None = None) -> list[Container]:
        """In an order that does not depend on the names that Kubernetes draws."""
        chosen = [c for c in self._containers.values() if workload in (None, c.workload, c.ref)]
        return sorted(chosen, key=lambda container: (container.workload, container.serial))

    def running(self, workload: Ref | None = None) -> list[Container]:
        return [container for container in self.containers(workload) if container.running]

    def busy_with(self) -> list[str]:
        return [f"the container of {task.get_name()}" for task in self._busy.values()]

    def begin_tick(self) -> None:
        """Renews tokens and configuration, and gives every failed container another start."""
        for uid, container in self._containers.items():
            if container.running:
                self.runtime.inputs.project(container)
            elif "waiting" in container.state and uid not in self._busy:
                self._work_on(uid, self._start(container))

    async def ask(
        self, container: Container, path: str, moment: Moment | None = None
    ) -> dict[str, Any] | None:
        """None when the process died instead. One that answers with an `exit_code` is let go."""
        answer = await self.runtime.ask(container, path, moment)
        if answer and answer.get("exit_code") is not None:
            await self.runtime.ask(container, "/-/flush")
            await self.runtime.ask(container, "/-/exit")
            await self.runtime.reap(container)
        if not container.running:
            await self._report(container)
        return answer

    async def end_minute(self) -> None:
        """Has every pod send its telemetry, and measures what it used."""

        async def flush(container: Container) -> None:
            if container.store:
                self.runtime.copy_store_log(container)
            answer = await self.ask(container, "/-/flush") if container.process else None
            container.charge_minute(IDLE_CPU_S + (answer or {}).get("cpu_s", 0))

        await asyncio.gather(*map(flush, self.running()))

    async def renew_tokens(self, workload: Ref) -> None:
        for container in self.running(workload):
            self.runtime.inputs.project(container, sub_paths_too=True)

    async def kill(self, workload: Ref) -> None:
        """SIGKILL, as when a node runs out of memory. The containers start again on the next tick."""
        for container in self.running(workload):
            if container.process:
                container.process.kill()
                await self.runtime.reap(container)
                await self._report(container)

    def _reconcile(self) -> None:
        pods = {
            pod["metadata"]["uid"]: pod for pod in self._cluster.objects("pod") if "nodeName" in pod["spec"]
        }
        for uid, pod in pods.items():
            if uid in self._containers:
                self._containers[uid].pod = pod
            elif uid not in self._gone and self._cluster.find(Ref("node", "", pod["spec"]["nodeName"])):
                serial = next(self._serial)
                ip = f"10.244.{serial // 250}.{serial % 250 + 2}"
                self._containers[uid] = Container(pod, self._folder / str(serial), ip, serial)
                if not is_finished(pod):
                    self._work_on(uid, self._start(self._containers[uid]))
        for uid, container in list(self._containers.items()):
            if uid not in self._busy and (uid not in pods or "deletionTimestamp" in pods[uid]["metadata"]):
                container.leaving = True
                self._work_on(uid, self._remove(uid, container))

    def _work_on(self, uid: str, work: Coroutine[Any, Any, None]) -> None:
        def done(task: asyncio.Task[None]) -> None:
            del self._busy[uid]
            if not task.cancelled() and not task.exception():
                self._reconcile()
            self._cluster.changed.set()

        self._busy[uid] = self._tasks.spawn(work)
        self._busy[uid].set_name(str(self._containers[uid].ref))
        self._busy[uid].add_done_callback(done)

    async def _start(self, container: Container) -> None:
        await self.runtime.start(container)
        await self._report(container)
        if container.running:
            self._event(
                container, "Started", f"Started container {container.spec['name']}: {container.spec['image']}"
            )

    async def _remove(self, uid: str, container: Container) -> None:
        self._event(container, "Killing", f"Stopping container {container.spec['name']}")
        await self.runtime.stop(container)
        if container.workload.kind == "job":
            await self._report(container)  # The job controller counts a pod only once it has a final phase.
        with contextlib.suppress(KubeError):  # It is gone already, or its name is another pod's by now.
            options = {"gracePeriodSeconds": 0, "preconditions": {"uid": uid}}
            await self._cluster.kube.request("DELETE", container.ref.path, options)
        self._gone.add(uid)
        del self._containers[uid]

    async def _report(self, container: Container) -> None:
        if waiting := container.state.get("waiting"):
            self._event(container, "BackOff", f"{waiting['reason']}: {waiting['message']}", "Warning")
        patch = {"metadata": {"uid": container.pod["metadata"]["uid"]}, "status": container.status()}
        await self._cluster.amend(container.ref, patch, "/status")

    def _event(self, container: Container, reason: str, message: str, level: str = "Normal") -> None:
        ref = container.ref
        event = {
            "kind": "Event",
            "apiVersion": "v1",
            "metadata": {"name": f"{ref.name}.{next(self._serial):x}", "namespace": ref.namespace},
            "involvedObject": {
                "kind": "Pod",
                "namespace": ref.namespace,
                "name": ref.name,
                "uid": container.pod["metadata"]["uid"],
            },
            "reason": reason,
            "message": message,
            "type": level,
            "count": 1,
            "firstTimestamp": timestamp(),
            "lastTimestamp": timestamp(),
            "source": {"component": "kubelet", "host": container.node},
        }
        self._tasks.spawn(self._post(event))

    async def _post(self, event: Object) -> None:
        with contextlib.suppress(KubeError):  # As with a kubelet, an event that is refused is lost.
            await self._cluster.kube.create(event)
