"""The series that postgres_exporter, a queue exporter, kube-state-metrics and cAdvisor would give."""

import contextlib
from collections import defaultdict

from daytwo.platform.kube.cluster import Cluster
from daytwo.platform.node.agent import NodeAgent
from daytwo.platform.stores.stores import DOWN, Stores
from daytwo.platform.telemetry.metrics import Samples
from daytwo.platform.telemetry.prometheus import series

SESSIONS = """SELECT usename, state, count(*), count(*) FILTER (WHERE wait_event_type = 'Lock')
FROM pg_stat_activity WHERE backend_type = 'client backend' AND usename IS NOT NULL GROUP BY 1, 2"""
SLOTS = """SELECT current_setting('max_connections')::int,
current_setting('superuser_reserved_connections')::int + current_setting('reserved_connections')::int"""


async def postgres(stores: Stores) -> Samples:
    if not stores.profile.database_roles:
        return {}
    samples: Samples = defaultdict(float, {series("pg_up"): 0})
    with contextlib.suppress(*DOWN):
        for role, state, count, waiting in await stores.sql(SESSIONS):
            samples[series("pg_stat_activity_count", usename=role, state=state or "")] = count
            samples[series("pg_locks_waiting")] += waiting
        [(most, reserved)] = await stores.sql(SLOTS)
        samples[series("pg_settings_max_connections")] = most
        samples[series("pg_settings_reserved_connections")] = reserved
        samples[series("pg_up")] = 1
    return samples


async def queues(stores: Stores) -> Samples:
    if not (streams := stores.profile.queues):
        return {}
    samples: Samples = {}
    with contextlib.suppress(*DOWN):
        for name in streams.names:
            length, pending = await stores.queue.pipeline().xlen(name).xpending(name, streams.group).execute()
            samples[series("queue_depth", queue=name)] = length
            samples[series("queue_unacknowledged", queue=name)] = pending["pending"]
    return samples


async def kubernetes(cluster: Cluster, agent: NodeAgent) -> Samples:
    samples: Samples = {}
    for deployment in cluster.objects("deployment"):
        labels = {
            "namespace": deployment["metadata"]["namespace"],
            "deployment": deployment["metadata"]["name"],
        }
        available = deployment.get("status", {}).get("availableReplicas", 0)
        samples[series("kube_deployment_spec_replicas", **labels)] = deployment["spec"]["replicas"]
        samples[series("kube_deployment_status_replicas_available", **labels)] = available
    for node in cluster.objects("node"):
        name = node["metadata"]["name"]
        samples[series("kube_node_spec_unschedulable", node=name)] = node["spec"].get("unschedulable", False)
        for condition in node["status"].get("conditions", []):
            labels = {"node": name, "condition": condition["type"], "status": "true"}
            samples[series("kube_node_status_condition", **labels)] = condition["status"] == "True"
    for job in cluster.objects("job"):
        labels = {"namespace": job["metadata"]["namespace"], "job_name": job["metadata"]["name"]}
        samples[series("kube_job_status_active", **labels)] = job.get("status", {}).get("active", 0)
    for container in agent.containers():
        pod = {"namespace": container.ref.namespace, "pod": container.ref.name}
        labels = {**pod, "container": container.spec["name"]}
        samples[series("kube_pod_info", node=container.node, **pod)] = 1
        samples[series("kube_pod_status_phase", phase=container.pod["status"].get("phase", ""), **pod)] = 1
        samples[series("kube_pod_status_ready", condition="true", **pod)] = container.running
        samples[series("kube_pod_container_info", image=container.spec["image"], **labels)] = 1
        samples[series("kube_pod_container_status_restarts_total", **labels)] = container.restarts
        if container.running:
            labels["node"] = container.node
            samples[series("container_cpu_usage_seconds_total", **labels)] = container.usage.cpu_s
            samples[series("container_memory_working_set_bytes", **labels)] = container.usage.memory_bytes
    return samples
