"""GPU health events, and the controller that quarantines nodes until its circuit breaker trips."""

import math
from dataclasses import dataclass

from daytwo.platform.clock import Clock, Note, timestamp
from daytwo.platform.kube.cluster import Cluster
from daytwo.platform.kube.refs import Ref
from daytwo.platform.node.agent import NodeAgent
from daytwo.platform.node.container import Container
from daytwo.platform.node.machines import GPU_LABEL
from daytwo.platform.telemetry.logs import LogStore
from daytwo.platform.telemetry.metrics import Samples
from daytwo.platform.telemetry.prometheus import series
from daytwo.record.entries import WorldEvent

BREAKER = Ref("configmap", "platform", "circuit-breaker")
STATE_LABEL = "health.daytwo.dev/state"
DEVICE_FILE = "/dev/nvidia0"
DEDUPLICATE_TICKS = 3
WINDOW_TICKS = 5
TRIP_PERCENT = 50


@dataclass(frozen=True)
class HealthEvent:
    node: str
    check: str
    error_code: str
    message: str


class NodeHealth:
    def __init__(self, cluster: Cluster, agent: NodeAgent, logs: LogStore, clock: Clock, note: Note) -> None:
        self._cluster, self._agent, self._logs, self._clock, self._note = cluster, agent, logs, clock, note
        self.broken: dict[str, int] = {}
        """Nodes whose GPU memory really fails, with the tick at which it began."""
        self._seen: dict[HealthEvent, int] = {}
        self._backlog: list[HealthEvent] = []
        self._cordoned: dict[str, int] = {}
        self._was_tripped = False

    def _gpu_nodes(self) -> list[str]:
        nodes = self._cluster.objects("node")
        return [node["metadata"]["name"] for node in nodes if GPU_LABEL in node["metadata"].get("labels", {})]

    @property
    def tripped(self) -> bool:
        return bool((self._cluster.find(BREAKER) or {}).get("data", {}).get("status") == "TRIPPED")

    def device(self, container: Container) -> dict[str, str]:
        if container.node not in self._gpu_nodes():
            return {}
        return {DEVICE_FILE: "uncorrectable ECC error" if container.node in self.broken else "ok"}

    async def samples(self) -> Samples:
        """What the GPUs themselves count: a second source beside the health events."""
        return {
            series("DCGM_FI_DEV_ECC_DBE_VOL_TOTAL", node=node): (
                7 * (1 + self._clock.tick - self.broken[node]) if node in self.broken else 0
            )
            for node in self._gpu_nodes()
        }

    async def receive(self, event: HealthEvent) -> None:
        if self._clock.tick - self._seen.get(event, -DEDUPLICATE_TICKS) < DEDUPLICATE_TICKS:
            self._log("info", f"duplicate event stored without action node={event.node} check={event.check}")
            return
        self._seen[event] = self._clock.tick
        self._backlog.append(event)
        condition = {
            "type": event.check,
            "status": "True",
            "reason": event.error_code,
            "message": event.message,
            "lastHeartbeatTime": timestamp(),
            "lastTransitionTime": timestamp(),
        }
        ref = Ref("node", "", event.node)
        known = [
            c for c in (await self._cluster.kube.get(ref))["status"]["conditions"] if c["type"] != event.check
        ]
        status = {"status": {"conditions": [*known, condition]}}
        self._cluster.keep(await self._cluster.kube.patch(ref, status, "/status"))
        self._log("error", f"fatal health event node={event.node} check={event.check} {event.message}")

    async def tick(self) -> None:
        """Cordons on one tick and drains on the next. A tripped breaker halts both until it is reset."""
        if self.tripped:
            return
        if self._was_tripped:
            self._was_tripped, self._cordoned = False, {}
            self._log("warn", f"circuit breaker was reset, resuming backlog={len(self._backlog)}")
        for node in self._cluster.objects("node"):
            if node["metadata"].get("labels", {}).get(STATE_LABEL) == "quarantined" and node["spec"].get(
                "unschedulable"
            ):
                await self._drain(node["metadata"]["name"])
        while self._backlog and not self.tripped:
            await self._quarantine(self._backlog.pop(0).node)

    async def _quarantine(self, node: str) -> None:
        patch = {"metadata": {"labels": {STATE_LABEL: "quarantined"}}, "spec": {"unschedulable": True}}
        self._cluster.keep(await self._cluster.kube.patch(Ref("node", "", node), patch))
        self._cordoned[node] = self._clock.tick
        self._log("warn", f"node cordoned node={node}")
        self._note(WorldEvent(what="quarantine", objects=[f"node/{node}"]))
        recent = sum(self._clock.tick - tick < WINDOW_TICKS for tick in self._cordoned.values())
        if recent >= math.ceil(len(self._gpu_nodes()) * TRIP_PERCENT / 100) and self._cluster.find(BREAKER):
            await self._cluster.amend(BREAKER, {"data": {"status": "TRIPPED"}})
            self._was_tripped = True
            self._log("error", f"circuit breaker TRIPPED cordoned={recent} backlog={len(self._backlog)}")
            self._note(WorldEvent(what="breaker_tripped", objects=[str(BREAKER)]))

    async def _drain(self, node: str) -> None:
        for pod in dict.fromkeys(container.sandbox for container in self._agent.running()):
            if pod.node == node and pod.workload.kind != "daemonset":
                await self._cluster.kube.delete(pod.ref)
        patch = {"metadata": {"labels": {STATE_LABEL: "drain-succeeded"}}}
        await self._cluster.kube.patch(Ref("node", "", node), patch)
        await self._cluster.refresh()
        self._log("warn", f"node drained node={node}")

    def _log(self, level: str, text: str) -> None:
        self._logs.say("node-health", "platform", level, text)
