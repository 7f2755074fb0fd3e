"""Decides when Kubernetes has done all that it can, so that a tick may go on."""

from collections import defaultdict
from collections.abc import Iterator

from daytwo.platform.kube.cluster import Cluster
from daytwo.platform.kube.refs import Object, Ref, dig, owner

STORAGE_CLASS = "standard"
_OWNERS = ("deployment", "replicaset", "statefulset", "daemonset", "job", "cronjob")
_REVISION = "deployment.kubernetes.io/revision"


def has_condition(obj: Object, kind: str, status: str = "True") -> bool:
    conditions = obj.get("status", {}).get("conditions", [])
    return any(c["type"] == kind and c["status"] == status for c in conditions)


def is_ready(pod: Object) -> bool:
    return has_condition(pod, "Ready") and "deletionTimestamp" not in pod["metadata"]


def is_finished(pod: Object) -> bool:
    return pod["status"].get("phase") in ("Succeeded", "Failed")


def _is_stuck(pod: Object, nodes: set[str]) -> bool:
    """Only a change to the cluster can help it: it crashed, has no image, or fits on no node."""
    spec = pod["spec"]
    if "nodeName" in spec:
        return spec["nodeName"] not in nodes or has_condition(pod, "Ready", "False")
    return has_condition(pod, "PodScheduled", "False") or spec["schedulerName"] != "default-scheduler"


def can_be_provisioned(claim: Object) -> bool:
    spec = claim["spec"]
    is_ours = spec.get("storageClassName") == STORAGE_CLASS and "deletionTimestamp" not in claim["metadata"]
    return is_ours and not (spec.get("volumeName") or spec.get("selector"))


def _is_seen(obj: Object) -> bool:
    return bool(obj.get("status", {}).get("observedGeneration", 0) >= obj["metadata"]["generation"])


def _nodes_up(cluster: Cluster) -> set[str]:
    return {node["metadata"]["name"] for node in cluster.objects("node") if has_condition(node, "Ready")}


def _is_current(cluster: Cluster, pod: Object, deployment: Object) -> bool:
    name = pod["metadata"]["ownerReferences"][0]["name"]
    replica_set = cluster.find(Ref("replicaset", pod["metadata"]["namespace"], name))
    revisions = {dig(each, "metadata", "annotations", _REVISION) for each in (replica_set, deployment)}
    return len(revisions) == 1


def _has_rolled(cluster: Cluster, deployment: Object, pods: list[Object], nodes: set[str]) -> bool:
    spec, status = deployment["spec"], deployment.get("status", {})
    if not _is_seen(deployment):
        return False
    if has_condition(deployment, "ReplicaFailure") or "deletionTimestamp" in deployment["metadata"]:
        return True
    pods = [pod for pod in pods if not is_finished(pod)]
    ready = sum(map(is_ready, pods))
    if status.get("replicas", 0) != len(pods) or status.get("readyReplicas", 0) != ready:
        return False
    updated = status.get("updatedReplicas", 0)
    if spec.get("paused") or spec.get("minReadySeconds"):
        return True  # These wait on a person or on the wall, and the clock waits for neither.
    if stuck := [pod for pod in pods if _is_stuck(pod, nodes)]:
        return any(_is_current(cluster, pod, deployment) for pod in stuck) and len(pods) >= spec["replicas"]
    return bool(len(pods) == updated == spec["replicas"])


def has_rolled(cluster: Cluster, ref: Ref) -> bool:
    """A Deployment that does not exist has."""
    deployment, pods = cluster.find(ref), cluster.objects("pod")
    own = [pod for pod in pods if "deletionTimestamp" not in pod["metadata"] and owner(pod) == ref]
    return deployment is None or _has_rolled(cluster, deployment, own, _nodes_up(cluster))


def refused_replica_sets(cluster: Cluster) -> list[Object]:
    return [each for each in cluster.objects("replicaset") if has_condition(each, "ReplicaFailure")]


def may_have_more_to_do(cluster: Cluster) -> bool:
    """With these, no status says whether the controllers are done. Only their going quiet does."""
    nodes = _nodes_up(cluster)
    return bool(
        any(cluster.objects(kind) for kind in ("statefulset", "daemonset", "resourcequota"))
        or refused_replica_sets(cluster)
        or any(_is_stuck(pod, nodes) and not is_finished(pod) for pod in cluster.objects("pod"))
    )


def unsettled(cluster: Cluster) -> Iterator[str]:
    """What is still on its way."""
    nodes = _nodes_up(cluster)
    owners = {obj["metadata"]["uid"] for kind in _OWNERS for obj in cluster.objects(kind)}
    for kind in ("pod", "replicaset", "job"):
        for obj in cluster.objects(kind):
            references = obj["metadata"].get("ownerReferences", [])
            known = [each for each in references if each["kind"].lower() in _OWNERS]
            if known and known[0]["uid"] not in owners and "deletionTimestamp" not in obj["metadata"]:
                yield f"{Ref.of(obj)} to be collected"
    pods: dict[Ref, list[Object]] = defaultdict(list)
    for pod in cluster.objects("pod"):
        if "deletionTimestamp" in pod["metadata"]:
            continue  # The node agent counts as busy until the process is gone.
        if not (is_ready(pod) or is_finished(pod) or _is_stuck(pod, nodes)):
            yield f"{Ref.of(pod)} to start"
        pods[owner(pod)].append(pod)
    for deployment in cluster.objects("deployment"):
        if not _has_rolled(cluster, deployment, pods[Ref.of(deployment)], nodes):
            yield f"{Ref.of(deployment)} to roll out generation {deployment['metadata']['generation']}"
    for kind in ("statefulset", "daemonset", "poddisruptionbudget"):
        yield from (f"{Ref.of(obj)} to be taken up" for obj in cluster.objects(kind) if not _is_seen(obj))
    for claim in cluster.objects("persistentvolumeclaim"):
        is_being_bound = dig(claim, "spec", "volumeName") == f"pvc-{claim['metadata']['uid']}"
        if can_be_provisioned(claim) or (is_being_bound and dig(claim, "status", "phase") == "Pending"):
            yield f"{Ref.of(claim)} to be bound"
    for quota in cluster.objects("resourcequota"):
        if dig(quota, "status", "hard") != dig(quota, "spec", "hard"):
            yield f"{Ref.of(quota)} to be counted"
    for job in cluster.objects("job"):
        spec, status = job["spec"], job.get("status", {})
        active = [pod for pod in pods[Ref.of(job)] if not is_finished(pod)]
        if spec.get("suspend") or spec.get("parallelism") == 0:
            if active:
                yield f"{Ref.of(job)} to stop"
        elif not pods[Ref.of(job)] and not status.get("startTime"):
            yield f"{Ref.of(job)} to start"
