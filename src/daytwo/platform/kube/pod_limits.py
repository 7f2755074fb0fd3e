"""How much may be asked of a world. Each container is a real process, and a tick waits for every one."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from daytwo.platform.kube.cluster import Cluster
from daytwo.platform.kube.refs import Object, Ref, dig, owner
from daytwo.platform.kube.system import is_mirror

PODS_A_WORKLOAD = 20
PODS_IN_ALL = 60
CONTAINERS_A_POD = 8
CONTAINERS_IN_ALL = 120
VOLUMES_A_POD = 16
CLAIMS_IN_ALL = 30
POLICIES_IN_ALL = 50
ENTRIES_A_POLICY = 50
SERVICES_IN_ALL = 100
PORTS_A_SERVICE = 10
_COUNTS = {
    "deployment": ("spec", "replicas"),
    "replicaset": ("spec", "replicas"),
    "statefulset": ("spec", "replicas"),
    "job": ("spec", "parallelism"),
    "cronjob": ("spec", "jobTemplate", "spec", "parallelism"),
    "horizontalpodautoscaler": ("spec", "maxReplicas"),
}
_POD_SPECS = {"pod": ("spec",), "cronjob": ("spec", "jobTemplate", "spec", "template", "spec")}
KINDS = (*_COUNTS, "daemonset", "pod", "persistentvolumeclaim", "networkpolicy", "service")


def _listed(value: Any, *keys: str) -> list[Any]:
    """It may be in a manifest that Kubernetes has not checked."""
    found = dig(value, *keys)
    return found if isinstance(found, list) else []


def pod_spec(obj: Object) -> Any:
    """Of a pod, or of the pods that it makes. None for any other object."""
    return dig(obj, *_POD_SPECS.get(Ref.of(obj).kind, ("spec", "template", "spec")))


def containers(obj: Object) -> list[Any]:
    return [*_listed(pod_spec(obj), "initContainers"), *_listed(pod_spec(obj), "containers")]


def asked_by(obj: Object, nodes: int = 1) -> int:
    """The most pods that it can want at once."""
    kind = Ref.of(obj).kind
    if kind not in _COUNTS:
        return nodes if kind == "daemonset" else int(kind == "pod" and not is_mirror(obj))
    count = dig(obj, *_COUNTS[kind])
    return max(count, 0) if isinstance(count, int) else 1


def live(cluster: Cluster) -> dict[Ref, Object]:
    return {Ref.of(obj): obj for kind in KINDS for obj in cluster.objects(kind)}


def pods_by_workload(objects: Iterable[Object], nodes: int) -> Counter[Ref]:
    """Counts each pod once, though a Deployment, its autoscaler and its ReplicaSet all ask for it."""
    asked: Counter[Ref] = Counter()
    in_replica_sets: Counter[Ref] = Counter()
    for obj in objects:
        ref = Ref.of(obj)
        if ref.kind == "horizontalpodautoscaler":
            ref = Ref("deployment", ref.namespace, str(dig(obj, "spec", "scaleTargetRef", "name")))
        elif ref.kind == "pod" and owner(obj) != ref:
            continue
        elif ref.kind == "replicaset" and owner(obj) != ref:
            in_replica_sets[owner(obj)] += asked_by(obj)
            continue
        asked[ref] = max(asked[ref], asked_by(obj, nodes))
    # A rolling update may run the old pods beside as many new ones.
    return asked | Counter({ref: count // 2 for ref, count in in_replica_sets.items()})


def of_one(obj: Object) -> Iterator[tuple[int, int, str, str]]:
    """Each count with its limit, what is counted, and what the limit is for."""
    yield asked_by(obj), PODS_A_WORKLOAD, "pods", "a workload"
    yield len(containers(obj)), CONTAINERS_A_POD, "containers, init containers included", "a pod"
    volumes = len(_listed(pod_spec(obj), "volumes")) + len(_listed(obj, "spec", "volumeClaimTemplates"))
    yield volumes, VOLUMES_A_POD, "volumes", "a pod"
    yield len(_listed(obj, "spec", "ports")), PORTS_A_SERVICE, "ports", "a Service"
    rules = [*_listed(obj, "spec", "ingress"), *_listed(obj, "spec", "egress")]
    entries = len(rules) + sum(len(_listed(rule, part)) for rule in rules for part in ("from", "to", "ports"))
    yield entries, ENTRIES_A_POLICY, "rules, peers and ports", "a NetworkPolicy"


def in_all(objects: Collection[Object], nodes: int) -> Iterator[tuple[int, int, str]]:
    """Each count with its limit, and what is counted. An object may come twice: live, and from git."""
    pods, widths = pods_by_workload(objects, nodes), Counter[Ref]()
    refs = {Ref.of(obj) for obj in objects}
    for obj in objects:
        ref = Ref.of(obj)
        widths[ref] = max(widths[ref], len(containers(obj)))
        refs.update(_claims_made_for(obj, min(pods[ref], PODS_IN_ALL)))
    kinds = Counter(ref.kind for ref in refs)
    yield pods.total(), PODS_IN_ALL, "pods"
    yield sum(count * widths[ref] for ref, count in pods.items()), CONTAINERS_IN_ALL, "containers"
    yield kinds["persistentvolumeclaim"], CLAIMS_IN_ALL, "claims"
    yield kinds["networkpolicy"], POLICIES_IN_ALL, "NetworkPolicies"
    yield kinds["service"], SERVICES_IN_ALL, "Services"


def _claims_made_for(obj: Object, pods: int) -> Iterator[Ref]:
    ref = Ref.of(obj)
    for template in _listed(obj, "spec", "volumeClaimTemplates")[:VOLUMES_A_POD]:
        for ordinal in range(pods):
            name = f"{dig(template, 'metadata', 'name')}-{ref.name}-{ordinal}"
            yield Ref("persistentvolumeclaim", ref.namespace, name)
