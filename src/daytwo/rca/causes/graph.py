"""Who calls whom and what runs where, from settings, Services, traces and failed calls."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from daytwo.rca.blame import Names, accused, owner
from daytwo.rca.cluster.objects import Resource, Setting
from daytwo.rca.cluster.state import Cluster
from daytwo.rca.scene.contents import Scene
from daytwo.rca.timeline import Timeline

_ADDRESS = re.compile(
    r"(?:(?P<scheme>[a-z][\w:+]*)://+(?:[^@/\s]*@)?)?(?P<host>[a-z][a-z\d_-]*)(?P<domain>(?:\.[a-z\d-]+)*)"
    r"(?::(?P<port>\d{1,5}))?(?:[/?]\S*)?"
)
_HOST_SETTING = re.compile(r"(?i)(?:host|hostname|addr|address|endpoint|server|url)s?$")


@dataclass(frozen=True)
class Address:
    """A setting that names something inside the cluster."""

    caller: str
    setting: Setting
    host: str
    namespace: str
    port: str


def _addresses(cluster: Cluster) -> Iterator[Address]:
    # A workload's template says what is meant to run. Its pods stand in where it was not given.
    holders = {name: pods[0] for name, pods in cluster.pods_by_workload.items()}
    holders |= {each.name: each for each in cluster.workloads if each.containers}
    for caller, holder in holders.items():
        settings = [each for container in holder.containers for each in container.settings]
        for kind, name in sorted(holder.uses):
            if used := cluster.find(kind, name, holder.namespace):
                settings += used.settings
        for setting in settings:
            found = _ADDRESS.fullmatch(setting.value) if len(setting.value) < 500 else None
            if not found or found["host"] == "localhost":
                continue
            inside = re.fullmatch(r"(?:\.([a-z\d-]+)\.svc(?:\.[\w.]+)?)?|\.(.+)", found["domain"])
            namespace = inside[1] or inside[2] or holder.namespace if inside else ""
            is_local = inside and inside[2] in (None, holder.namespace)
            if is_local and (
                _HOST_SETTING.search(setting.name) or found["scheme"] or len(found["port"] or "") > 1
            ):
                yield Address(caller, setting, found["host"], namespace, found["port"] or "")


def backend_of(service: Resource, cluster: Cluster) -> str | None:
    """The workload that a Service reaches or, failing that, is named after."""
    selected = sorted({cluster.workload_of(each) for each in cluster.selected_by(service)})
    if service.name in cluster.workload_names and (service.name in selected or not selected):
        return service.name
    return next(iter(selected), None)


class Graph:
    def __init__(self, scene: Scene, timeline: Timeline) -> None:
        cluster = scene.cluster
        self.addresses = list(_addresses(cluster))
        self.nodes = {each.name for each in cluster.all("Node")} | {
            each.subject for each in scene.series if each.is_of_node
        }
        self.nodes_of: dict[str, set[str]] = defaultdict(set)
        aliases: dict[str, str] = {}
        for name, pods in cluster.pods_by_workload.items():
            self.nodes_of[name] = {pod.node for pod in pods if pod.node}
            self.nodes |= self.nodes_of[name]
            aliases |= {key: name for pod in pods for key in (pod.name, pod.address) if key}
        for service in cluster.all("Service"):
            if backend := backend_of(service, cluster):
                aliases |= {key: backend for key in (service.name, service.address) if key}
        traced = {span.service for span in scene.spans}
        self.names = Names({*timeline.lines_by_service, *cluster.workload_names, *traced}, aliases)
        self._calls: dict[str, set[str]] = defaultdict(set)
        for address in self.addresses:
            self._link(address.caller, aliases.get(address.host, address.host))
        services = {(span.trace, span.id): span.service for span in scene.spans}
        for span in scene.spans:
            self._link(services.get((span.trace, span.parent), span.service), span.service)
        self.accusers = defaultdict(list)
        """For each service or host, the log lines of others that complain of it."""
        for finding in timeline.findings[:500]:
            if finding.service not in cluster.pods_by_workload:
                named = {*finding.pattern.instances, *re.findall(r"[\w.-]+", finding.sample.text)}
                self.nodes_of[finding.service] |= named & self.nodes
            if finding.kind == "trouble" and (target := accused(finding, self.names)):
                self.accusers[target].append(finding)
                if finding.symptom and finding.symptom.remote:
                    self._link(owner(finding.service, self.names), target)

    def _link(self, caller: str, callee: str) -> None:
        if caller != callee:
            self._calls[caller].add(callee)

    def callees(self, name: str) -> set[str]:
        return self._calls.get(name, set())

    def callers(self, name: str) -> list[str]:
        return sorted(caller for caller, callees in self._calls.items() if name in callees)

    def dependencies(self, name: str) -> set[str]:
        """All that it calls, directly or through others."""
        found: set[str] = set()
        waiting = [name]
        while waiting:
            new = self.callees(waiting.pop()) - found
            found |= new
            waiting += new
        return found - {name}

    def edges(self) -> list[tuple[str, list[str]]]:
        return sorted((caller, sorted(callees)) for caller, callees in self._calls.items())
