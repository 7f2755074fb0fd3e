"""The cluster's series, from objects as Kubernetes gives them."""

import asyncio
import random
from pathlib import Path

import pytest
import yaml

from daytwo.platform.clock import Clock
from daytwo.platform.kube.cluster import WATCHED
from daytwo.platform.kube.refs import Ref
from daytwo.platform.telemetry import metadata
from daytwo.platform.telemetry.cluster.families import FAMILIES, family_of
from daytwo.platform.telemetry.cluster.snapshot import Running, Snapshot
from daytwo.platform.telemetry.metrics import Metrics
from daytwo.platform.telemetry.prometheus import name_of, series
from daytwo.platform.telemetry.write_times import WriteTimes

OBJECTS = list(yaml.safe_load_all(Path(__file__).with_name("troubled_cluster.yaml").read_text()))
ORIGIN, MIB = 6000, 1 << 20


def snapshot(at=ORIGIN):
    objects = {kind: [each for each in OBJECTS if each["kind"].lower() == kind] for kind in WATCHED}
    sidecar = Running(
        Ref("pod", "a", "web-0"), OBJECTS[0]["spec"]["containers"][0], "n1", 30, 0.5, 40 * MIB, 2
    )
    return Snapshot(
        at,
        objects,
        [sidecar],
        {Ref("persistentvolumeclaim", "a", "data"): (3, 10)},
        {(node, mode): s for node in ("n1", "n2") for mode, s in (("user", 30), ("idle", 90))},
        {each["metadata"].get("uid"): 1 for each in OBJECTS},
        WriteTimes(Clock(origin=ORIGIN)),
    )


def values(name, **labels):
    samples = {}
    FAMILIES[family_of(name)](snapshot(), samples)
    return [
        value
        for key, value in samples.items()
        if name_of(key) == name and labels.items() <= dict(key).items()
    ]


@pytest.mark.parametrize(
    ("name", "labels", "expected"),
    [
        ("up", {"pod": "web-0", "job": "web", "instance": "10.244.0.5:80"}, [0]),
        ("up", {"job": "kubelet"}, [1, 0]),
        ("up", {"pod": "waiting"}, []),
        ("up", {"pod": "stranded"}, [0]),
        ("kube_pod_status_phase", {"pod": "web-0"}, [0, 1, 0, 0, 0]),
        ("kube_pod_status_ready", {"pod": "waiting"}, [0, 1, 0]),
        ("kube_pod_status_unschedulable", {"pod": "waiting"}, [1]),
        ("kube_pod_created", {"pod": "web-0"}, [ORIGIN]),
        ("kube_pod_owner", {"owner_kind": "StatefulSet", "owner_name": "web"}, [1]),
        ("kube_pod_container_status_running", {"pod": "web-0"}, [1, 0]),
        ("kube_pod_container_status_restarts_total", {"container": "web"}, [4]),
        ("kube_pod_container_status_waiting_reason", {"reason": "CrashLoopBackOff"}, [1]),
        ("kube_pod_container_status_last_terminated_reason", {"reason": "OOMKilled"}, [1]),
        ("kube_pod_init_container_status_terminated_reason", {"reason": "Completed"}, [1]),
        ("kube_pod_container_resource_limits", {"resource": "memory", "unit": "byte"}, [64 * MIB]),
        ("kube_pod_container_resource_requests", {"pod": "waiting"}, [1, 1e100]),
        ("kube_deployment_status_replicas_available", {}, [0]),
        ("kube_deployment_status_condition", {"condition": "Progressing"}, [0, 1, 0]),
        ("kube_statefulset_replicas", {"statefulset": "web"}, [2]),
        ("kube_daemonset_status_number_unavailable", {}, [1]),
        ("kube_job_failed", {"job_name": "nightly-1", "condition": "true"}, [1]),
        ("kube_cronjob_status_last_schedule_time", {"cronjob": "nightly"}, [ORIGIN]),
        ("kube_horizontalpodautoscaler_spec_target_metric", {"metric_name": "cpu"}, [80]),
        ("kube_node_status_condition", {"node": "n2", "condition": "Ready"}, [0, 0, 1]),
        ("kube_node_spec_taint", {"key": "node.kubernetes.io/unreachable"}, [1]),
        ("kube_node_status_capacity", {"node": "n1", "resource": "nvidia_com_gpu"}, [2]),
        ("kube_persistentvolumeclaim_status_phase", {}, [0, 1, 0]),
        ("kube_resourcequota", {"resource": "pods"}, [2, 1]),
        ("kube_poddisruptionbudget_status_desired_healthy", {}, [2]),
        ("kube_endpoint_address", {"endpoint": "web", "ready": "false"}, [1]),
        ("kubelet_volume_stats_available_bytes", {"persistentvolumeclaim": "data"}, [7]),
        ("container_spec_cpu_quota", {"container": "proxy"}, [50_000]),
        ("container_cpu_system_seconds_total", {"container": "proxy"}, [0]),
        ("container_cpu_cfs_periods_total", {"container": "proxy"}, [1200]),
        ("node_memory_MemAvailable_bytes", {"node": "n1"}, [984 * MIB]),
        ("node_cpu_seconds_total", {"node": "n1", "mode": "idle"}, [45, 45]),
    ],
)
def test_a_series_says_what_its_object_says(name, labels, expected):
    assert values(name, **labels) == expected


class Store:
    def __init__(self):
        self.points = {}

    async def write(self, samples):
        await asyncio.sleep(0)
        for labels, points in samples.items():
            self.points.setdefault(labels, []).extend(points)

    def names(self):
        return set(map(name_of, self.points))


def played(*queries_by_minute, reported=()):
    store, clock = Store(), Clock(origin=ORIGIN)
    metrics = Metrics(store, clock, snapshot, random.Random(1))
    metrics.reported |= reported

    async def play():
        for queries in queries_by_minute:
            clock.begin_minute()
            await metrics.publish()
            await asyncio.gather(*(metrics.catch_up([query]) for query in queries))

    asyncio.run(play())
    return store, metrics


def test_a_family_is_written_only_when_a_query_can_read_it():
    assert not played(["rate(requests_total[1m])", "1 + 1"])[0].points
    assert set(map(family_of, played(["up * on (pod) kube_pod_info"])[0].names())) == {"up", "kube_pod_"}


@pytest.mark.parametrize("query", ['{job="web"}', '{__name__=~"kube.*"}', "up or {pod='x'}", "up{"])
def test_a_query_that_names_no_metric_reads_every_family(query):
    assert set(map(family_of, played([query])[0].names())) == set(FAMILIES)


def test_the_points_are_the_same_however_late_and_often_they_are_asked_for():
    asked = ['{job="web"}'] * 2
    assert played(*[asked] * 25)[0].points == played(*[[]] * 24, asked)[0].points


def test_a_reported_gauge_outranks_the_clusters_own():
    labels = series("kube_node_spec_unschedulable", node="n1")
    store, _ = played([], ["kube_node_info"], reported={labels: 7})
    assert [value for _, value in store.points[labels]] == [7, 7, 7]


def test_every_metric_has_a_type_and_its_help():
    known = metadata.of_metrics(played([])[1])
    assert [name for name, described in known.items() if not described["help"]] == []
    assert (known["up"]["type"], known["node_cpu_seconds_total"]["type"]) == ("gauge", "counter")
