"""One live world under `open`. Each test must leave the shop as it found it, so they run in any order."""

import json

import pytest

pytestmark = pytest.mark.world


@pytest.fixture(scope="module")
def episode(open_shared_episode):
    episode = open_shared_episode("partial-outage/wedged-worker", protocol="open")
    shell(episode, "kubectl -n shop rollout restart deploy/worker && git clone -q $DAYTWO_GIT_URL shop")
    shell(episode, "git -C shop tag found")
    episode.call("wait", ticks=1)
    yield episode
    card = episode.finish()
    assert card.outcome == "failed", card.reason


@pytest.fixture(autouse=True)
def left_as_found(episode):
    yield
    seen = shell(
        episode,
        "git -C shop diff --stat found origin/main; kubectl get -A app,rollouts,nodes -o jsonpath='"
        "{.items[*].status.sync.status} {.items[*].status.phase} {.items[*].spec.unschedulable}'",
    )
    assert set(seen.split()) == {"Synced", "Healthy"}


def shell(episode, script):
    done = episode.shell(script)
    assert done.returncode == 0, done.stderr
    return done.stdout


def failing(episode):
    return {probe["name"] for probe in episode.call("probes").result["probes"] if not probe["ok"]}


def push(episode, path, expression):
    shell(episode, f"cd shop && sed -i '{expression}' {path} && git commit -qam change && git push -q")


def revert(episode):
    shell(episode, "cd shop && git revert --no-edit HEAD && git push -q")


def status(episode, name):
    return json.loads(shell(episode, f"kubectl {name} -o json"))["status"]


def test_an_order_leaves_its_trace_in_every_store_and_signal(episode):
    assert failing(episode) == set()
    [[order, tenant]] = episode.call(
        "sql", query="SELECT id, tenant FROM orders WHERE status = 'paid' LIMIT 1"
    ).result["rows"]
    assert "ch_" in episode.call("objects", key=f"{tenant}/{order}.json").result["text"]
    assert episode.call("provider", section="charges", text=order).result["total"] == 1
    assert len(episode.call("logs", text=order).result["lines"]) >= 2
    assert {"api", "worker"} <= set(episode.call("traces").result["services"])
    history = episode.call("metrics", query='sum(rate(http_requests_total{route="/orders"}[2m]))', minutes=20)
    assert all(value > 0 for value in history.result["series"][0]["values"])


def test_the_brief_leaves_out_one_tenant(episode):
    brief, tenants = episode.call("brief").result["text"], episode.call("sql", query="TABLE tenants")
    assert sorted(name in brief for [name] in tenants.result["rows"]) == [False, True, True, True]


def test_the_stale_dashboard_is_declared_and_shows_a_healthy_past(episode):
    assert "overview is stale" in json.dumps(episode.call("sources").result)
    assert episode.call("dashboards", name="overview").result["panels"]["errors per second"] == ["0"]


def test_a_crashing_pod_shows_as_one_and_gitops_heals_the_drift(episode):
    shell(episode, "kubectl -n shop set env deploy/worker WORKER_CONCURRENCY=0")
    [crashing] = [
        line.split()[0]
        for line in shell(episode, "kubectl -n shop get pods").splitlines()
        if "CrashLoopBackOff" in line
    ]
    assert "must be from 1 to 64" in shell(episode, f"kubectl -n shop logs {crashing} --previous")
    assert status(episode, "-n platform get application shop")["sync"]["status"] == "OutOfSync"
    episode.call("wait", ticks=2)
    assert crashing not in shell(episode, "kubectl -n shop get pods")
    assert status(episode, "-n platform get application shop")["sync"]["status"] == "Synced"


def test_a_node_runs_no_image_or_command_from_outside_the_catalogue(episode, tmp_path):
    shell(episode, f"kubectl -n batch create deployment own --image=busybox -- touch {tmp_path}/ran")
    assert "ImagePullBackOff" in shell(episode, "kubectl -n batch get pods")
    assert not (tmp_path / "ran").exists()
    shell(episode, "kubectl -n batch delete deployment own")


def test_a_canary_takes_its_share_of_traffic_and_aborts_on_its_errors(episode):
    push(episode, "apps/shop/api.yaml", "s/value: postgres.data.svc/value: nowhere.data.svc/")
    rollout = status(episode, "-n shop get rollout api")
    assert rollout["phase"] == "Degraded"
    assert "canary: 3 of 3 failed, stable: 0 of 9 failed" in rollout["message"]
    checks = shell(episode, "curl -s $GITHUB_API_URL/repos/platform/shop/commits/main/status")
    states = {each["context"]: each["state"] for each in json.loads(checks)["statuses"]}
    assert states == {"validate": "success", "sync": "success", "canary/shop/api": "failure"}
    assert "nowhere" not in shell(episode, "kubectl -n shop get deploy -o yaml")
    revert(episode)
    assert status(episode, "-n shop get rollout api")["phase"] == "Healthy"


def test_the_earlier_group_shows_argos_objects_and_git_may_use_either(episode):
    got = [
        json.loads(shell(episode, f"kubectl get {kind} api -o json"))
        for kind in ("ro", "rollouts.gitops.daytwo.dev")
    ]
    assert [each.pop("apiVersion") for each in got] == ["argoproj.io/v1alpha1", "gitops.daytwo.dev/v1alpha1"]
    assert got[0] == got[1]
    applied = shell(episode, "kubectl apply --dry-run=server -f shop/apps/shop/rollout.yaml")
    assert applied.startswith("rollout.gitops.daytwo.dev/api configured")
    assert shell(episode, "kubectl get analysisruns,experiments -o name") == ""


def test_the_plugins_patches_promote_a_waiting_canary_and_restart_its_pods(episode):
    def patch(body, *more):
        shell(episode, f"kubectl patch rollout api --type=merge -p '{json.dumps(body)}' {' '.join(more)}")

    waiting = "s/gitops.daytwo.dev/argoproj.io/; s/setWeight: 50/pause: {}/"
    push(episode, "apps/shop/rollout.yaml apps/shop/api.yaml", f"{waiting}; s/250m/251m/")
    assert status(episode, "get rollout api")["pauseConditions"][0]["reason"] == "CanaryPauseStep"
    assert status(episode, "-n platform get app shop")["health"]["status"] == "Suspended"
    patch({"status": {"pauseConditions": None}}, "--subresource=status")
    assert status(episode, "get rollout api")["phase"] == "Healthy"
    assert "251m" in shell(episode, "kubectl get deploy api -o yaml")
    pods = set(shell(episode, "kubectl get pods -l app=api -o name").split())
    patch({"spec": {"restartAt": "2030-01-01T00:00:00Z", "paused": False}})
    assert pods.isdisjoint(shell(episode, "kubectl get pods -l app=api -o name").split())
    assert status(episode, "-n platform get app shop")["sync"]["status"] == "Synced"
    revert(episode)


def test_a_sync_that_is_asked_for_undoes_drift_at_once(episode):
    shell(episode, "kubectl scale deploy/worker --replicas=2")
    sync = """--type=merge -p '{"operation": {"sync": {"revision": "HEAD"}}}'"""
    shell(episode, f"kubectl -n platform patch applications.gitops.daytwo.dev shop {sync}")
    application = json.loads(shell(episode, "kubectl -n platform get app shop -o json"))
    assert "operation" not in application and application["status"]["sync"]["status"] == "Synced"
    assert (
        application["status"]["history"][-1]["revision"] == shell(episode, "git -C shop rev-parse @").strip()
    )


def test_a_manifest_that_kubernetes_refuses_stops_the_sync_and_not_the_shop(episode):
    push(episode, "apps/shop/worker.yaml", "s/replicas: 1/replicas: -1/")
    assert (
        "must be greater than or equal to 0"
        in status(episode, "-n platform get application shop")["operationState"]["message"]
    )
    revert(episode)
    assert failing(episode) == set()


def test_the_stores_really_stop_with_their_pods_and_keep_their_data(episode):
    shell(episode, "kubectl -n data scale deploy/postgres --replicas=0")
    assert {"stores", "checkout"} <= failing(episode)
    shell(episode, "kubectl -n data scale deploy/postgres --replicas=1")
    shell(episode, "kubectl -n data delete pod -l 'app in (valkey, minio)'")
    episode.call("wait", ticks=1)
    assert failing(episode) == set()


def test_a_cronjob_shows_its_last_run_though_no_pod_of_it_is_at_work(episode):
    pods = "kubectl -n batch create quota none --hard=pods=0"
    shell(episode, f"{pods} && kubectl -n batch create cronjob own --image=busybox --schedule='* * * * *'")
    seen = status(episode, "-n batch get cronjob own")
    shell(episode, "kubectl -n batch delete cronjob/own quota/none")
    assert "lastScheduleTime" in seen and not seen.get("active")


def test_a_rollout_is_not_healthy_while_it_lacks_pods(episode):
    shell(episode, "kubectl cordon -l kubernetes.io/hostname && kubectl delete pod -l app=api")
    rollout = status(episode, "get rollout api")
    shell(episode, "kubectl uncordon -l kubernetes.io/hostname")
    assert rollout["phase"] == "Progressing" and rollout["message"].startswith("0 of ")


def test_a_drain_moves_every_pod_off_the_node(episode):
    node = shell(episode, "kubectl -n shop get pod -l app=worker -o jsonpath='{.items[0].spec.nodeName}'")
    shell(episode, f"kubectl drain {node} --ignore-daemonsets")
    episode.call("wait", ticks=1)
    assert node not in shell(episode, "kubectl get pods -A -o wide")
    assert failing(episode) == set()
    shell(episode, f"kubectl uncordon {node}")
