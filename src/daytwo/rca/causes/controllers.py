"""Leads from workloads that lack pods: refused at admission, scaled to nothing, or held at a ceiling."""

import re
from collections.abc import Iterator

from daytwo.rca.case import Case
from daytwo.rca.causes.leads import Clue, Lead
from daytwo.rca.causes.pod_health import event_clue
from daytwo.rca.cluster.notation import quantity
from daytwo.rca.cluster.objects import WORKLOADS, Resource
from daytwo.rca.cluster.state import Cluster
from daytwo.rca.wording import shortened

_OF_NAMESPACE = re.compile(r"exceeded quota|failed quota|usage per (?:Container|Pod)|is being terminated")
_WEBHOOK = re.compile(r"failed calling webhook.*?https://([a-z\d-]+)\.")


def controller_leads(case: Case) -> Iterator[Lead]:
    cluster = case.scene.cluster
    yield from _refused_pods(cluster)
    for each in cluster.workloads:
        yield from _missing_replicas(each, case)
    for each in cluster.all("HorizontalPodAutoscaler"):
        yield from _capped(each, cluster)
    for each in cluster.all("ResourceQuota"):
        yield from _quota(each, cluster)


def _refusal(controller: Resource, cluster: Cluster) -> Clue | None:
    """Why it cannot create pods, unless it has since."""
    if controller.wanted is not None and (controller.ready or 0) >= controller.wanted:
        return None
    attempts = [
        each for each in cluster.events_of(controller) if each.reason in ("FailedCreate", "SuccessfulCreate")
    ]
    failure = controller.conditions.get("ReplicaFailure")
    if failure and failure.message:
        return Clue(
            "cluster", failure.place, f"{controller.title}: {failure.message}", cluster.when(failure.since)
        )
    pods = cluster.pods_by_workload.get(cluster.workload_of(controller), [])
    own = sum(pod.name.startswith(controller.name) for pod in pods)
    if not attempts or (controller.wanted or 1) <= own:
        return None
    if attempts[0].reason == "SuccessfulCreate" and not failure:
        return None
    return next((event_clue(each, cluster) for each in attempts if each.is_warning), None)


def _refused_pods(cluster: Cluster) -> Iterator[Lead]:
    for controller in cluster.all(*WORKLOADS):
        if not (clue := _refusal(controller, cluster)):
            continue
        name = cluster.workload_of(controller)
        said = shortened(clue.text.rpartition("is forbidden: ")[2], 220)
        lead = Lead(
            name,
            "cluster",
            0.9,
            f'Its pods are refused when they are created ({name}): "{said}".',
            f"Correct what the refusal names, in {name} or in the namespace.",
            [clue],
            onset=clue.time,
            affected=[name],
        )
        if _OF_NAMESPACE.search(clue.text):
            lead.component, lead.kind = controller.namespace or "(this namespace)", "namespace"
            lead.cause = f'A limit of the namespace refuses the pods of {name} ({lead.component}): "{said}".'
            lead.check = f"Raise the namespace's quota or limit range, or lower what {name} requests."
        elif webhook := _WEBHOOK.search(clue.text):
            lead.component = webhook[1]
            lead.cause = (
                f'An admission webhook does not answer, so {name} gets no pods ({webhook[1]}): "{said}".'
            )
            lead.check = f"Check the pods behind {webhook[1]}, and the webhook's failure policy."
        yield lead


def _missing_replicas(workload: Resource, case: Case) -> Iterator[Lead]:
    cluster, name = case.scene.cluster, workload.name
    if workload.kind not in ("Deployment", "StatefulSet", "Rollout") or workload.wanted is None:
        return
    state = Clue(
        "cluster",
        workload.place,
        f"{workload.title} has {workload.ready or 0}/{workload.wanted} replicas ready",
    )
    if workload.wanted == 0:
        scalings = [event_clue(each, cluster) for each in cluster.events_of(workload)][:1]
        served = cluster.find("Service", name, workload.namespace) or workload in cluster.served
        # A workload that was parked long ago, and that nobody calls, is no fault.
        called = any(each.ongoing for each in case.graph.accusers.get(name, ()))
        yield Lead(
            name,
            "cluster",
            0.8 if called or (served and scalings) else 0.45 if served and case.graph.callers(name) else 0.25,
            f"It is scaled to zero replicas ({name}), so nothing answers its callers.",
            f"Find who scaled {name} down, and scale it up again.",
            [*scalings, state],
            onset=scalings[0].time if scalings else None,
        )
    elif (
        workload.ready is not None
        and workload.ready < workload.wanted
        and name not in cluster.pods_by_workload
    ):
        yield Lead(
            name,
            "cluster",
            0.45 if workload.ready else 0.6,
            f"It has {workload.ready} of {workload.wanted} replicas ready ({name}).",
            f"Describe {name}, its ReplicaSet and its pods.",
            [state],
            passive=True,
        )


def _capped(scaler: Resource, cluster: Cluster) -> Iterator[Lead]:
    limited = scaler.conditions.get("ScalingLimited")
    loads = re.findall(r"(?<!\d)(\d{1,9})%/(\d{1,9})%", scaler.message)
    overloaded = any(int(load) > int(target) for load, target in loads) and scaler.ready == scaler.wanted
    if scaler.owner and (
        overloaded or (limited and limited.status == "True" and "TooMany" in limited.reason)
    ):
        name, said = scaler.owner[1], limited.message if limited else scaler.message
        yield Lead(
            name,
            "cluster",
            0.55,
            f"Its autoscaler is held at its maximum of {scaler.wanted} replicas, and wants more ({name}).",
            f"Raise the maximum of {scaler.title}, or find why the load grew.",
            [Clue("cluster", limited.place if limited else scaler.place, f"{scaler.title}: {said}")],
            onset=cluster.when(limited.since) if limited else None,
        )


def _quota(quota: Resource, cluster: Cluster) -> Iterator[Lead]:
    """A Service or claim that a quota refuses leaves no event, only a gap where it should be."""
    namespace = quota.namespace or "(this namespace)"
    for resource, (used, limit) in quota.usage.items():
        is_full = (quantity(used) or 0) >= (quantity(limit) or float("inf"))
        gaps = _gaps(resource, is_full, quota.namespace, cluster)
        if gaps or is_full:
            clue = Clue(
                "cluster", quota.place, f"{quota.title} allows {limit} of {resource}, and {used} is used"
            )
            lacking = f", and {next(iter(gaps.values())).text}" if gaps else ""
            yield Lead(
                namespace,
                "cluster",
                0.93 if gaps else 0.5 if (cluster.age_of(quota) or 0) < 86400 else 0.25,
                f"A quota of the namespace refuses new objects ({namespace}): {clue.text}{lacking}.",
                f"Raise {quota.title}, then apply again what it refused.",
                [clue, *gaps.values()],
                "namespace",
                affected=list(gaps),
            )


def _gaps(resource: str, is_full: bool, namespace: str, cluster: Cluster) -> dict[str, Clue]:
    gaps = {}
    lacks_services = "services" in resource and is_full and cluster.lists("Service", namespace)
    for pod in cluster.all("Pod", namespace=namespace):
        name = cluster.workload_of(pod)
        if re.search(r"(?<!ephemeral-)storage|persistentvolumeclaims", resource):
            for event in cluster.events_of(pod)[:1]:
                if missing := re.search(r'persistentvolumeclaim "[^"]+" not found', event.message):
                    gaps[name] = Clue("cluster", event.place, f"{name} waits for a claim: {missing[0]}")
        elif lacks_services and pod not in cluster.served and any(each.ports for each in pod.containers):
            gaps[name] = Clue("cluster", pod.place, f"{name} listens on a port but has no Service")
    return gaps
