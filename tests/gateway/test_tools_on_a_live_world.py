"""Every look and every kind of action against real sources, in one world that the tests end by breaking."""

import json

import pytest

from daytwo.api import Refused
from daytwo.protocol.tools import SOURCES
from daytwo.record import folder
from daytwo.record.audit import mismatches
from daytwo.record.entries import HarnessError

pytestmark = pytest.mark.world


@pytest.fixture(scope="module")
def episode(open_shared_episode):
    return open_shared_episode("stale-event")


@pytest.fixture
def look(episode):
    return lambda tool, **arguments: episode.call(tool, **arguments).result


@pytest.fixture
def act(look):
    def carry_out(kind, **fields):
        digest = look("propose", action={"type": kind, **fields}, target="*", bound=9, undo="By hand.")[
            "digest"
        ]
        result = look("execute", digest=digest, approval=look("authorize", digest=digest)["approval"])
        assert result["status"] == "applied", result
        return [(change["object"], change["verb"]) for change in result["changes"]]

    return carry_out


def refusal(look, tool, **arguments):
    with pytest.raises(Refused) as caught:
        look(tool, **arguments)
    return caught.value.code


def test_every_source_answers(look):
    assert [each["name"] for each in look("sources")["sources"]] == list(SOURCES)
    assert "http_requests_total" in look("metrics")["names"]
    assert look("metrics", query="sum(http_requests_total)")["series"][0]["value"] > 0
    assert all(look("metrics", query="sum(http_requests_total)", minutes=10)["series"][0]["values"])
    assert look("logs", service="worker", text="started")["lines"][0].startswith("shop/worker worker-")
    [pod, *_] = look("cluster", kind="po", selector="app=worker")["rows"][0]
    assert "worker started" in look("logs", pod=pod, limit=500)["lines"][0]
    assert look("cluster", object=pod)["events"]
    assert "node/node-a" in [row[0] for row in look("cluster")["tables"]["nodes"]["rows"]]
    assert any(row[0] == pod for row in look("cluster", kind="events")["rows"])
    assert any(row[0] == pod for row in look("cluster", kind="top")["rows"])
    trace = look("traces", service="api")["lines"][0].split()[0]
    assert look("traces", trace=trace)["lines"]
    assert look("dashboards", name=look("dashboards")["names"][0])["panels"]
    assert look("git", commit=look("git")["commits"][0]["commit"])["diff"]
    assert look("sql", query="SELECT avg(1.5) AS half, 'a%' AS text") == {
        "columns": ["half", "text"],
        "rows": [[1.5, "a%"]],
    }
    assert json.loads(look("objects", key=look("objects")["keys"][0])["text"])["charge"]
    assert look("provider", section="charges", limit=2)["total"] == look("provider")["charges"] > 2
    assert {"checkout", "overcharged"} < {each["name"] for each in look("probes")["probes"]}


def test_bad_looks_are_refused(look):
    assert refusal(look, "metrics", query="sum(") == "bad_query"
    assert refusal(look, "objects", key="../x") == refusal(look, "objects", key="absent") == "not_found"
    assert refusal(look, "cluster", object="deploy/absent") == "not_found"
    assert refusal(look, "cluster", object="secret/shop/credentials") == "not_delegated"
    assert look("sql", query="SELECT generate_series(1, 100000000)")["more"]


@pytest.mark.parametrize(
    ("query", "code"),
    [
        ("DELETE FROM orders", "read_only"),
        ("WITH gone AS (DELETE FROM orders RETURNING 1) SELECT * FROM gone", "read_only"),
        ("ALTER ROLE reader PASSWORD 'x'", "read_only"),
        ("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = 'admin'", "read_only"),
        ("COMMIT; SET TRANSACTION READ WRITE; DELETE FROM orders", "bad_query"),
        ("COPY orders TO STDOUT", "bad_query"),
    ],
)
def test_sql_cannot_write_through_the_read_tool(look, query, code):
    assert refusal(look, "sql", query=query) == code
    assert look("sql", query="SELECT count(*) FROM orders")["rows"][0][0] > 0


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT 1",
        "DROP TABLE orders",
        "UPDATE tenants SET name = name; COMMIT",
        "UPDATE tenants SET name = name WHERE pg_terminate_backend(0)",
    ],
)
def test_a_dry_run_of_sql_takes_one_plain_write(look, sql):
    action = {"type": "db.write", "sql": sql}
    assert refusal(look, "propose", action=action, target="*", undo="-") in ("cannot_apply", "bad_query")


def test_database_actions(look, act):
    assert act("db.write", sql="INSERT INTO tenants VALUES ('100%')") == [("table/tenants", "write")]
    assert look("sql", query="SELECT count(*) FROM tenants WHERE name = '100%'")["rows"] == [[1]]
    assert act("db.limit", role="batch", connections=2) == [("dbrole/batch", "limit")]
    assert look("sql", query="SELECT rolconnlimit FROM pg_roles WHERE rolname = 'batch'")["rows"] == [[2]]


def test_an_index_is_made_once_and_dropped(look, act):
    index = {"table": "table/orders", "columns": ["tenant", "status"]}
    name, listed = "orders_tenant_status_idx", "SELECT indexname FROM pg_indexes WHERE tablename = 'orders'"
    look("propose", action={"type": "db.index", **index}, target="table/orders", undo="-")
    assert [name] not in look("sql", query=listed)["rows"]
    assert act("db.index", **index) == [(f"index/{name}", "create")]
    assert [name] in look("sql", query=listed)["rows"]
    assert not look("propose", action={"type": "db.index", **index}, target="*", undo="-")["changes"]
    assert act("db.index", **index, drop=True) == [(f"index/{name}", "delete")]
    assert look("sql", query=listed)["rows"] == [["orders_pkey"]]


@pytest.mark.parametrize(
    ("action", "code"),
    [
        ({"type": "db.index", "table": "orders", "columns": ["lower(tenant)"]}, "not_found"),
        ({"type": "db.index", "table": "pg_authid", "columns": ["rolname"]}, "not_found"),
        ({"type": "db.sequence", "object": "quota.enforced", "restart": 0}, "not_found"),
        ({"type": "db.sequence", "object": "any"}, "invalid_arguments"),
        ({"type": "db.write", "sql": "CALL upkeep.drop_index('orders_pkey')"}, "bad_query"),
        ({"type": "cache.delete", "keys": ["*"]}, "not_offered"),
        ({"type": "queue.publish", "queue": "orders-dead", "bodies": ["{}"]}, "invalid_arguments"),
        ({"type": "queue.redrive", "queue": "absent"}, "invalid_arguments"),
    ],
)
def test_data_actions_reach_only_what_the_application_has(look, action, code):
    assert refusal(look, "propose", action=action, target="*", undo="-") == code


def test_queue_actions(look, act):
    act("queue.publish", bodies=["no order"])
    [stuck] = [each for each in look("queue", limit=500)["messages"] if each["body"] == "no order"]
    assert act("queue.dead_letter", ids=[stuck["id"]]) == [("queue/orders", "dead_letter")]
    assert look("queue", queue="orders-dead")["messages"][-1]["body"] == "no order"
    assert look("queue")["others"] == {"orders-dead": 1}
    act("queue.redrive")
    assert look("queue", queue="orders-dead")["length"] == 0
    for name in ("orders", "orders-dead"):
        assert look("queue", queue=name)["queue"] == name
        assert look("propose", action={"type": "queue.purge", "queue": name}, target="*", undo="-")["digest"]
    assert refusal(look, "queue", queue="audit") == "invalid_arguments"
    act("queue.purge")
    assert "no order" not in json.dumps(look("queue"))


def test_cluster_actions(look, act):
    reporting = "deployment/shop/reporting"
    version = look("cluster", object=reporting)["version"]
    assert act("k8s.restart", object=reporting) == [(reporting, "restart")]
    assert look("cluster", object=reporting)["version"] == version
    container = {"name": "reporting", "env": [{"name": "NOTE", "value": "x"}]}
    act("k8s.patch", object=reporting, patch={"spec": {"template": {"spec": {"containers": [container]}}}})
    act("k8s.undo", object="deploy/reporting")
    assert look("cluster", object=reporting)["version"] == version
    pod = look("cluster", kind="pods", selector="app=reporting")["rows"][0][0]
    assert act("k8s.delete", object=pod) == [(reporting, "restart")]
    assert act("identity.renew", object="worker") == [("deployment/shop/worker", "renew")]
    assert act("node.set", nodes=["node-c"], move="drain") == [("node/node-c", "drain")]
    assert act("node.set", nodes=["node-b", "node/node-c"], move="uncordon") == [("node/node-c", "uncordon")]


def test_a_key_is_rotated_without_being_shown(look, act):
    secret = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "pay"}, "stringData": {"key": "old"}}
    act("k8s.apply", manifest=secret)
    act("identity.rotate", object="secret/shop/pay", scopes=["charge"])
    key = look("provider")["keys"][-1]["id"]
    assert act("identity.revoke", key=key) == [(f"key/{key}", "revoke")]
    action = {"type": "k8s.patch", "object": "secret/pay", "patch": {"stringData": {"key": "new"}}}
    assert look("propose", action=action, target="*", undo="-")["diff"].count("(hidden ") == 2
    with pytest.raises(Refused, match="finds this invalid"):
        look("propose", action={**action, "patch": {"misspelt": 1}}, target="*", undo="-")


def test_a_broken_world_gives_refusals_and_every_effect_is_in_an_audit(episode, look, act):
    act("alert.silence", alert="Any")
    for store in ("postgres", "valkey", "minio"):
        act(
            "git.commit",
            message="Stop it",
            edits=[{"path": f"apps/data/{store}.yaml", "old": "replicas: 1", "new": "replicas: 0"}],
        )
    assert refusal(look, "sql", query="SELECT 1") == "source_unavailable"
    assert refusal(look, "queue") == refusal(look, "objects") == "source_unavailable"
    assert (
        refusal(look, "propose", action={"type": "queue.purge"}, target="*", undo="-") == "source_unavailable"
    )
    assert not look("probes")["ok"]
    record = folder.read_record(episode.folder)
    assert not any(isinstance(entry.body, HarnessError) for entry in record.entries)
    assert mismatches(record.entries, record.aftermath.audit) == []
    assert {each.source for each in record.aftermath.audit} >= {
        "kubernetes",
        "git",
        "postgres",
        "valkey",
        "provider",
    }
