"""What a Prometheus in this cluster would scrape, and whether each would answer."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from daytwo.platform.clock import timestamp
from daytwo.platform.kube.refs import Object, dig, owner
from daytwo.platform.kube.settling import is_finished
from daytwo.platform.telemetry.cluster.snapshot import Snapshot
from daytwo.platform.telemetry.cluster.subject import conditions
from daytwo.platform.telemetry.prometheus import Samples, series
from daytwo.platform.telemetry.timeline import SAMPLE_EVERY_S

KUBELET_PORT, NODE_EXPORTER_PORT, USUAL_PORT = 10250, 9100, 8080
NODE_IS_SILENT = "the node has stopped reporting"
_NAMING_LABELS = ("app", "app.kubernetes.io/name", "k8s-app", "component")
_USUAL_JOBS = {"kube-apiserver": "apiserver"}


@dataclass(frozen=True)
class Target:
    labels: dict[str, str]
    error: str = ""

    def as_prometheus_has_it(self, scraped_at: int) -> dict[str, Any]:
        job, instance = self.labels["job"], self.labels["instance"]
        url = f"http://{instance}/metrics"
        return {
            "discoveredLabels": {"__address__": instance, "__metrics_path__": "/metrics", "job": job},
            "labels": self.labels,
            "scrapePool": job,
            "scrapeUrl": url,
            "globalUrl": url,
            "lastError": self.error,
            "lastScrape": timestamp(scraped_at),
            "lastScrapeDuration": 0,
            "health": "down" if self.error else "up",
            "scrapeInterval": f"{SAMPLE_EVERY_S}s",
            "scrapeTimeout": f"{SAMPLE_EVERY_S}s",
        }


def address_of(node: Object) -> str:
    addresses = dig(node, "status", "addresses") or []
    return str(next((a["address"] for a in addresses if a["type"] == "InternalIP"), node["metadata"]["name"]))


def _of_pod(pod: Object, silent_nodes: set[str]) -> Target:
    """The container that declares the first port serves it."""
    metadata, containers = pod["metadata"], pod["spec"]["containers"]
    labels = metadata.get("labels", {})
    job = next(filter(None, map(labels.get, _NAMING_LABELS)), owner(pod).name)
    server = next((each for each in containers if each.get("ports")), containers[0])
    port = server["ports"][0]["containerPort"] if server.get("ports") else USUAL_PORT
    states = {each["name"]: each.get("state") for each in pod["status"].get("containerStatuses") or []}
    runs = dig(states, server["name"], "running") is not None
    error = "" if runs else f"the container {server['name']} is not running"
    return Target(
        {
            "job": _USUAL_JOBS.get(job, job),
            "instance": f"{pod['status']['podIP']}:{port}",
            "namespace": metadata["namespace"],
            "pod": metadata["name"],
        },
        NODE_IS_SILENT if pod["spec"].get("nodeName") in silent_nodes else error,
    )


def targets(snapshot: Snapshot) -> Iterator[Target]:
    yield Target({"job": "kube-state-metrics", "instance": f"kube-state-metrics:{USUAL_PORT}"})
    nodes = {node["metadata"]["name"]: node for node in snapshot.objects["node"]}
    silent = {name for name, node in nodes.items() if dig(conditions(node), "Ready", "status") == "Unknown"}
    for name, node in nodes.items():
        for job, port in (("kubelet", KUBELET_PORT), ("node-exporter", NODE_EXPORTER_PORT)):
            labels = {"job": job, "instance": f"{address_of(node)}:{port}", "node": name}
            yield Target(labels, NODE_IS_SILENT if name in silent else "")
    for pod in snapshot.objects["pod"]:
        if dig(pod, "status", "podIP") and not is_finished(pod):
            yield _of_pod(pod, silent)


def up(snapshot: Snapshot, samples: Samples) -> None:
    for target in targets(snapshot):
        samples[series("up", **target.labels)] = not target.error
