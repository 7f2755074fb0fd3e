"""Manifests that reach into a node, or ask for more than a world can run, are refused. No world boots."""

import pytest
import yaml

from daytwo.gateway.plans import objects
from daytwo.platform.kube import pod_limits
from daytwo.platform.kube.refs import Ref
from daytwo.platform.kube.system import MIRROR
from tests.gateway.small_world import edit

PRIVILEGED = [{"name": "a", "securityContext": {"privileged": True}}]
REACHING = [
    ("privileged", {"containers": PRIVILEGED}),
    ("privileged", {"initContainers": PRIVILEGED}),
    ("hostPort", {"initContainers": [{"name": "a", "ports": [{"hostPort": 80}]}]}),
    ("hostPath", {"volumes": [{"name": "a", "hostPath": {"path": "/data"}}]}),
    *((field, {field: True}) for field in ("hostNetwork", "hostPID", "hostIPC")),
]


def made(kind, name="new", **spec):
    return {"kind": kind, "metadata": {"name": name}, "spec": spec}


def workload(kind, pod, name="new", **more):
    spec = {"template": {"spec": pod}, **more}
    return made(kind, name, jobTemplate={"spec": spec}) if kind == "CronJob" else made(kind, name, **spec)


def committing(small, *manifests):
    return small.propose(edit("apps/new.yaml", yaml.safe_dump_all(manifests)), "*", bound=200)


def test_no_kind_of_workload_may_reach_into_its_node(small):
    for kind in ("Deployment", "StatefulSet", "DaemonSet", "Job", "CronJob"):
        for field, pod in REACHING:
            refusal = committing(small, workload(kind, pod))
            assert refusal["code"] == "not_offered" and f"`{field}`" in refusal["detail"]
        assert committing(small, workload(kind, {"hostPID": False, "volumes": 5, "containers": [1]}))[
            "changes"
        ]
    assert "write a PersistentVolumeClaim" in committing(small, made("PersistentVolume"))["detail"]


def test_each_limit_is_stated_when_it_is_passed(small):
    def many(count):
        return [{"metadata": {"name": f"n{number}"}} for number in range(count)]

    cases = {
        "21 pods": [made("StatefulSet", replicas=21)],
        "9 containers": [workload("DaemonSet", {"containers": many(5), "initContainers": many(4)})],
        "containers in all": [workload("StatefulSet", {"containers": many(8)}, replicas=16)],
        "17 volumes": [workload("CronJob", {"volumes": many(17)})],
        "32 claims": [made("StatefulSet", replicas=16, volumeClaimTemplates=many(2))],
        "31 claims": [made("PersistentVolumeClaim", f"n{number}") for number in range(31)],
        "51 NetworkPolicies": [made("NetworkPolicy", f"n{number}") for number in range(51)],
        "51 rules": [made("NetworkPolicy", egress=[{"to": many(25), "ports": many(25)}])],
        "101 Services": [made("Service", f"n{number}") for number in range(101)],
        "11 ports": [made("Service", ports=many(11))],
    }
    for words, manifests in cases.items():
        assert words in committing(small, *manifests)["detail"]


def test_a_daemonset_counts_a_pod_for_each_node_and_a_mirror_pod_counts_for_nothing():
    mirror = {"kind": "Pod", "metadata": {"name": "etcd", "annotations": {MIRROR: "1"}}}
    assert pod_limits.pods_by_workload([made("DaemonSet"), mirror], nodes=4).total() == 4


@pytest.mark.parametrize(("effect", "verb"), [("NoExecute", "drain"), ("NoSchedule", "update")])
def test_a_taint_that_evicts_is_a_drain(effect, verb):
    tainted = made("Node", taints=[{"key": "a", "effect": effect}])
    assert [each.verb for each in objects.between(Ref("configmap", "a", "b"), made("Node"), tainted)] == [
        verb
    ]
