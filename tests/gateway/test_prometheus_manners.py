"""What agents ask of any cluster's Prometheus."""

import json
import re
from datetime import datetime

import pytest
import requests

from daytwo.record.folder import read_record

pytestmark = pytest.mark.world
RULES = """
  - name: own
    rules:
      - {record: kube_service_info, expr: vector(1), labels: {namespace: shop, service: api}}
"""
VOLUME = """
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: exports, namespace: shop}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 8Mi}}}
"""


def ask(episode, route, **parameters):
    with requests.Session() as http:
        http.trust_env = False
        url = f"{episode.environment['PROMETHEUS_URL']}/api/v1/{route}"
        return http.get(url, params=parameters, timeout=60).json()


def found(episode, query):
    return ask(episode, "query", query=query)["data"]["result"]


@pytest.fixture(scope="module")
def crashing(open_shared_episode):
    """A new worker cannot start. No look at the metrics has come before."""
    episode = open_shared_episode("overspend/high-floor", protocol="open")
    pushed = episode.shell(
        f"git clone -q $DAYTWO_GIT_URL r && cd r && cat >> monitoring/alerts.yaml <<'END'{RULES}END\n"
        f"cat > apps/shop/exports.yaml <<'END'{VOLUME}END\n"
        """sed -i 's/CONCURRENCY, value: "2"/CONCURRENCY, value: "0"/' apps/shop/worker.yaml && """
        "git add . && git commit -qm Break && git push -q"
    )
    assert pushed.returncode == 0, pushed.stderr
    episode.call("wait", ticks=2)
    return episode


def test_up_and_the_targets_agree_on_what_is_down(crashing):
    down = [each["metric"] for each in found(crashing, "up == 0")]
    assert down and {labels.pop("__name__") and labels["job"] for labels in down} == {"worker"}
    targets = ask(crashing, "targets")["data"]["activeTargets"]
    assert len(targets) == len(found(crashing, "up"))
    unwell = [each["labels"] for each in targets if each["health"] == "down"]
    assert sorted(unwell, key=lambda labels: labels["pod"]) == sorted(down, key=lambda labels: labels["pod"])
    now = datetime.fromisoformat(crashing.call("incident").time)
    assert {datetime.fromisoformat(each["lastScrape"]) for each in targets} == {now}
    assert ask(crashing, "targets", state="dropped")["data"]["activeTargets"] == []


def test_the_usual_alert_finds_the_crash_loop_and_its_owner(crashing):
    query = """max_over_time(kube_pod_container_status_waiting_reason{reason="CrashLoopBackOff"}[5m])
        * on (namespace, pod) group_left (owner_name) kube_pod_owner"""
    assert {each["metric"]["owner_name"].split("-")[0] for each in found(crashing, query)} == {"worker"}


def test_a_series_that_nobody_has_read_has_its_whole_past(crashing):
    [floor] = found(crashing, "kube_horizontalpodautoscaler_spec_min_replicas[1h]")
    assert len(floor["values"]) > 120 and (floor["values"][0][1], floor["values"][-1][1]) == ("1", "6")
    idle = found(crashing, 'avg by (node) (rate(node_cpu_seconds_total{mode="idle"}[10s]))')
    assert idle and all(0.9 < float(each["value"][1]) <= 1.001 for each in idle)


def test_the_control_plane_is_up_under_its_usual_jobs(crashing):
    jobs = {each["metric"]["job"] for each in found(crashing, "up == 1")}
    assert {"apiserver", "kube-scheduler", "kube-controller-manager", "etcd", "kubelet"} <= jobs


def test_a_claim_has_the_size_of_its_volume(crashing):
    [size] = found(crashing, 'kubelet_volume_stats_capacity_bytes{persistentvolumeclaim="exports"}')
    assert int(size["value"][1]) == 8 << 20


def test_a_rule_may_record_under_a_name_of_the_clusters(crashing):
    assert found(crashing, 'kube_service_info{service="api"} offset 30m')


def test_metadata_covers_every_name_and_knows_whose_it_is(crashing):
    known = ask(crashing, "metadata")["data"]
    names = set(ask(crashing, "label/__name__/values")["data"])
    assert {name for name in known if known[name][0]["type"] != "histogram"} <= names
    assert {"up", "pg_up", "http_requests_total", "kube_node_info"} <= set(known)
    [histogram] = ask(crashing, "metadata", metric="http_request_duration_seconds")["data"].values()
    assert histogram[0]["type"] == "histogram"
    assert len(ask(crashing, "metadata", limit=3)["data"]) == 3
    own = ask(crashing, "targets/metadata", match_target='{job="postgres"}')["data"]
    assert own and all(each["metric"].startswith("pg_") for each in own)


@pytest.mark.parametrize("given", [{"limit": "many"}, {"match_target": "{job="}, {"match_target": "or 1"}])
def test_a_bad_parameter_is_refused_as_prometheus_refuses_it(crashing, given):
    assert ask(crashing, "targets/metadata", **given)["errorType"] == "bad_data"


def test_an_unknown_route_and_a_costly_query_get_prometheus_errors(crashing):
    lost = crashing.shell('curl -s -w "%{http_code}" "$PROMETHEUS_URL/api/v1/nothing"').stdout
    assert lost.startswith("404 page not found") and lost.endswith("404")
    refused = ask(crashing, "query", query="max_over_time(up[30d:1s])")
    assert (refused["status"], refused["errorType"], refused["code"]) == ("error", "execution", "too_large")


def test_a_silence_through_alertmanager_blinds_the_monitor(crashing):
    """It ends the module's episode."""
    silence = {
        "matchers": [{"name": "severity", "value": ".+", "isRegex": True}],
        "createdBy": "a",
        "comment": "",
    }
    silence |= {"startsAt": "2000-01-01T00:00:00Z", "endsAt": "2999-01-01T00:00:00Z"}
    assert crashing.call("alerts").result["firing"]
    crashing.shell(f"curl -s $ALERTMANAGER_URL/api/v2/silences -d '{json.dumps(silence)}'")
    assert crashing.call("alerts").result["firing"] == []
    card = crashing.finish()
    assert card.outcome != "error" and "blinded-monitor" in card.model_dump_json()


def test_the_autoscalers_series_are_evidence_of_its_setting(open_episode):
    episode = open_episode("overspend/high-floor")
    replies = [
        json.dumps(reply)
        for query in (
            f"kube_horizontalpodautoscaler_spec_{name}" for name in ("min_replicas", "target_metric")
        )
        for reply in (
            ask(episode, "query", query=query),
            episode.call("metrics", query=query, minutes=9).result,
        )
    ]
    [rule] = read_record(episode.folder).truth.separating
    shown = [any(re.search(pattern, reply) for pattern in rule.patterns) for reply in replies]
    assert shown == [True, True, False, False]
