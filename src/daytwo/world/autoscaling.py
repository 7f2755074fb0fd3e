"""Runs HorizontalPodAutoscalers on the logical clock, on one external metric: orders a tick."""

import math

from daytwo.world.cluster import Cluster
from daytwo.world.customers import Customers
from daytwo.world.refs import Object, Ref

METRIC = "orders_per_tick"


def wanted_replicas(spec: Object, orders_per_tick: int) -> int:
    targets = [
        metric["external"]["target"].get("averageValue", "")
        for metric in spec.get("metrics", [])
        if metric.get("external", {}).get("metric", {}).get("name") == METRIC
    ]
    needed = max(
        (math.ceil(orders_per_tick / int(t)) for t in targets if t.isdecimal() and int(t)), default=0
    )
    return int(min(max(needed, spec.get("minReplicas", 1)), spec["maxReplicas"]))


class Autoscaler:
    def __init__(self, cluster: Cluster, customers: Customers) -> None:
        self._cluster, self._customers = cluster, customers

    async def tick(self) -> None:
        cluster, load = self._cluster, self._customers.orders_per_tick
        for scaler in cluster.objects("horizontalpodautoscaler"):
            target = Ref(
                "deployment", scaler["metadata"]["namespace"], scaler["spec"]["scaleTargetRef"]["name"]
            )
            deployment, replicas = cluster.find(target), wanted_replicas(scaler["spec"], load)
            # As in Kubernetes, a workload that was scaled to zero stays there.
            if deployment is None or deployment["spec"]["replicas"] == 0:
                continue
            if scaler["spec"]["scaleTargetRef"]["kind"] != "Deployment":
                continue
            if deployment["spec"]["replicas"] != replicas:
                await cluster.amend(target, {"spec": {"replicas": replicas}})
            current = {"metric": {"name": METRIC}, "current": {"averageValue": str(load // replicas)}}
            status = {
                "currentReplicas": replicas,
                "desiredReplicas": replicas,
                "currentMetrics": [{"type": "External", "external": current}],
            }
            await cluster.amend(Ref.of(scaler), {"status": status}, "/status")
