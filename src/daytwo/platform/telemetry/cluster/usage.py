"""What containers, volumes and nodes use. A node's figures are its capacity and the sum of its pods'."""

from daytwo.platform.clock import MINUTE_S
from daytwo.platform.kube.refs import dig
from daytwo.platform.telemetry.cluster.snapshot import Snapshot, quantity
from daytwo.platform.telemetry.cluster.subject import Subject
from daytwo.platform.telemetry.cluster.targets import NODE_EXPORTER_PORT, address_of
from daytwo.platform.telemetry.prometheus import Samples

PERIOD_US = 100_000


def containers(snapshot: Snapshot, samples: Samples) -> None:
    for each in snapshot.containers:
        labels = {"namespace": each.pod.namespace, "pod": each.pod.name, "container": each.spec["name"]}
        subject = Subject(samples, "container_", node=each.node, **labels)
        for mode, seconds in (("usage", each.cpu_s), ("user", each.cpu_s), ("system", 0)):
            subject.add(f"cpu_{mode}_seconds_total", seconds)
        for name in ("working_set_bytes", "usage_bytes", "rss"):
            subject.add(f"memory_{name}", each.memory_bytes)
        limits = dig(each.spec, "resources", "limits") or {}
        subject.add("spec_memory_limit_bytes", quantity(limits.get("memory")) or 0)
        subject.add("spec_cpu_period", PERIOD_US)
        if cores := quantity(limits.get("cpu")):
            subject.add("spec_cpu_quota", cores * PERIOD_US)
            subject.add("cpu_cfs_periods_total", each.minutes * MINUTE_S * 1e6 / PERIOD_US)
            for unit in ("periods", "seconds"):  # No node here enforces a processor limit.
                subject.add(f"cpu_cfs_throttled_{unit}_total", 0)


def volumes(snapshot: Snapshot, samples: Samples) -> None:
    for claim, (used, total) in snapshot.volumes.items():
        subject = Subject(
            samples, "kubelet_volume_stats_", namespace=claim.namespace, persistentvolumeclaim=claim.name
        )
        subject.add("used_bytes", used)
        subject.add("capacity_bytes", total)
        subject.add("available_bytes", total - used)


def nodes(snapshot: Snapshot, samples: Samples) -> None:
    for node in snapshot.objects["node"]:
        name, capacity = node["metadata"]["name"], dig(node, "status", "capacity") or {}
        instance = f"{address_of(node)}:{NODE_EXPORTER_PORT}"
        subject = Subject(samples, "node_", job="node-exporter", instance=instance, node=name)
        here = [each for each in snapshot.containers if each.node == name]
        subject.add("uname_info", 1, nodename=name, sysname="Linux")
        subject.add("load1", sum(each.cores for each in here))
        memory = quantity(capacity.get("memory")) or 0
        subject.add("memory_MemTotal_bytes", memory)
        subject.add("memory_MemAvailable_bytes", max(0, memory - sum(each.memory_bytes for each in here)))
        cores = int(quantity(capacity.get("cpu")) or 0)
        for core in range(cores):
            for mode in ("user", "idle"):
                subject.add(
                    "cpu_seconds_total", snapshot.processor_s[name, mode] / cores, cpu=str(core), mode=mode
                )
