"""Leads from what stands between a workload and its callers: its Service, and network policies."""

from collections.abc import Iterator
from difflib import get_close_matches

from daytwo.rca.case import Case
from daytwo.rca.causes.graph import backend_of
from daytwo.rca.causes.leads import Clue, Lead
from daytwo.rca.cluster.objects import UNRESOLVED_PORT, Port, Resource
from daytwo.rca.cluster.state import Cluster


def service_leads(case: Case) -> Iterator[Lead]:
    cluster = case.scene.cluster
    for service in cluster.all("Service"):
        if service.selector and service.status != "ExternalName":
            yield from _wrong_selector(service, case)
            yield from _wrong_ports(service, case)
    for policy in cluster.all("NetworkPolicy"):
        yield from _isolation(policy, case)


def _is_missed(name: str, case: Case) -> bool:
    """Whether callers are still failing for want of it, and not merely noting that it is absent."""
    return any(
        each.ongoing and each.is_error and each.count >= 3 for each in case.graph.accusers.get(name, ())
    )


def _written(labels: dict[str, str]) -> str:
    return ",".join(f"{key}={value}" for key, value in labels.items())


def _has_endpoints(service: Resource, cluster: Cluster) -> bool | None:
    endpoints = cluster.find("Endpoints", service.name, service.namespace) or service
    return None if endpoints.ready is None else endpoints.ready > 0


def _wrong_selector(service: Resource, case: Case) -> Iterator[Lead]:
    cluster, selector = case.scene.cluster, service.selector or {}
    has_endpoints = _has_endpoints(service, cluster)
    if has_endpoints or cluster.selected_by(service):
        return
    labelled = cluster.labelled(service.namespace)
    if has_endpoints is None and not labelled:
        return
    by_labels = {_written({key: labels.get(key, "") for key in selector}): each for each, labels in labelled}
    near = get_close_matches(_written(selector), by_labels, 1, 0.9)
    name = backend_of(service, cluster) or (cluster.workload_of(by_labels[near[0]]) if near else None)
    running = [pod for pod in cluster.pods_by_workload.get(name or "", ()) if pod.ready == pod.wanted]
    if name and not running and not any(cluster.workload_of(each) == name for each, _ in labelled):
        return  # Its pods are not ready, and their labels were not shown.
    if name is None and has_endpoints is None and not cluster.lists("Pod", service.namespace):
        return
    chain = [
        Clue("cluster", service.place, f"{service.title} selects {_written(selector)}, which no pod has")
    ]
    chain += [
        Clue(
            "cluster", pod.place, f"{pod.title} is ready, with {_written(pod.labels or {}) or 'other labels'}"
        )
        for pod in running[:1]
    ]
    component = name or service.name
    yield Lead(
        component,
        "cluster",
        # A Service with nothing behind it is often left over.
        0.9 if name else 0.75 if _is_missed(component, case) else 0.15,
        f"Its Service selects no pod ({component}): the selector is {_written(selector)}.",
        f"Compare the selector of {service.title} with the labels of the pods that it should reach.",
        [*chain],
    )


def _wrong_ports(service: Resource, case: Case) -> Iterator[Lead]:
    cluster = case.scene.cluster
    holder = next((each for each in cluster.selected_by(service) if each.containers), None)
    if holder is None:
        return
    name = cluster.workload_of(holder)
    declared = [port for container in holder.containers for port in container.ports]
    probed = {port for container in holder.containers for port in container.probe_ports.values()}
    wrong = {
        port: found
        for port in service.ports
        if port.target and (found := _mismatch(port, declared, probed, service))
    }
    for port, (strength, why) in wrong.items():
        # Containers need not declare their ports, and one stale port beside a sound one harms nobody.
        strength = (
            0.9 if _is_missed(name, case) else strength * (1 if len(wrong) == len(service.ports) else 0.3)
        )
        offered = (
            ", ".join(f"{each.name} {each.number}/{each.protocol}".strip() for each in declared) or "no port"
        )
        yield Lead(
            name,
            "cluster",
            strength,
            f"Its Service {why} ({name}): it sends port {port.number} to {port.target}/{port.protocol}, "
            f"and the pods declare {offered}.",
            f"Correct the port, targetPort or protocol of {service.title}.",
            [
                Clue(
                    "cluster",
                    service.place,
                    f"{service.title} sends {port.number} to {port.target}/{port.protocol}",
                ),
                Clue("cluster", holder.place, f"{holder.title} declares {offered}"),
            ],
        )


def _mismatch(
    port: Port, declared: list[Port], probed: set[str], service: Resource
) -> tuple[float, str] | None:
    matching = [each for each in declared if port.target in (each.number, each.name)]
    if matching:
        return (
            None
            if port.protocol in [each.protocol for each in matching]
            else (0.85, "uses the wrong protocol")
        )
    if not port.target.isdigit():
        # Older versions of `describe` do not show the names of ports, so only the endpoints can tell.
        is_certain = any(each.name for each in declared) or service.message == UNRESOLVED_PORT
        return (0.85, "names a port that the pods lack") if is_certain else None
    if declared and port.target not in probed:
        confirmed = any(each.number in probed or each.name in probed for each in declared)
        return 0.75 if confirmed else 0.5, "targets a port on which the pods do not listen"
    return None


def _isolation(policy: Resource, case: Case) -> Iterator[Lead]:
    cluster = case.scene.cluster
    if not policy.closed:
        return
    # Policies add up, so a default denial is harmless where another one allows something.
    others = [
        each
        for each in cluster.all("NetworkPolicy", namespace=policy.namespace)
        if each.closed != policy.closed
    ]
    allowed = {each for other in others for each in cluster.selected_by(other)}
    names = {cluster.workload_of(each) for each in cluster.selected_by(policy) if each not in allowed}
    if not names:
        return
    is_new = (cluster.age_of(policy) or 86400) < 3600
    missed = any(_is_missed(name, case) for name in names)
    component = min(names) if len(names) == 1 else policy.namespace or "(this namespace)"
    closed = " or ".join(policy.closed)
    yield Lead(
        component,
        "cluster",
        0.85 if missed else 0.65 if is_new else 0.2,
        f"A network policy allows it no {closed} ({component}): {policy.name}.",
        f"See whether {policy.title} is meant, and add rules for the traffic that is needed.",
        [
            Clue(
                "cluster",
                policy.place,
                f"{policy.title} allows no {closed} for {', '.join(sorted(names)[:5])}",
            )
        ],
        "workload" if len(names) == 1 else "namespace",
        policy.created if is_new else None,
        sorted(names),
    )
