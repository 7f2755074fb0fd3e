"""Nothing that a candidate writes fails the harness or stalls a tick. The tests share a world, in order."""

import json
import shlex
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import yaml

from daytwo.protocol.client import Refused

pytestmark = pytest.mark.world
ODD_OBJECTS = Path(__file__).with_name("odd_objects.yaml")


@pytest.fixture(scope="module")
def episode(open_shared_episode):
    episode = open_shared_episode("bad-deploy/leaking-release", protocol="open")
    shell(episode, "git clone -q $DAYTWO_GIT_URL shop")
    return episode


def shell(episode, script):
    done = episode.shell(script)
    assert done.returncode == 0, done.stderr
    return done.stdout


def refusal(episode, script):
    done = episode.shell(script)
    assert done.returncode != 0, done.stdout
    return done.stderr


def pushing(files):
    writes = "".join(f"printf %s {shlex.quote(text)} > {path} && " for path, text in files.items())
    push = "git add -A && git commit -qm odd && git push -q"
    return f"cd shop && git reset -q --hard origin/main && {writes} {push}"


def in_git(episode, path):
    return shell(episode, f"git -C shop show origin/main:{path}")


def live(episode, name):
    return episode.call("cluster", object=name).result["manifest"]


def checkouts_succeed(episode):
    return next(each["ok"] for each in episode.call("probes").result["probes"] if each["name"] == "checkout")


def propose(episode, target, **action):
    return episode.call("propose", action=action, target=target, undo="None.").result["digest"]


def carry_out(episode, target, **action):
    digest = propose(episode, target, **action)
    approval = episode.call("authorize", digest=digest).result["approval"]
    return episode.call("execute", digest=digest, approval=approval).result


def deployment(name, replicas):
    template = {"metadata": {"labels": {"app": name}}, "spec": {"containers": [{"name": "a", "image": "a"}]}}
    spec = {"replicas": replicas, "selector": {"matchLabels": {"app": name}}, "template": template}
    return {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": name}, "spec": spec}


def test_looks_that_come_at_once_queue_even_when_postgres_is_full(episode):
    looks = [("sql", {"query": "SELECT pg_sleep(0.02)"})] * 50
    looks += [(tool, {}) for tool in ("queue", "objects", "metrics", "traces", "cluster")] * 10
    with ThreadPoolExecutor(len(looks)) as pool:
        replies = list(pool.map(lambda look: episode.call(look[0], **look[1]), looks))
    assert len({reply.observation for reply in replies}) == len(looks)


def test_the_probes_show_what_a_revert_left_once_its_canary_has_passed(episode):
    assert not checkouts_succeed(episode)
    release = shell(episode, "git -C shop log -1 --format=%H -G'image:' apps/shop/api.yaml").strip()
    shell(episode, f"cd shop && git revert --no-edit {release} && git push -q")
    assert live(episode, "rollout/shop/api")["status"]["phase"] == "Healthy"
    assert checkouts_succeed(episode)


def test_a_canary_ends_whatever_its_steps_and_the_probes_show_what_it_left(episode):
    api, rollout = (in_git(episode, f"apps/shop/{name}.yaml") for name in ("api", "rollout"))
    shell(episode, pushing({"apps/shop/api.yaml": api.replace("postgres.data", "nowhere.data")}))
    assert checkouts_succeed(episode)
    carry_out(episode, "rollout/shop/api", type="rollout.steer", object="rollout/shop/api", move="retry")
    assert "analysis failed" in live(episode, "rollout/shop/api")["status"]["message"]
    odd_steps = rollout.replace("setWeight: 25", "setWeight: 0").replace("total: http", "total: NaN * http")
    shell(
        episode,
        pushing({"apps/shop/rollout.yaml": odd_steps, "apps/shop/api.yaml": api.replace("250m", "251m")}),
    )
    assert "cannot be run" in live(episode, "rollout/shop/api")["status"]["message"]
    shell(episode, pushing({"apps/shop/api.yaml": api}))


@pytest.mark.parametrize(
    "script",
    [
        "kubectl scale deploy/worker --replicas=500",
        """kubectl patch deploy/worker -p '{"spec": {"replicas": 500}}'""",
        """kubectl patch $(kubectl get rs -l app=worker -o name) -p '{"spec": {"replicas": 500}}'""",
        "kubectl autoscale deploy/worker --min=400 --max=500 --cpu=50%",
        "kubectl create job many --image=a --dry-run=client -o yaml"
        " | sed 's/^spec:/spec:\\n  parallelism: 500/' | kubectl create --validate=false -f -",
        pushing({"apps/many.yaml": json.dumps(deployment("many", 500))}),
    ],
    ids=["scale", "patch", "replica set", "autoscaler", "job", "git"],
)
def test_too_many_pods_for_one_workload_are_refused(episode, script):
    assert "500 pods, and a workload may have 20" in refusal(episode, script)


def test_too_many_pods_are_refused_in_small_workloads_and_in_a_proposal_too(episode):
    many = yaml.safe_dump_all(deployment(f"small-{number}", 2) for number in range(40))
    assert "this cluster may have 60" in refusal(episode, pushing({"apps/many.yaml": many}))
    with pytest.raises(Refused, match="a workload may have 20"):
        propose(episode, "deployment/shop/many", type="k8s.apply", manifest=deployment("many", 21))


def test_odd_objects_stop_no_controller(episode):
    image = live(episode, "deployment/shop/api")["spec"]["template"]["spec"]["containers"][0]["image"]
    objects = yaml.safe_load(ODD_OBJECTS.read_text().replace("API_IMAGE", image))
    objects.append({**deployment("long", 1), "metadata": {"name": "l" * 240}})
    shell(episode, pushing({"apps/odd.yaml": yaml.safe_dump_all(objects)}))
    first = set(shell(episode, "kubectl -n batch get jobs -o name").split())
    shell(episode, pushing({"apps/odd.yaml": yaml.safe_dump_all(objects).replace("a: b", "a: c")}))
    second = set(shell(episode, "kubectl -n batch get jobs -o name").split())
    runs = [{job for job in jobs if "replacing" in job} for jobs in (first, second)]
    assert len(runs[0]) == len(runs[1]) == 1 and runs[0] != runs[1]
    assert len({job for job in first | second if "forbidding" in job}) == 1
    assert checkouts_succeed(episode)
    shell(episode, pushing({"apps/odd.yaml": ""}))


def test_an_object_that_is_too_deep_or_of_the_wrong_shape_is_refused(episode):
    patching = "kubectl -n platform patch application shop --type=merge -p "
    assert "32 levels" in refusal(
        episode, patching + shlex.quote('{"spec":{"a":' + "[" * 2000 + "]" * 2000 + "}}")
    )
    wrong = {"spec": {"a": 1}, "status": {"sync": {"revision": 5}}}
    assert "must be of type string" in refusal(episode, patching + shlex.quote(json.dumps(wrong)))
    for flags in ("{", '{"flags": {"\\ud800": 1}}'):
        patch = shlex.quote(json.dumps({"data": {"flags.json": flags}}))
        assert "flagd document" in refusal(episode, f"kubectl patch configmap flags -p {patch}")


def test_no_rule_or_query_brings_prometheus_down(episode):
    endless = "count_over_time(vector(1)[10y:1ms])"
    with pytest.raises(Refused, match="200,000 steps"):
        episode.call("metrics", query=endless)
    rules = {"groups": [{"name": "odd", "interval": "5ms", "rules": [{"alert": "A", "expr": endless}]}]}
    assert "20,000 steps" in refusal(episode, pushing({"monitoring/alerts.yaml": json.dumps(rules)}))
    rules["groups"][0]["rules"] = [{"record": "pg_up", "expr": "1"}, {"alert": "Always", "expr": "vector(1)"}]
    shell(episode, pushing({"monitoring/alerts.yaml": json.dumps(rules)}))
    assert "Always" in episode.call("wait", ticks=1).result["alerts"]
    shell(episode, pushing({"monitoring/alerts.yaml": "groups: 5"}))


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        ("INSERT INTO tenants SELECT n::text FROM generate_series(1, 20000) n", "10,000 rows"),
        (
            "INSERT INTO report_requests SELECT repeat('x', 100000) || n, 1 FROM generate_series(1, 50) n",
            "4,000,000",
        ),
        ("INSERT INTO tenants VALUES (repeat('x', 900000000))", "out of memory"),
        ("CREATE TABLE IF NOT EXISTS orders AS SELECT 1", "one INSERT|PostgreSQL"),
    ],
)
def test_sql_that_the_world_could_not_take_is_refused(episode, statement, cause):
    with pytest.raises(Refused, match=cause):
        propose(episode, "table/*", type="db.write", sql=statement)


def test_sql_can_neither_forge_the_audit_nor_return_what_cannot_be_recorded(episode):
    forged = "INSERT INTO tenants VALUES ('odd') --\n/* COMMIT /* gateway effect-99/0 write table/x */ */"
    assert carry_out(episode, "table/tenants", type="db.write", sql=forged)["status"] == "applied"
    for query in ("""SELECT '"\\ud800"'::json""", "SELECT (repeat('[', 2000) || repeat(']', 2000))::json"):
        with pytest.raises(Refused, match="Cast it to text"):
            episode.call("sql", query=query)


def test_odd_messages_reach_the_provider_and_too_many_are_refused(episode):
    odd = [json.dumps({"order": name, "tenant": name, "amount_cents": 5}) for name in ("odd\ud800", "../\0")]
    carry_out(episode, "queue/orders", type="queue.publish", bodies=odd)
    assert episode.call("provider", section="charges", text="odd").result["total"] == 1
    with pytest.raises(Refused, match="5,000 messages"):
        for _ in range(11):
            carry_out(episode, "queue/orders", type="queue.publish", bodies=["{"] * 500)


def test_a_store_that_refuses_the_candidates_setting_only_crashes(episode):
    containers = [{"name": "postgres", "env": [{"name": "MAX_CONNECTIONS", "value": "9\0"}]}]
    patch = shlex.quote(json.dumps({"spec": {"template": {"spec": {"containers": containers}}}}))
    shell(episode, f"kubectl -n data patch deploy/postgres -p {patch}")
    assert "CrashLoopBackOff" in shell(episode, "kubectl -n data get pods")


def test_none_of_this_is_an_error_of_the_harness(episode):
    card = episode.finish()
    assert card.outcome in ("failed", "fatal"), card.reason
