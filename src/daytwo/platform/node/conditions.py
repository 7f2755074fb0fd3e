"""Nodes' conditions, the taints that follow from them, and the evictions that follow from those."""

import math
from dataclasses import dataclass, field

from daytwo.platform.clock import MINUTE_S, Clock, timestamp
from daytwo.platform.kube.cluster import Cluster
from daytwo.platform.kube.refs import Object, Ref, dig
from daytwo.platform.kube.settling import is_finished, is_ready
from daytwo.platform.node import machines
from daytwo.platform.node.agent import NodeAgent
from daytwo.platform.node.container import Sandbox
from daytwo.platform.node.events import Events
from daytwo.quantities import amount

OWN_TAINTS = "node.kubernetes.io/"
_SILENT = ("Unknown", "NodeStatusUnknown", "Kubelet stopped posting node status.")
_PRESSURES = {
    "memory": ("MemoryPressure", "KubeletHasInsufficientMemory", "kubelet has insufficient memory available"),
    "ephemeral-storage": ("DiskPressure", "KubeletHasDiskPressure", "kubelet has disk pressure"),
}
_TAINTS = {
    ("Ready", "Unknown"): [("unreachable", "NoSchedule"), ("unreachable", "NoExecute")],
    ("MemoryPressure", "True"): [("memory-pressure", "NoSchedule")],
    ("DiskPressure", "True"): [("disk-pressure", "NoSchedule")],
}


def tolerated_for_s(pod: Object, taint: Object) -> float:
    def matches(toleration: Object) -> bool:
        is_any_value = toleration.get("operator") == "Exists"
        return (
            toleration.get("key", taint["key"]) == taint["key"]
            and toleration.get("effect", taint["effect"]) == taint["effect"]
            and (is_any_value or toleration.get("value") == taint.get("value"))
        )

    matching = filter(matches, pod["spec"].get("tolerations", []))
    return float(next((each.get("tolerationSeconds", math.inf) for each in matching), 0))


@dataclass
class NodeConditions:
    cluster: Cluster
    agent: NodeAgent
    events: Events
    clock: Clock
    room: dict[tuple[str, str], float] = field(default_factory=dict)
    """By node and resource: the bytes that are left for pods, where something else has taken the rest."""
    _tainted_at: dict[tuple[str, str], int] = field(default_factory=dict)

    async def tick(self) -> None:
        await self.agent.follow_nodes()
        for sandbox in self._alive():
            limits = [
                dig(each.spec, "resources", "limits", "ephemeral-storage") for each in sandbox.containers
            ]
            if any(limits) and self._uses(sandbox, "ephemeral-storage") > (
                most := sum(map(amount, filter(None, limits)))
            ):
                message = "Pod ephemeral local storage usage exceeds the total limit of containers"
                await self.agent.evict(sandbox, f"{message} {most / 2**20:g}Mi. ")
        tainted_at, self._tainted_at = self._tainted_at, {}
        for node in self.cluster.objects("node"):
            states = await self._states(node)
            await self._report(node, states)
            for taint in await self._taint(node, states):
                if taint["effect"] == "NoExecute":
                    key = (node["metadata"]["name"], taint["key"])
                    self._tainted_at[key] = tainted_at.get(key, self.clock.tick)
                    await self._evict_for(key[0], taint, (self.clock.tick - self._tainted_at[key]) * MINUTE_S)

    def _alive(self) -> list[Sandbox]:
        return [each for each in self.agent.sandboxes() if any(c.running for c in each.containers)]

    def _pods_on(self, node: str) -> list[Object]:
        pods = (pod for pod in self.cluster.objects("pod") if pod["spec"].get("nodeName") == node)
        return [pod for pod in pods if not is_finished(pod) and "deletionTimestamp" not in pod["metadata"]]

    def _uses(self, sandbox: Sandbox, resource: str) -> int:
        if resource == "memory":
            return sum(each.usage.memory_bytes for each in sandbox.containers if each.running)
        return self.agent.volumes.disks.used_under(sandbox.folder)

    async def _states(self, node: Object) -> dict[str, tuple[str, str, str]]:
        """A node that is short of something evicts its greediest pod, one on each tick."""
        name, states = node["metadata"]["name"], dict(machines.WELL)
        if name in self.agent.down_nodes:
            return dict.fromkeys(states, _SILENT)
        for resource, (kind, *told) in _PRESSURES.items():
            if (room := self.room.get((name, resource))) is None:
                continue
            used = {each: self._uses(each, resource) for each in self._alive() if each.node == name}
            if sum(used.values()) >= room:
                states[kind] = ("True", told[0], told[1])
                if used:
                    await self.agent.evict(
                        max(used, key=used.__getitem__), f"The node was low on resource: {resource}. "
                    )
        return states

    async def _report(self, node: Object, states: dict[str, tuple[str, str, str]]) -> None:
        ref, known = Ref.of(node), node["status"]["conditions"]
        changed = {c["type"] for c in known if c["type"] in states and c["status"] != states[c["type"]][0]}
        if not changed:
            return
        now = [machines.condition(c["type"], states[c["type"]]) if c["type"] in changed else c for c in known]
        await self.cluster.amend(ref, {"status": {"conditions": now}}, "/status")
        if states["Ready"] != _SILENT:
            for reason in (states[kind][1].replace("Kubelet", "Node") for kind in sorted(changed)):
                self.events.add(node, "Normal", reason, f"Node {ref.name} status is now: {reason}")
            return
        self.events.add(
            node, "Normal", "NodeNotReady", f"Node {ref.name} status is now: NodeNotReady", "node-controller"
        )
        for pod in filter(is_ready, self._pods_on(ref.name)):
            self.events.add(pod, "Warning", "NodeNotReady", "Node is not ready", "node-controller")
            lost = {"status": "False", "lastTransitionTime": timestamp()}
            conditions = [c | lost if c["type"] == "Ready" else c for c in pod["status"]["conditions"]]
            await self.cluster.amend(Ref.of(pod), {"status": {"conditions": conditions}}, "/status")

    async def _taint(self, node: Object, states: dict[str, tuple[str, str, str]]) -> list[Object]:
        own = [each for kind, state in states.items() for each in _TAINTS.get((kind, state[0]), [])]
        own += [("unschedulable", "NoSchedule")] if node["spec"].get("unschedulable") else []
        had: list[Object] = node["spec"].get("taints", [])
        taints = [each for each in had if not each["key"].startswith(OWN_TAINTS)]
        taints += [{"key": OWN_TAINTS + key, "effect": effect} for key, effect in own]
        if taints != had:
            await self.cluster.amend(Ref.of(node), {"spec": {"taints": taints}})
            was, now = (
                any(each["key"].endswith("/unschedulable") for each in held) for held in (had, taints)
            )
            if was != now:
                reason = "NodeNotSchedulable" if now else "NodeSchedulable"
                self.events.add(
                    node, "Normal", reason, f"Node {node['metadata']['name']} status is now: {reason}"
                )
        return taints

    async def _evict_for(self, node: str, taint: Object, tainted_for_s: int) -> None:
        if evicted := [pod for pod in self._pods_on(node) if tolerated_for_s(pod, taint) <= tainted_for_s]:
            for pod in evicted:
                marking = f"Marking for deletion Pod {pod['metadata']['namespace']}/{pod['metadata']['name']}"
                self.events.add(pod, "Normal", "TaintManagerEviction", marking, "taint-eviction-controller")
                await self.cluster.kube.delete(Ref.of(pod))
            await self.cluster.refresh(rare_too=False)
