"""How many pods may be asked for. Each is a real process, and a tick waits for every one."""

from collections import Counter
from collections.abc import Iterable

from daytwo.platform.kube.cluster import Cluster
from daytwo.platform.kube.refs import Object, Ref, dig, owner

PODS_A_WORKLOAD = 20
PODS_IN_ALL = 60
_COUNTS = {
    "deployment": ("spec", "replicas"),
    "replicaset": ("spec", "replicas"),
    "job": ("spec", "parallelism"),
    "cronjob": ("spec", "jobTemplate", "spec", "parallelism"),
    "horizontalpodautoscaler": ("spec", "maxReplicas"),
}
KINDS = (*_COUNTS, "pod")


def asked_by(obj: Object) -> int:
    """The most pods that it can want at once. It may be a manifest that Kubernetes has not checked."""
    kind = Ref.of(obj).kind
    if kind not in _COUNTS:
        return int(kind == "pod")
    count = dig(obj, *_COUNTS[kind])
    return max(count, 0) if isinstance(count, int) else 1


def live(cluster: Cluster) -> dict[Ref, Object]:
    return {Ref.of(obj): obj for kind in KINDS for obj in cluster.objects(kind)}


def asked_in_all(objects: Iterable[Object]) -> int:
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
        asked[ref] = max(asked[ref], asked_by(obj))
    # A rolling update may run the old pods beside as many new ones.
    return (asked | Counter({ref: count // 2 for ref, count in in_replica_sets.items()})).total()
