"""The cluster as it stood at the end of a minute. Taking one is cheap; its series are worked out later."""

import contextlib
from dataclasses import dataclass

from daytwo.platform.clock import MINUTE_S
from daytwo.platform.kube.cluster import WATCHED, Cluster
from daytwo.platform.kube.refs import Object, Ref, dig
from daytwo.platform.node.agent import NodeAgent
from daytwo.platform.node.container import Container
from daytwo.platform.telemetry.write_times import WriteTimes
from daytwo.quantities import amount


def quantity(written: object) -> float | None:
    """None for one that is missing."""
    with contextlib.suppress(ValueError):
        return amount(written)
    return None


@dataclass(frozen=True, slots=True)
class Running:
    pod: Ref
    spec: Object
    node: str
    cpu_s: float
    cores: float
    memory_bytes: int
    minutes: int
    """For how many it has run without a break."""


@dataclass(frozen=True)
class Snapshot:
    at: int
    objects: dict[str, list[Object]]
    """By kind. The cache replaces an object that changes, so these stay as they were."""
    containers: list[Running]
    volumes: dict[Ref, tuple[int, int]]
    """Used and total bytes, by claim."""
    processor_s: dict[tuple[str, str], float]
    """So far, by node and mode."""
    first_versions: dict[str, int]
    """By uid: the revision at which each object was first seen."""
    write_times: WriteTimes

    def created_at(self, obj: Object) -> int:
        return self.write_times.by_revision(self.first_versions[obj["metadata"]["uid"]])


class Snapshots:
    def __init__(self, cluster: Cluster, agent: NodeAgent, write_times: WriteTimes) -> None:
        self._cluster, self._agent, self._write_times = cluster, agent, write_times
        self._processor_s: dict[tuple[str, str], float] = {}
        self._minutes: dict[tuple[Ref, str], int] = {}

    def take(self, at: int) -> Snapshot:
        """Once a minute."""
        objects = {kind: self._cluster.objects(kind) for kind in WATCHED}
        containers = list(map(self._running, self._agent.running()))
        self._minutes = {(each.pod, each.spec["name"]): each.minutes for each in containers}
        self._count_processor_time(objects["node"], containers)
        return Snapshot(
            at,
            objects,
            containers,
            self._agent.volumes.usage(),
            dict(self._processor_s),
            self._cluster.first_versions,
            self._write_times,
        )

    def _running(self, container: Container) -> Running:
        pod, spec, usage = container.ref, container.spec, container.usage
        minutes = self._minutes.get((pod, spec["name"]), 0) + 1
        return Running(pod, spec, container.node, usage.cpu_s, usage.cores, usage.memory_bytes, minutes)

    def _count_processor_time(self, nodes: list[Object], containers: list[Running]) -> None:
        for node in nodes:
            name, cores = node["metadata"]["name"], quantity(dig(node, "status", "capacity", "cpu")) or 0
            busy = min(cores, sum(each.cores for each in containers if each.node == name))
            for mode, share in (("user", busy), ("idle", cores - busy)):
                self._processor_s[name, mode] = self._processor_s.get((name, mode), 0) + share * MINUTE_S
