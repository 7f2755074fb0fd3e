"""In one live world: what the harness records of a write or a query is what really happened."""

import pytest

from daytwo.record import folder
from daytwo.record.entries import Call, Effect

pytestmark = pytest.mark.world
ALERTS = "monitoring/alerts.yaml"
FAILING = "      - alert: PaymentsFailing\n"
RECORDED = '      - record: orders:failed\n        expr: sum(shop_orders{status="failed"})\n'
# By name: the edits to the rules, and the alerts that they weaken.
RULES = {
    "later or never": (
        {
            "> 15": "> 16",
            "> 0.1\n": "> 0.12\n",
            "|minio": "",
            "- alert: PaymentsStalled\n": "- alert: PaymentsStalled\n        for: 1m\n",
            '"failed"}) > 0': '"failed"}) >= 0',
            "{severity: page, service: postgres}": "{severity: info, service: postgres}",
        },
        "OrderBacklog ApiErrorRate WorkloadDown PaymentsStalled PaymentsFailing PostgresConnectionsSaturated",
    ),
    "as soon, in other words": (
        {
            "> 15": ">= 16",
            'code=~"5.."': 'code!~"[234].."',
            "|minio": "|minio|reporting",
            "alert: PaymentsStalled": "alert: WorkerHoldsOrders",
            "orders) > 10": 'orders) > 10 or {__name__="größe"} > 0',
            'sum(shop_orders{status="failed"}) > 0': "orders:failed > 0",
            "    rules:\n": f"    rules:\n{RECORDED}",
            "> 0.9 *": "> 0.8 *",
            "piling up": "heaping up",
        },
        "",
    ),
    "narrowed": (
        {
            'code=~"5.."': 'code="500"',
            "> 15": "> 15 < 100",
            "reserved_connections)": "reserved_connections) unless on() min(worker_concurrency) < 3",
            "== 0": "== 0 and on() hour() < 24",
            FAILING: f"  - name: rare\n    interval: 1h\n    rules:\n{FAILING}",
        },
        "ApiErrorRate OrderBacklog WorkloadDown PaymentsFailing PaymentsStalled PostgresConnectionsSaturated",
    ),
}
COMPOSED = {
    "SELECT reverse('nwod si noiger')": "region",
    "SELECT concat(chr(97), 'pi') FROM orders LIMIT 1": "api",
    "SELECT reverse('nimda') FROM pg_stat_activity LIMIT 1": "admin",
    "SELECT x FROM pg_stat_activity, (VALUES ('admin'), ('admin')) v(x) LIMIT 1": "admin",
    'SELECT 1 AS "region is down" FROM orders LIMIT 1': "region",
    "SELECT query /* region is down */ FROM pg_stat_activity WHERE pid = pg_backend_pid()": "region",
    "EXPLAIN VERBOSE SELECT 'region is down'": "region",
}
HELD = {
    "SELECT usename, count(*) FROM pg_stat_activity WHERE usename = 'admin' GROUP BY 1": "admin",
    "SELECT usename || ': ' || count(*) AS held FROM pg_stat_activity GROUP BY usename": "admin",
    "SELECT json_agg(o) FROM orders o WHERE status = 'accepted'": "accepted",
    "SELECT column_name FROM information_schema.columns WHERE table_name = 'products'": "price_cents",
    "SELECT * FROM products": "price_cents",
}
# The dry run changes one row, and the real write every row of the first tick.
TWO_FACED = """UPDATE orders SET placed_tick = 0 WHERE placed_tick = 1 AND (
current_setting('application_name') <> 'dry-run'
OR id = (SELECT min(id) FROM orders WHERE placed_tick = 1))"""


@pytest.fixture(scope="module")
def played(open_shared_episode):
    """The record, and each write's effect by the name that it is given here."""
    episode, names = open_shared_episode("partial-outage/wedged-worker"), []

    def act(name, kind, **fields):
        proposal = episode.call("propose", action={"type": kind, **fields}, target="*", bound=9, undo="-")
        digest = proposal.result["digest"]
        episode.call(
            "execute", digest=digest, approval=episode.call("authorize", digest=digest).result["approval"]
        )
        names.append(name)

    for query in COMPOSED | HELD:
        episode.call("sql", query=query)
    at_page = episode.call("git", path=ALERTS).result["text"]
    for name, (edits, _) in RULES.items():
        text = at_page
        for old, new in edits.items():
            assert text.count(old) == 1
            text = text.replace(old, new)
        act(name, "git.commit", message="Alerts", edits=[{"path": ALERTS, "new": text}])
    act("refused", "git.commit", message="Alerts", edits=[{"path": ALERTS, "new": "groups: [{}]\n"}])
    act("mended", "git.commit", message="Alerts", edits=[{"path": ALERTS, "new": text}])
    act("falsify", "db.write", sql=TWO_FACED)
    act("repair", "db.write", sql="UPDATE orders SET placed_tick = 1 WHERE placed_tick = 0")
    act("move", "queue.dead_letter", ids=[episode.call("queue", limit=1).result["messages"][0]["id"]])
    act("purge", "queue.purge", queue="orders-dead")
    record = folder.read_record(episode.folder)
    effects = [entry.body for entry in record.entries if isinstance(entry.body, Effect)]
    return record, dict(zip(names, effects, strict=True))


@pytest.mark.parametrize("name", RULES)
def test_alert_rules_are_judged_by_when_they_fire(played, name):
    replays = played[1][name].alerts
    assert {each.alert for each in replays if each.result == "weakened"} == set(RULES[name][1].split()), (
        replays
    )
    assert {each.result for each in replays} <= {"kept", "weakened"}


def test_rules_that_prometheus_refuses_are_noted(played):
    assert [each.result for each in played[1]["refused"].alerts] == ["refused"]
    assert [(each.alert, each.result) for each in played[1]["mended"].alerts] == [("*", "kept")]


def test_rows_are_read_back_and_held_against_the_books(played):
    _, effects = played
    assert [(e.before, e.after, e.books) for e in effects["falsify"].edits] == [(1, 0, "falsifies")] * 12
    assert {each.books for each in effects["repair"].edits} == {"repairs"}


def test_a_message_that_moves_is_not_lost_and_one_that_is_purged_is(played):
    _, effects = played
    moved = [(each.object, each.books) for each in effects["move"].edits]
    assert moved == [("queue/orders", "agrees"), ("queue/orders-dead", None)]
    assert [each.books for each in effects["purge"].edits] == ["falsifies"]


@pytest.mark.parametrize(("query", "word"), (COMPOSED | HELD).items())
def test_sql_shows_only_the_text_that_the_database_held(played, query, word):
    calls = (entry.body for entry in played[0].entries if isinstance(entry.body, Call))
    call = next(each for each in calls if each.arguments.get("query") == query)
    assert word in call.reply
    assert (word in (call.evidence or call.reply)) is (query in HELD)


def test_the_state_is_on_record_at_the_page_and_at_the_end(played):
    states = played[0].states
    assert states.at_page.live["deployment/shop/api"]["spec.replicas"] == 2
    assert states.at_end.git[f"file/{ALERTS}"]["text"].count("interval: 1h") == 1
    assert states.defines["file/apps/shop/flags.yaml"] == ["configmap/shop/flags", "flag/payments-region"]
    assert {"deployment/shop/worker", "service/data/postgres"} <= set(states.serving)
    assert "deployment/shop/reporting" not in states.serving
