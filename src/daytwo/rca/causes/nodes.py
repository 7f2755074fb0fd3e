"""Leads that name a node: it is down, its pods fail together, or one of its agents has stopped."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from daytwo.rca.blame import owner
from daytwo.rca.case import Case
from daytwo.rca.causes.leads import Clue, Lead
from daytwo.rca.causes.pod_health import Ailment, event_clue
from daytwo.rca.cluster.objects import Resource
from daytwo.rca.cluster.state import Cluster
from daytwo.rca.wording import counted, shortened

_PRESSURES = ("MemoryPressure", "DiskPressure", "PIDPressure", "NetworkUnavailable")
_SCHEDULER_SECONDS = 20


def node_leads(case: Case, ailments: dict[str, list[Ailment]]) -> Iterator[Lead]:
    cluster = case.scene.cluster
    stranded: dict[str, dict[str, Ailment]] = defaultdict(dict)
    for name, own in ailments.items():
        for ailment in own:
            pinned = ailment.pod.node_selector.get("kubernetes.io/hostname", "")
            if ailment.urgency >= 0.5:
                stranded[ailment.pod.node or pinned].setdefault(name, ailment)
    for node in cluster.all("Node"):
        yield from _unhealthy(node, stranded[node.name], case)
        yield from _restarting_agents(node, cluster)
    for name, own_ailments in stranded.items():
        yield from _failing_together(name, own_ailments, cluster)
    yield from _idle_scheduler(ailments, cluster)
    yield from _unrouted_services(case, ailments)


def _unhealthy(node: Resource, stranded: dict[str, Ailment], case: Case) -> Iterator[Lead]:
    cluster = case.scene.cluster
    bad = {
        name: each
        for name, each in node.conditions.items()
        if (name == "Ready" and each.status != "True") or (name in _PRESSURES and each.status == "True")
    }
    events = cluster.events_of(node)
    changes = [each for each in events if each.reason in ("NodeNotReady", "NodeReady")]
    only_events = not (node.status or node.conditions) and changes and changes[0].reason == "NodeNotReady"
    is_down = "Ready" in bad or "NotReady" in node.status or only_events
    if not (bad or is_down):
        return
    chain = [
        Clue(
            "cluster",
            each.place,
            f"{node.title} {name}={each.status}: {each.message}",
            cluster.when(each.since),
        )
        for name, each in bad.items()
    ] or [Clue("cluster", node.place, f"{node.title} is NotReady")]
    hosted = [name for name, nodes in case.graph.nodes_of.items() if node.name in nodes]
    is_old = all(cluster.ago(each.since) > 86400 for each in bad.values()) and bool(bad)
    strength = 0.97 if stranded and is_down else 0.85 if stranded or (hosted and is_down) else 0.6
    meaning = (
        "The node is not ready" if is_down else "The node is short of memory, disk, processes or network"
    )
    yield Lead(
        node.name,
        "cluster",
        strength * (0.5 if is_old else 1),
        f'{meaning} ({node.name}): "{shortened(chain[0].text.removeprefix(node.title).strip(), 220)}".',
        f"Check the kubelet, the container runtime and the resources of {node.name}.",
        [*chain, *(each.sign for each in stranded.values())],
        "node",
        chain[0].time,
        list(dict.fromkeys([*stranded, *hosted])),
    )


def _restarting_agents(node: Resource, cluster: Cluster) -> Iterator[Lead]:
    starts = [each for each in cluster.events_of(node) if each.reason == "Starting" and each.reporter]
    for agent, count in Counter(each.reporter for each in starts).items():
        if count >= 3:
            latest = next(each for each in starts if each.reporter == agent)
            yield Lead(
                node.name,
                "cluster",
                min(0.1 + 0.04 * count, 0.4),
                f"{agent} on {node.name} has started {count} times lately.",
                f"Check that {agent} runs on {node.name}, and read why it stops.",
                [event_clue(latest, cluster)],
                "node",
            )


def _failing_together(node: str, stranded: dict[str, Ailment], cluster: Cluster) -> Iterator[Lead]:
    """Several workloads have a fault that a node can cause, there and nowhere else."""
    alike = {name: each for name, each in stranded.items() if each.fault.of_node and each.pod.node}
    pods = cluster.all("Pod")
    here = {cluster.workload_of(pod) for pod in pods if pod.node == node}
    if len(alike) < max(2, len(here) / 2) or all(pod.node in (node, "") for pod in pods):
        return
    first = max(alike.values(), key=lambda each: each.fault.strength)
    yield Lead(
        node,
        "cluster",
        0.9 * first.urgency,
        f"Pods of {counted(len(alike), 'workload')} fail on {node} alone. {first.fault.meaning}.",
        f"Check the kubelet, the container runtime and the network of {node}.",
        [each.sign for each in alike.values()],
        "node",
        first.onset,
        list(alike),
    )


def _idle_scheduler(ailments: dict[str, list[Ailment]], cluster: Cluster) -> Iterator[Lead]:
    """A running scheduler answers within seconds, even if only to refuse."""
    ignored = {
        name: each
        for name, own in ailments.items()
        for each in own
        if each.pod.detailed
        and each.pod.status == "Pending"
        and not (each.pod.node or each.pod.conditions or cluster.events_of(each.pod))
        and each.pod.scheduler in ("", "default-scheduler")
        and (cluster.age_of(each.pod) or _SCHEDULER_SECONDS) >= _SCHEDULER_SECONDS
    }
    if not ignored:
        return
    hosts = [each.name for each in cluster.all("Node") if each.is_control_plane]
    component = hosts[0] if len(hosts) == 1 else "kube-scheduler"
    yield Lead(
        component,
        "cluster",
        0.85,
        f"The scheduler is not working ({component}): it has neither placed nor refused the pods of "
        f"{', '.join(list(ignored)[:3])}.",
        "Check that kube-scheduler runs on the control plane, and holds its lease.",
        [
            Clue("cluster", each.pod.place, f"{each.pod.title} is Pending, with no node and no event")
            for each in ignored.values()
        ],
        "node" if len(hosts) == 1 else "workload",
        affected=list(ignored),
    )


def _unrouted_services(case: Case, ailments: dict[str, list[Ailment]]) -> Iterator[Lead]:
    """A Service's address times out though its pods are ready, so the caller's node does not route it."""
    cluster, graph = case.scene.cluster, case.graph
    for service in cluster.all("Service"):
        target = graph.names.aliases.get(service.address, "")
        if target in ailments or not service.ready:
            continue
        for finding in graph.accusers.get(target, ()):
            text = finding.sample.text
            if f"{service.address}:" not in text or "timeout" not in text or finding.count < 3:
                continue
            reporter = owner(finding.service, graph.names)
            # An error that was passed up a chain of calls began in another caller of the same Service.
            relays = [name for name in graph.callers(target) if name in graph.callees(reporter)]
            dialler = relays[0] if relays and text.count("rpc error") > 1 else reporter
            if len(nodes := graph.nodes_of[dialler]) == 1:
                [node] = nodes
                yield Lead(
                    node,
                    "log",
                    0.6 if finding.ongoing else 0.3,
                    f"From {node}, the address of the Service {service.name} does not answer, "
                    "though its pods are ready.",
                    f"Check kube-proxy and the network plugin on {node}, where {dialler} runs.",
                    [finding, Clue("cluster", service.place, f"{service.title} has ready endpoints")],
                    "node",
                    finding.onset,
                    [dialler, reporter, target],
                )
