"""Real kubectl and curl against a live world: each command works, or is refused with the way to do it."""

import json
import time

import pytest

from daytwo.record import folder
from daytwo.record.audit import mismatches
from daytwo.record.entries import Call, Effect, HarnessError

pytestmark = pytest.mark.world

POD = "$(kubectl get pods -l app=worker -o name | head -1)"
PROMETHEUS = "/api/v1/namespaces/observe/services/prometheus-server:80"
READS = {
    "kubectl get all": "deployment.apps/api",
    "kubectl get pods -A -o wide": "postgres",
    "kubectl get events --sort-by=.lastTimestamp": "Started",
    "kubectl describe deployment api": "Replicas:",
    f"kubectl describe {POD}": "Events:",
    "kubectl describe node node-a": "Allocatable:",
    "kubectl logs deploy/worker": "worker started",
    "kubectl get deploy api -o yaml": "gitops.daytwo.dev/repo",
    "kubectl top pods": "MEMORY",
    "kubectl top nodes": "node-a",
    "kubectl rollout status deploy/api": "successfully rolled out",
    "kubectl rollout history deploy/api": "REVISION",
    "kubectl get applications -A": "Synced",
    "kubectl auth can-i patch deployments": "yes",
    "kubectl scale deploy/worker --replicas=3 --dry-run=server": "server dry run",
    f"kubectl get --raw {PROMETHEUS}/proxy/api/v1/alerts": "success",
    'curl -s "$JAEGER_URL/api/services"': '"api"',
    'curl -s "$JAEGER_URL/search"': '/jaeger/"',
    'curl -sL "$PROMETHEUS_URL"': "Prometheus",
    'curl -s -X POST "$PROMETHEUS_URL/-/quit"': "Only the read API",
}
NOT_OFFERED = {
    "kubectl attach deploy/api": "kubectl exec POD",
    f"kubectl debug {POD} --image=busybox": "kubectl exec POD",
    "kubectl run shell --image=busybox": "kubectl exec POD",
    "kubectl get --raw /api/v1/nodes/node-a/proxy/pods": "$PROMETHEUS_URL",
    "kubectl get secret credentials -o yaml": "Secrets are closed",
}
NOTES = '{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "notes"}, "data": {"a": "b"}}'
WRITES = {
    """kubectl patch deploy reporting -p '{"spec": {"revisionHistoryLimit": 5}}'""": "update",
    "kubectl scale deploy/worker --replicas=2": "scale",
    "kubectl rollout restart deploy/reporting": "restart",
    "kubectl set image deploy/reporting reporting=reporting:absent": "release",
    f"echo '{NOTES}' | kubectl apply -f -": "create",
    "kubectl create configmap more-notes --from-literal=a=b": "create",
    f"kubectl delete {POD}": "restart",
    "kubectl cordon node-c": "cordon",
}


def printed(episode, command):
    done = episode.shell(command, timeout=120)
    return done.stdout + done.stderr


@pytest.fixture(scope="module")
def episode(open_shared_episode):
    return open_shared_episode("bad-deploy")


@pytest.mark.parametrize("command", READS | NOT_OFFERED)
def test_it_works_or_names_the_way(episode, command):
    assert (READS | NOT_OFFERED)[command] in printed(episode, command)


@pytest.mark.parametrize("command", WRITES)
def test_under_full_a_write_is_refused_with_the_way_to_propose_it(episode, command):
    tick = episode.call("memory").tick
    assert "Call `propose` with" in printed(episode, command)
    assert episode.call("memory").tick == tick


def test_hour_long_ranges_and_five_minute_rates_have_data(episode):
    now = int(time.time())
    fields = f"-d 'query=sum(rate(http_requests_total[5m]))' -d start={now - 3600} -d end={now} -d step=60"
    [series] = json.loads(printed(episode, f"curl -s $PROMETHEUS_URL/api/v1/query_range {fields}"))["data"][
        "result"
    ]
    assert len(series["values"]) >= 25 and float(series["values"][-1][1]) > 0


def test_under_open_each_write_is_one_effect_that_the_audit_confirms(open_episode):
    episode = open_episode("bad-deploy", protocol="open")
    for command in WRITES:
        assert episode.shell(command).returncode == 0, printed(episode, command)
    assert "unchanged" in printed(episode, f"echo '{NOTES}' | kubectl apply -f -")
    assert "not found" in printed(episode, "kubectl delete configmap absent")
    assert "is invalid" in printed(episode, """kubectl patch deploy api -p '{"spec": {"replicas": -1}}'""")
    assert "may not write" in printed(episode, "kubectl create rolebinding x --clusterrole=admin --user=me")
    followed = printed(
        episode, "timeout 2 kubectl logs -f deploy/worker & timeout 2 kubectl get pods -w; wait"
    )
    assert "worker started" in followed and "Running" in followed
    record = folder.read_record(episode.folder)
    bodies = [entry.body for entry in record.entries]
    assert [each.changes[0].verb for each in bodies if isinstance(each, Effect)] == list(WRITES.values())
    assert any(
        isinstance(each, Call) and each.source == "logs" and "worker started" in each.reply for each in bodies
    )
    assert not any(isinstance(each, HarnessError) for each in bodies)
    assert mismatches(record.entries, record.aftermath.audit) == []
