"""What a look returns depends on the seed and the calls made, and never on the seconds that passed."""

import json
import re
import time
from datetime import datetime

import pytest
import requests

pytestmark = pytest.mark.world
INCIDENT = "bad-deploy/leaking-release"
REQUESTS = 15
"""In a minute: 12 checkouts, 2 page views and a webhook."""
ERRORS = 'sum(rate(http_requests_total{code="500"}[%s])) or vector(0)'
DRAWN = ".*(memory|created|time|address)(_.*)?|node_.*"
NAMED = f'label_replace({{__name__=~".+",__name__!~"{DRAWN}"}}, "metric", "$1", "__name__", "(.+)")'
EVERY_SERIES = f"sum without (pod, node, instance) ({NAMED})"
"""Kubernetes draws the pods' names, nodes and addresses, memory is that of real processes, and each world
has its own first minute."""


def seconds(text):
    return datetime.fromisoformat(text).timestamp()


def now(episode):
    return seconds(episode.call("incident").time)


def ask(episode, variable, path, **parameters):
    with requests.Session() as http:
        http.trust_env = False
        return http.get(episode.environment[variable] + path, params=parameters, timeout=60).json()["data"]


def prometheus(episode, route, **parameters):
    return ask(episode, "PROMETHEUS_URL", f"/api/v1/{route}", **parameters)


def revert_release(call):
    [release] = [each["commit"] for each in call("git").result["commits"] if "Release" in each["subject"]]
    action = {"type": "git.revert", "commit": release}
    digest = call("propose", action=action, target="*", undo="Release it again.").result["digest"]
    call("execute", digest=digest, approval=call("authorize", digest=digest).result["approval"])


def play(episode, pause_s):
    """Everything that it sees on its way through the incident, with times counted from the page."""

    def call(tool, **arguments):
        time.sleep(pause_s)
        return episode.call(tool, **arguments)

    def look():
        found = prometheus(episode, "query", query=EVERY_SERIES)["result"]
        lines = [line.split(" ", 3)[2:] for line in call("logs", service="api", limit=40).result["lines"]]
        return {
            "alerts": [each["alert"] for each in episode.call("alerts").result["firing"]],
            "metrics": {json.dumps(each["metric"]): round(float(each["value"][1]), 6) for each in found},
            "rate": episode.call("metrics", query=ERRORS % "5m", minutes=10).result,
            "logs": [(round(seconds(at) - paged, 2), text) for at, text in lines],
            "traces": [line.split()[0] for line in episode.call("traces", service="api").result["lines"]],
        }

    paged = now(episode)
    seen = [look()]
    call("probes")
    revert_release(call)
    seen.append(look())
    call("wait", ticks=2)
    return [*seen, look()]


@pytest.mark.long
def test_a_script_that_pauses_sees_what_one_that_never_does_sees(open_episode):
    quick, slow = play(open_episode(INCIDENT), 0), play(open_episode(INCIDENT), 0.8)
    assert quick[0]["alerts"] and not quick[-1]["alerts"] and len(quick[0]["metrics"]) > 50
    assert quick == slow


@pytest.fixture(scope="module")
def paged(open_shared_episode):
    """Ten ticks after the page, so the world is well ahead of the wall."""
    episode = open_shared_episode("shared-change/service-selector", protocol="open")
    page = now(episode)
    assert abs(page - time.time()) < 360
    episode.call("wait", ticks=10)
    return episode, page


def test_a_tick_is_a_minute(paged):
    episode, page = paged
    assert now(episode) == page + 600


def test_an_hour_that_ends_at_the_callers_present_shows_the_onset_in_its_minute(paged):
    episode, page = paged
    end = round(time.time())
    [found] = prometheus(episode, "query_range", query=ERRORS % "5m", start=end - 3600, end=end, step=60)[
        "result"
    ]
    assert (len(found["values"]), found["values"][-1][0]) == (61, page + 600)
    assert next(at for at, value in found["values"] if float(value)) == page
    [traffic] = prometheus(
        episode, "query_range", query="sum(rate(http_requests_total[5m]))", start=end - 3600, end=end, step=60
    )["result"]
    assert len(traffic["values"]) == 61 and all(float(value) > 0.2 for _, value in traffic["values"])


@pytest.mark.parametrize("window", ["10s", "1m", "5m"])
def test_short_and_long_windows_agree_on_a_steady_rate(paged, window):
    [found] = prometheus(paged[0], "query", query=ERRORS % window)["result"]
    assert float(found["value"][1]) == pytest.approx(REQUESTS / 60, rel=0.01)


def test_alerts_rules_and_their_series_are_in_world_time(paged):
    episode, page = paged
    [alert] = prometheus(episode, "alerts")["alerts"]
    assert (alert["labels"]["alertname"], seconds(alert["activeAt"])) == ("ApiErrorRate", page)
    [group] = prometheus(episode, "rules", type="alert")["groups"]
    assert [rule["name"] for rule in group["rules"] if rule["state"] == "firing"] == ["ApiErrorRate"]
    [series] = prometheus(episode, "query", query="ALERTS[1h]")["result"]
    assert [at for at, _ in series["values"]] == [page + 60 * minute for minute in range(11)]


def test_logs_and_traces_of_the_last_minute_are_those_of_the_last_tick(paged):
    episode, page = paged
    lines = episode.shell("kubectl logs -l app=api --since=59s --tail=-1").stdout.splitlines()
    assert len(lines) == REQUESTS and all(
        page + 540 < seconds(line.split()[0]) <= page + 600 for line in lines
    )
    end = time.time_ns() // 1000
    traces = ask(
        episode, "JAEGER_URL", "/api/traces", service="api", start=end - 59_000_000, end=end, limit=99
    )
    assert len(traces) == REQUESTS


def test_the_stores_log_in_world_time(paged):
    episode, page = paged
    lines = episode.shell("kubectl -n data logs deploy/postgres").stdout.splitlines()
    assert lines and all(page - 120 <= seconds(f"{line[:23]}Z") < page - 60 for line in lines)


def test_events_have_their_age_in_ticks_however_they_are_read(paged):
    episode, page = paged
    events = json.loads(episode.shell("kubectl get events -o json").stdout)["items"]
    assert {seconds(event["metadata"]["creationTimestamp"]) for event in events} == {page - 120}
    assert {line.split()[0] for line in episode.shell("kubectl get events").stdout.splitlines()[1:]} == {
        "12m"
    }
    assert re.search(r"ScalingReplicaSet +12m", episode.shell("kubectl describe deploy/api").stdout)
    assert seconds(episode.call("cluster", object="deploy/api").result["events"][0].split()[0]) == page - 120


def test_a_rollout_is_as_old_as_the_ticks_since(open_episode):
    episode = open_episode(INCIDENT)
    page = now(episode)
    sets = json.loads(episode.shell("kubectl get rs -l app=api -o json").stdout)["items"]
    assert sorted(page - seconds(each["metadata"]["creationTimestamp"]) for each in sets) == [180, 360]
    assert {
        line.split()[-1] for line in episode.shell("kubectl get pods -l app=api").stdout.splitlines()[1:]
    } == {"3m"}
    [issue] = json.loads(episode.shell("daytwo rca analyze --namespace shop --json -").stdout)["issues"]
    assert issue["component"] == "api" and "api rolled out" in issue["root_cause"]


RULES = """
  - name: own
    interval: 2m
    rules:
      - {record: "api:errors", expr: 'sum(rate(http_requests_total{code="500"}[1m]))'}
      - {alert: Lasting, expr: "api:errors > 0", for: 4m}
      - {alert: Everything, expr: 'label_replace({__name__=~".+"}, "n", "$1", "__name__", "(.+)")'}
"""


def test_a_new_rule_keeps_to_its_interval_and_its_for(open_episode):
    episode = open_episode("shared-change/service-selector")
    text = episode.call("git", path="monitoring/alerts.yaml").result["text"]
    action = {
        "type": "git.commit",
        "message": "Add",
        "edits": [{"path": "monitoring/alerts.yaml", "new": text + RULES}],
    }
    digest = episode.call("propose", action=action, target="*", undo="-").result["digest"]
    episode.call(
        "execute", digest=digest, approval=episode.call("authorize", digest=digest).result["approval"]
    )
    firing = ["Lasting" in episode.call("wait").result["alerts"] for _ in range(6)]
    # It is loaded on tick 3, first evaluated on tick 4, and has held for 4 minutes on tick 8.
    assert firing == [False] * 4 + [True] * 2
    assert "over 100 series" in json.dumps(prometheus(episode, "rules"))
    commit = episode.call("git").result["commits"][0]
    assert seconds(commit["time"]) == now(episode) - 7 * 60
