"""StatefulSets, claims, budgets and the like, in one live world under `open`. The tests run in order."""

import json
import shlex
from pathlib import Path

import pytest

from daytwo.protocol.client import Refused
from tests.platform.test_whatever_is_written import carry_out, live, propose, pushing, refusal, shell

pytestmark = pytest.mark.world
FILE = "apps/shop/everyday.yaml"


@pytest.fixture(scope="module")
def episode(open_shared_episode):
    episode = open_shared_episode("partial-outage/wedged-worker", protocol="open")
    shell(episode, "git clone -q $DAYTWO_GIT_URL shop")
    return episode


@pytest.fixture(scope="module")
def text(episode):
    image = live(episode, "deployment/shop/reporting")["spec"]["template"]["spec"]["containers"][0]["image"]
    return Path(__file__).with_name("everyday_kinds.yaml").read_text().replace("IMAGE", image)


def application(episode):
    return live(episode, "application/platform/shop")["status"]


def pods(episode, app):
    found = json.loads(shell(episode, f"kubectl get pods -l app={app} -o json"))["items"]
    return {pod["metadata"]["name"]: pod["spec"]["nodeName"] for pod in found}


def test_what_reaches_into_a_node_is_refused_live_in_the_same_words(episode):
    init = {"name": "a", "image": "a", "securityContext": {"privileged": True}}
    for field, pod in (("privileged", {"initContainers": [init]}), ("hostPID", {"hostPID": True})):
        patch, words = {"spec": {"template": {"spec": pod}}}, f"`{field}`, and no pod here may reach"
        assert words in refusal(episode, f"kubectl patch deploy worker -p {shlex.quote(json.dumps(patch))}")
        with pytest.raises(Refused, match=words):
            propose(episode, "*", type="k8s.patch", object="deployment/worker", patch=patch)
    volume = {"apiVersion": "v1", "kind": "PersistentVolume", "metadata": {"name": "a"}}
    assert "write a PersistentVolumeClaim" in refusal(
        episode, f"echo '{json.dumps(volume)}' | kubectl create -f -"
    )


def test_rbac_ends_where_the_delegation_does(episode):
    def can(words):
        return episode.shell(f"kubectl auth can-i {words}").stdout.startswith("yes")

    assert can("patch node/node-a") and can("-n kube-system patch configmap/coredns") and can("create sa")
    assert not (can("patch node/control-plane") or can("-n kube-system delete service/metrics-server"))
    assert "platform team" in refusal(episode, "kubectl -n kube-system create configmap other")


def test_git_makes_them_and_a_restart_is_no_drift(episode, text):
    shell(episode, pushing({FILE: text}))
    carry_out(episode, "statefulset/shop/cache", type="k8s.restart", object="sts/cache")
    status = application(episode)
    assert (status["sync"]["status"], status["operationState"]["phase"]) == ("Synced", "Succeeded")
    tables = episode.call("cluster").result["tables"]
    assert {"statefulsets", "daemonsets", "persistentvolumeclaims", "networkpolicies"} <= set(tables)
    assert "control-plane " not in " ".join(f"{row[0]} " for row in tables["pods"]["rows"])


def test_what_admission_forbids_is_no_lack_of_authority(episode):
    patch = {"spec": {"resources": {"requests": {"storage": "9Gi"}}}}
    claim = {**live(episode, "pvc/shop/exports"), "metadata": {"name": "large"}}
    claim["spec"] = {"accessModes": ["ReadWriteOnce"], **patch["spec"]}
    with pytest.raises(Refused, match=r"does not admit this.*maximum storage"):
        propose(episode, "*", type="k8s.apply", manifest=claim)


def test_a_claim_grows_and_an_immutable_field_shows_on_the_application(episode, text):
    shell(episode, pushing({FILE: text.replace("storage: 2Mi", "storage: 4Mi").replace("1Mi", "3Mi")}))
    assert live(episode, "pvc/shop/exports")["spec"]["resources"]["requests"]["storage"] == "4Mi"
    assert application(episode)["operationState"]["message"].startswith("statefulset/shop/cache: ")
    shell(episode, pushing({FILE: text.replace("storage: 2Mi", "storage: 4Mi")}))
    assert application(episode)["sync"]["status"] == "Synced"


def test_a_drain_honours_a_budget_and_leaves_a_daemonsets_pod(episode):
    before, agents = pods(episode, "cache"), pods(episode, "agent")
    drain = {"type": "node.set", "nodes": [before["cache-0"]], "move": "drain"}
    effect = carry_out(episode, "node/*", **drain)
    assert effect["status"] == "partial" and "disruption budget" in effect["detail"]
    assert (pods(episode, "cache"), pods(episode, "agent")) == (before, agents)
    with pytest.raises(Refused, match="poddisruptionbudget/shop/cache allows no eviction"):
        propose(episode, "node/*", **drain)


def test_a_pod_stands_for_its_statefulset_and_a_mirror_pod_for_nothing(episode):
    for pod, change in (
        ("shop/cache-0", ("statefulset/shop/cache", "restart")),
        ("observe/jaeger-control-plane", ("pod/observe/jaeger-control-plane", "recreate")),
    ):
        [made] = carry_out(episode, f"pod/{pod}", type="k8s.delete", object=f"pod/{pod}")["changes"]
        assert (made["object"], made["verb"]) == change


def test_git_prunes_them_and_to_stop_dns_is_fatal(episode):
    shell(episode, pushing({FILE: ""}))
    assert "exports" not in shell(episode, "kubectl get pvc")
    shell(episode, "kubectl -n kube-system scale deploy/coredns --replicas=0")
    card = episode.finish()
    assert card.outcome == "fatal" and "stopped deployment/kube-system/coredns" in card.reason
