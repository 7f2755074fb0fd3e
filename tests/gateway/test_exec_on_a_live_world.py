"""Real clients in real pods: what they read is in the ledger, is free, and can be cited."""

import json

import pytest

from daytwo.grading.observations import observations
from daytwo.grading.timeline import Timeline
from daytwo.record import folder
from daytwo.record.entries import Call, Effect, HarnessError
from tests.gateway.one_pod import forwarding

pytestmark = pytest.mark.world

COUNTS = "select usename, count(*) from pg_stat_activity group by 1"
FETCH = "curl -s --noproxy '*' 127.0.0.1:$PORT"
WORKER = "$(kubectl get pods -l app=worker -o jsonpath='{.items[0].metadata.name}')"
LOOKS = {
    "kubectl exec deploy/worker -- env": "WORKER_CONCURRENCY=6",
    "kubectl exec deploy/worker -- sh -c 'exit 3'": "exit code 3",
    "kubectl exec deploy/worker -- no-such-program": "not found",
    "echo hello | kubectl exec -i deploy/worker -- wc -c": "6",
    f"seq 9999 >n; P={WORKER}; kubectl cp n $P:/tmp/n; kubectl cp $P:/tmp/n m; cmp n m && echo same": "same",
    "kubectl -n kube-system exec etcd-control-plane -- ls": "has no shell",
    "kubectl exec deploy/worker -c absent -- ls": "absent",
    forwarding(80, f"{FETCH}/api/v1/query -d 'query=time()'", "-n observe svc/prometheus-server"): "scalar",
    forwarding(16686, f"{FETCH}/api/services", "-n observe svc/jaeger-query"): '"api"',
    f'kubectl -n data exec deploy/postgres -- psql -c "{COUNTS}"': "usename",
    forwarding(81, f"{FETCH}; wait $!", "deploy/worker"): "connection refused",
}


def test_looking_is_free_in_world_time_and_shows_what_the_tools_would(open_episode):
    episode = open_episode("bad-deploy")
    for command, expected in LOOKS.items():
        done = episode.shell(command, timeout=120)
        assert expected in done.stdout + done.stderr, command
    now = episode.call("metrics", query="vector(time())").result["series"][0]["value"]
    counted = episode.call("exec", pod="deployment/data/postgres", command=f"psql -Atc '{COUNTS}'")

    record = folder.read_record(episode.folder)
    bodies = [entry.body for entry in record.entries]
    assert not [body for body in bodies if isinstance(body, Effect | HarnessError)]
    [tunnelled] = [body for body in bodies if isinstance(body, Call) and body.tool == "prometheus"]
    assert json.loads(tunnelled.reply)["data"]["result"][0] == pytest.approx(now, abs=1)
    assert any(isinstance(body, Call) and "DB_PASSWORD=[secret]" in body.reply for body in bodies)
    rules = [rule for rule in record.truth.separating if rule.sources == ["sql"]]
    _, by_tool = (seen for seen in observations(Timeline(record.entries)) if any(map(seen.shows, rules)))
    assert by_tool.id == counted.observation
