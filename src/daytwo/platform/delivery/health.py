"""An Application's health, in Argo CD's words."""

from daytwo.platform.delivery.rollouts import Rollouts
from daytwo.platform.kube.cluster import Cluster
from daytwo.platform.kube.refs import Object, dig


def _lacks_pods(workload: Object) -> bool:
    status = workload.get("status", {})
    if workload["kind"] == "StatefulSet":
        return bool(status.get("readyReplicas", 0) < workload["spec"]["replicas"])
    return bool(status.get("unavailableReplicas") or status.get("numberUnavailable"))


def health(cluster: Cluster, rollouts: Rollouts) -> str:
    workloads = (
        each for kind in ("deployment", "statefulset", "daemonset") for each in cluster.objects(kind)
    )
    claims = {
        "Terminating" if "deletionTimestamp" in claim["metadata"] else dig(claim, "status", "phase")
        for claim in cluster.objects("persistentvolumeclaim")
    }
    if rollouts.aborted() or "Lost" in claims or any(map(_lacks_pods, workloads)):
        return "Degraded"
    if rollouts.paused:
        return "Suspended"
    return "Progressing" if rollouts.progressing or claims - {"Bound"} else "Healthy"
