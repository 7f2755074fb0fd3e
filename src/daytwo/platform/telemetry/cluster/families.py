"""Which function gives the series whose names begin so."""

from collections.abc import Callable

from daytwo.platform.telemetry.cluster import pods, resources, targets, usage, workloads
from daytwo.platform.telemetry.cluster.snapshot import Snapshot
from daytwo.platform.telemetry.prometheus import Samples

FAMILIES: dict[str, Callable[[Snapshot, Samples], None]] = {
    "up": targets.up,
    "container_": usage.containers,
    "kubelet_volume_stats_": usage.volumes,
    "node_": usage.nodes,
    "kube_pod_": pods.pods,
    "kube_deployment_": workloads.deployments,
    "kube_replicaset_": workloads.replica_sets,
    "kube_statefulset_": workloads.stateful_sets,
    "kube_daemonset_": workloads.daemon_sets,
    "kube_job_": workloads.jobs,
    "kube_cronjob_": workloads.cron_jobs,
    "kube_horizontalpodautoscaler_": workloads.autoscalers,
    "kube_node_": resources.nodes,
    "kube_persistentvolumeclaim_": resources.claims,
    "kube_resourcequota": resources.quotas,
    "kube_poddisruptionbudget_": resources.budgets,
    "kube_service_": resources.services,
    "kube_endpoint_": resources.endpoints,
}


def family_of(name: str) -> str | None:
    return next((prefix for prefix in FAMILIES if name.startswith(prefix)), None)
