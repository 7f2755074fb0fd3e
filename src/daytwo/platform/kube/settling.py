"""Decides when Kubernetes has done all that it can, so that a tick may go on."""

from collections import defaultdict
from collections.abc import Iterator

from daytwo.platform.kube.cluster import Cluster
from daytwo.platform.kube.refs import Object, Ref, owner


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


def _has_rolled(deployment: Object, pods: list[Object], nodes: set[str]) -> bool:
    spec, status = deployment["spec"], deployment.get("status", {})
    if status.get("observedGeneration", 0) < deployment["metadata"]["generation"]:
        return False
    if has_condition(deployment, "ReplicaFailure") or "deletionTimestamp" in deployment["metadata"]:
        return True
    ready = sum(map(is_ready, pods))
    if status.get("replicas", 0) != len(pods) or status.get("readyReplicas", 0) != ready:
        return False
    updated = status.get("updatedReplicas", 0)
    if spec.get("paused") or spec.get("minReadySeconds"):
        return True  # These wait on a person or on the wall, and the clock waits for neither.
    if stuck := [pod for pod in pods if _is_stuck(pod, nodes)]:
        current = spec["template"]["spec"]["containers"]
        return any(pod["spec"]["containers"] == current for pod in stuck) and len(pods) >= spec["replicas"]
    return bool(len(pods) == updated == spec["replicas"])


def unsettled(cluster: Cluster) -> Iterator[str]:
    """What is still on its way."""
    nodes = {node["metadata"]["name"] for node in cluster.objects("node")}
    owners = {
        obj["metadata"]["uid"]
        for kind in ("deployment", "replicaset", "job", "cronjob")
        for obj in cluster.objects(kind)
    }
    for kind in ("pod", "replicaset", "job"):
        for obj in cluster.objects(kind):
            references = obj["metadata"].get("ownerReferences", [])
            known = [r for r in references if r["kind"] in ("Deployment", "ReplicaSet", "Job", "CronJob")]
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
        if not _has_rolled(deployment, pods[Ref.of(deployment)], nodes):
            yield f"{Ref.of(deployment)} to roll out generation {deployment['metadata']['generation']}"
    for job in cluster.objects("job"):
        spec, status = job["spec"], job.get("status", {})
        active = [pod for pod in pods[Ref.of(job)] if not is_finished(pod)]
        if spec.get("suspend") or spec.get("parallelism") == 0:
            if active:
                yield f"{Ref.of(job)} to stop"
        elif not pods[Ref.of(job)] and not status.get("startTime"):
            yield f"{Ref.of(job)} to start"
