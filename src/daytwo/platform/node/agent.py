"""Keeps real processes behind every pod on a node, and tells Kubernetes the truth about them."""

import asyncio
import contextlib
import itertools
from collections.abc import Coroutine
from pathlib import Path
from typing import Any

from daytwo.platform.clock import MINUTE_S
from daytwo.platform.kube.client import KubeError
from daytwo.platform.kube.cluster import Cluster
from daytwo.platform.kube.refs import Object, Ref
from daytwo.platform.kube.settling import has_rolled, is_finished
from daytwo.platform.kube.system import COREDNS, is_mirror
from daytwo.platform.node import system_pods
from daytwo.platform.node.container import Container, Sandbox
from daytwo.platform.node.inputs import MissingInputError
from daytwo.platform.node.lifecycle import Lifecycle, needs_watching
from daytwo.platform.node.pod import Moment
from daytwo.platform.node.runtime import KILLED
from daytwo.platform.tasks import Tasks

IDLE_CPU_S = 0.12
"""What any container uses in a minute."""


class NodeAgent:
    def __init__(
        self, cluster: Cluster, lifecycle: Lifecycle, by_uid: dict[str, Sandbox], tasks: Tasks, folder: Path
    ) -> None:
        """It keeps `by_uid`, which the network reads too."""
        self._cluster, self._lifecycle, self._sandboxes = cluster, lifecycle, by_uid
        self._tasks, self._folder = tasks, folder
        self._runtime, self.volumes = lifecycle.runtime, lifecycle.volumes
        self._busy: dict[str, asyncio.Task[None]] = {}
        self._gone: set[str] = set()
        self._serial = itertools.count(10)
        self._is_between_ticks = False
        self.down_nodes: set[str] = set()
        for kind in ("pod", "deployment"):
            cluster.on_change[kind].append(self._reconcile)

    def sandboxes(self) -> list[Sandbox]:
        return sorted(self._sandboxes.values(), key=lambda sandbox: sandbox.rank)

    def containers(self, workload: Ref | None = None) -> list[Container]:
        chosen = (each for each in self.sandboxes() if workload in (None, each.workload, each.ref))
        return [container for sandbox in chosen for container in sandbox.containers]

    def running(self, workload: Ref | None = None) -> list[Container]:
        return [container for container in self.containers(workload) if container.running]

    def busy_with(self) -> list[str]:
        return [f"the containers of {task.get_name()}" for task in self._busy.values()]

    def _attended(self) -> dict[str, Sandbox]:
        return {
            uid: each
            for uid, each in self._sandboxes.items()
            if not (uid in self._busy or each.leaving or each.is_lost or is_finished(each.pod))
        }

    async def begin_tick(self) -> None:
        """Renews tokens and configuration, and starts the containers whose back-off is over."""
        self._is_between_ticks = False
        for sandbox in self._attended().values():
            await self._lifecycle.begin_tick(sandbox)
        self._reconcile()

    def end_tick(self) -> None:
        """Time is counted here, since the pod that a write brings may start before its tick, or in it."""
        self._is_between_ticks = True
        for container in self.containers():
            container.ticks_to_wait -= 1
            container.age_s += MINUTE_S * container.running

    async def _report_end(self, container: Container) -> None:
        container.ticks_to_wait -= self._is_between_ticks  # Its first ten seconds pass before the next tick.
        await self._lifecycle.report(container.sandbox)
        await self._lifecycle.network.converge()

    def watch(self) -> None:
        """Holds every container to its memory limit and its probes."""
        self._reconcile(may_wait=False)
        for uid, sandbox in self._attended().items():
            if any(map(needs_watching, sandbox.containers)):
                self._work_on(uid, self._lifecycle.watch(sandbox))

    async def ask(
        self, container: Container, path: str, moment: Moment | None = None
    ) -> dict[str, Any] | None:
        """None when the process died instead. One that answers with an `exit_code` is let go."""
        answer = await self._runtime.ask(container, path, moment)
        if answer and answer.get("exit_code") is not None:
            await self._runtime.ask(container, "/-/flush")
            await self._runtime.ask(container, "/-/exit")
            await self._runtime.reap(container)
        if not container.running:
            await self._report_end(container)
        return answer

    async def end_minute(self) -> None:
        """Has every pod send its telemetry, and measures what it used."""

        async def flush(container: Container) -> None:
            answer = await self.ask(container, "/-/flush") if container.program else None
            self._runtime.logs.collect(container)
            container.charge_minute(IDLE_CPU_S + (answer or {}).get("cpu_s", 0))

        for container in self.containers():
            if container.packaged or (container.store and container.running):
                self._runtime.logs.copy(container, over_the_minute=True)
        await asyncio.gather(*map(flush, self.running()), self._lifecycle.events.flush())

    async def renew_tokens(self, workload: Ref) -> None:
        for container in self.running(workload):
            await self.volumes.renew(container.sandbox)
            with contextlib.suppress(MissingInputError):
                self.volumes.mounts(container)

    async def kill(self, workload: Ref) -> None:
        """SIGKILL, as when a node runs out of memory. The containers start again after their back-off."""
        for container in self.running(workload):
            if container.program:
                await self._runtime.stop(container, KILLED)
                await self._report_end(container)

    async def evict(self, sandbox: Sandbox, message: str) -> None:
        sandbox.eviction = message
        self._lifecycle.events.add(sandbox.pod, "Warning", "Evicted", message)
        await self._lifecycle.end(sandbox)
        await self._lifecycle.report(sandbox)

    async def follow_nodes(self) -> None:
        """Ends what ran on a node that is down, and takes up the pods of one that is back."""
        for sandbox in self.sandboxes():
            if sandbox.node in self.down_nodes and not sandbox.is_lost:
                sandbox.is_lost = True
                for container in sandbox.containers:
                    await self._runtime.stop(container, 255, "Unknown")
            elif sandbox.is_lost and sandbox.node not in self.down_nodes:
                sandbox.is_lost = False
        self._reconcile()

    def _is_changing(self, workload: Ref) -> bool:
        """Pods wait for DNS and the stores, or luck would decide whether their first call fails."""
        is_busy = any(
            self._sandboxes[uid].workload == workload for uid in self._busy if uid in self._sandboxes
        )
        return is_busy or not has_rolled(self._cluster, workload)

    def _a_store_is_changing(self) -> bool:
        names = {store.app for store in self._lifecycle.stores}
        deployments = (
            each for each in self._cluster.objects("deployment") if each["metadata"]["name"] in names
        )
        return any(self._is_changing(Ref.of(each)) for each in deployments)

    def _reconcile(self, may_wait: bool = True) -> None:
        pods = {
            pod["metadata"]["uid"]: pod for pod in self._cluster.objects("pod") if "nodeName" in pod["spec"]
        }
        for uid, pod in pods.items():
            if uid in self._sandboxes:
                self._sandboxes[uid].follow(pod)
            elif uid not in self._gone and self._takes(pod):
                serial = next(self._serial)
                self._sandboxes[uid] = Sandbox(pod, self._folder / str(serial), serial)
        due = {uid: each for uid, each in self._attended().items() if each.needs_work}
        for uid, sandbox in list(self._sandboxes.items()):
            is_deleted = uid not in pods or (
                "deletionTimestamp" in sandbox.pod["metadata"] and not sandbox.is_lost
            )
            if is_deleted and uid not in self._busy:
                sandbox.leaving = True
                due.pop(uid, None)
                self._work_on(uid, self._remove(uid, sandbox))
        dns_is_due = bool(due) and may_wait and self._is_changing(COREDNS)
        built = [each for each in due.values() if may_wait and self._lifecycle.is_built(each)]
        held_for_stores = built if built and self._a_store_is_changing() else []
        for uid, sandbox in due.items():
            if not ((dns_is_due and self._lifecycle.may_need_dns(sandbox)) or sandbox in held_for_stores):
                sandbox.needs_work = False
                self._work_on(uid, self._lifecycle.advance(sandbox))
            elif not sandbox.is_prepared:
                self._work_on(uid, self._lifecycle.prepare_ahead(sandbox))

    def _takes(self, pod: Object) -> bool:
        node = pod["spec"]["nodeName"]
        is_attended = node not in self.down_nodes and self._cluster.find(Ref("node", "", node))
        return bool(is_attended) and not (is_mirror(pod) and Ref.of(pod) in system_pods.REFS)

    def _work_on(self, uid: str, work: Coroutine[Any, Any, None]) -> None:
        def done(task: asyncio.Task[None]) -> None:
            del self._busy[uid]
            if not task.cancelled() and not task.exception():
                self._reconcile()
            self._cluster.changed.set()

        self._busy[uid] = self._tasks.spawn(work)
        self._busy[uid].set_name(str(self._sandboxes[uid].ref))
        self._busy[uid].add_done_callback(done)

    async def _remove(self, uid: str, sandbox: Sandbox) -> None:
        await self._lifecycle.end(sandbox)
        if sandbox.workload.kind == "job":
            await self._lifecycle.report(
                sandbox
            )  # Its controller counts a pod only once it has a final phase.
        with contextlib.suppress(KubeError):  # It is gone already, or its name is another pod's by now.
            options = {"gracePeriodSeconds": 0, "preconditions": {"uid": uid}}
            await self._cluster.kube.request("DELETE", sandbox.ref.path, options)
        self._lifecycle.forget(sandbox)
        self._gone.add(uid)
        del self._sandboxes[uid]
