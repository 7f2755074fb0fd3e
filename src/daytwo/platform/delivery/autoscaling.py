"""Runs HorizontalPodAutoscalers on the world's clock, on the application's external metrics."""

import math
from collections.abc import Mapping

from daytwo.platform.kube.cluster import Cluster
from daytwo.platform.kube.refs import Object, Ref, dig


def _targets(spec: Object, load: Mapping[str, int]) -> list[tuple[str, str]]:
    return [
        (name, metric["external"]["target"].get("averageValue", ""))
        for metric in spec.get("metrics", [])
        if (name := dig(metric, "external", "metric", "name")) in load
    ]


def wanted_replicas(spec: Object, load: Mapping[str, int]) -> int:
    needed = max(
        (math.ceil(load[name] / int(t)) for name, t in _targets(spec, load) if t.isdecimal() and int(t)),
        default=0,
    )
    return int(min(max(needed, spec.get("minReplicas", 1)), spec["maxReplicas"]))


class Autoscaler:
    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster

    async def tick(self, load: Mapping[str, int]) -> None:
        cluster = self._cluster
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
            current = [
                {"metric": {"name": name}, "current": {"averageValue": str(load[name] // replicas)}}
                for name, _ in _targets(scaler["spec"], load)
            ]
            status = {
                "currentReplicas": replicas,
                "desiredReplicas": replicas,
                "currentMetrics": [{"type": "External", "external": each} for each in current],
            }
            await cluster.amend(Ref.of(scaler), {"status": status}, "/status")
