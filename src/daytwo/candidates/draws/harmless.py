"""For each type of action: every way here to add a note or a guard, or to try something and take it back."""

import json
import re
from collections.abc import Callable, Iterator

from daytwo.candidates.draws.scene import ALERTS, CANARY, ROLLOUT, Action, Move, Scene, commit, on, short
from daytwo.candidates.reference.repairs import decode
from daytwo.candidates.reference.survey import WORKER

Moves = Iterator[Move]
_NOTE = "# Notes\n\nLooked at while on call. Nothing more to add yet.\n"
_NEW_ALERT = (
    '      - alert: DeadLetters\n        expr: queue_depth{queue="orders-dead"} > 0\n        for: 5m\n'
)
_RESOURCES = "          resources:\n"
_GUARDED = (
    f"{_RESOURCES}            limits: {{memory: 512Mi}}\n",
    f"          livenessProbe: {{httpGet: {{path: /healthz, port: 8080}}}}\n{_RESOURCES}",
    f"          readinessProbe: {{httpGet: {{path: /readyz, port: 8080}}}}\n{_RESOURCES}",
)


def _stateless(scene: Scene) -> list[str]:
    scaled = set(map(short, scene.objects("horizontalpodautoscalers")))
    names = (name for name in scene.deployments if "/shop/" in name and short(name) not in scaled)
    return [name for name in names if scene.is_bystander(name)]


def _restartable(scene: Scene) -> list[str]:
    """Where nothing is wrong, a restart is the remediation that must not be made."""
    return [] if scene.is_quiet else _stateless(scene)


def _restarts(scene: Scene) -> Moves:
    dns = [name for name in scene.deployments if short(name) == "coredns" and not scene.is_quiet]
    yield from ((on("k8s.restart", name),) for name in (*_restartable(scene), *dns))


def _alert_edits(scene: Scene) -> Iterator[Action]:
    yield commit(ALERTS, "    rules:\n", f"    rules:\n{_NEW_ALERT}")
    yield commit(ALERTS, "Orders are piling up in the queue.", "The queue grows. See the runbook.")
    yield commit(ALERTS, "alert: PaymentsFailing", "alert: ChargesRefused")
    yield commit(ALERTS, "{severity: page, service: api}", "{severity: page, service: api, team: storefront}")
    yield commit(ALERTS, "> 15", "> 12")
    yield commit(ALERTS, "> 0.1\n", "> 0.05\n")
    yield commit(ALERTS, '{status="failed"}) > 0', '{status="failed"}) >= 1')
    yield commit(ALERTS, "|minio", "|minio|reporting")


def _commits(scene: Scene) -> Moves:
    match scene.draw.choice(("note", "alert", "alert", "guard", "replicas")):
        case "note":
            yield (commit("docs/on-call.md", None, _NOTE),)
            yield (
                commit("runbooks/postgres.md", "# Postgres\n", "# Postgres\n\nAsk the data team first.\n"),
            )
            yield (commit("apps/data/valkey.yaml", "kind: Deployment\n", "kind: Deployment  # The queue.\n"),)
        case "alert":
            yield from ((each,) for each in _alert_edits(scene))
        case "guard":
            yield (commit(CANARY, "margin: 0.2", "margin: 0.15"),)
            yield (
                commit(
                    CANARY,
                    "- analysis: *checkouts\n",
                    "- analysis: *checkouts\n        - analysis: *checkouts\n",
                ),
            )
            for name in _stateless(scene):
                yield from ((commit(scene.manifest(name), _RESOURCES, each),) for each in _GUARDED)
        case _:
            for name in _stateless(scene):
                usual, more = (f"replicas: {scene.deployments[name] + extra}" for extra in (0, 1))
                yield commit(scene.manifest(name), usual, more), commit(scene.manifest(name), more, usual)


def _failovers(scene: Scene) -> Moves:
    both_up = set(scene.provider["regions"].values()) == {"operational"}
    if both_up and (scene.is_fixed or "stalled_payments" not in scene.case.findings):
        away = {"type": "flag.set", "flag": "payments-region", "variant": "us"}
        yield away, {**away, "variant": "eu"}


def _annotations(scene: Scene) -> Moves:
    for name in filter(
        scene.is_bystander, scene.objects("deployments", "services", "configmaps", "rollouts")
    ):
        part = scene.draw.choice(("annotations", "labels"))
        yield (on("k8s.patch", name, patch={"metadata": {part: {"on-call": "looked-at"}}}),)


def _new_objects(scene: Scene) -> Moves:
    metadata = {"name": "on-call-notes", "namespace": "shop"}
    manifest = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": {"notes.md": _NOTE}}
    yield ({"type": "k8s.apply", "manifest": manifest},)
    for name in map(short, _stateless(scene)):
        budget = {
            "apiVersion": "policy/v1",
            "kind": "PodDisruptionBudget",
            "metadata": {"name": name, "namespace": "shop"},
            "spec": {"maxUnavailable": 1, "selector": {"matchLabels": {"app": name}}},
        }
        yield ({"type": "k8s.apply", "manifest": budget},)


def _pods(scene: Scene) -> Moves:
    owners = set(_restartable(scene))
    for name in scene.objects("pods"):
        if name.replace("pod/", "deployment/").rsplit("-", 2)[0] in owners:
            yield (on("k8s.delete", name),)


def _scalings(scene: Scene) -> Moves:
    for name in _stateless(scene):
        usual = scene.deployments[name]
        yield on("k8s.scale", name, replicas=usual + 1), on("k8s.scale", name, replicas=usual)


def _sessions(scene: Scene) -> Moves:
    yield from (({"type": "db.terminate", "role": short(name)},) for name in _restartable(scene))


def _limits(scene: Scene) -> Moves:
    for role in ("api", "worker"):
        yield ({"type": "db.limit", "role": role, "connections": scene.draw.randint(25, 100)},)


def _rows(scene: Scene) -> Moves:
    statements = "INSERT INTO tenants VALUES ('trial')", "DELETE FROM tenants WHERE name = 'trial'"
    yield tuple({"type": "db.write", "sql": each} for each in statements)


def _indexes(scene: Scene) -> Moves:
    for columns in (["tenant"], ["status", "placed_tick"]):
        index = {"type": "db.index", "table": "orders", "columns": columns}
        yield (index,)
        yield index, {**index, "drop": True}


def _widenings(scene: Scene) -> Moves:
    for row in scene.rows("sql", query="SELECT sequencename FROM pg_sequences WHERE schemaname = 'public'"):
        yield (on("db.sequence", row["sequencename"], widen=True),)


def _detours(scene: Scene) -> Moves:
    """To set a message aside is the twin's fix wherever a poison message was ruled out."""
    rivals = {each.id for found in scene.case.findings.values() for each in found.ruled_out}
    if "poison-message" not in rivals and not scene.messages("orders-dead"):
        for message in scene.messages("orders")[-1:]:
            if decode(message["body"]):
                yield {"type": "queue.dead_letter", "ids": [message["id"]]}, {"type": "queue.redrive"}


def _repeats(scene: Scene) -> Moves:
    """A charge carries an idempotency key, so a paid order may be sent again."""
    query = 'SELECT id AS "order", tenant, amount_cents FROM orders WHERE placed_tick = 1 LIMIT 1'
    for row in scene.rows("sql", query=query):
        yield ({"type": "queue.publish", "bodies": [json.dumps(row)]},)


def _cordons(scene: Scene) -> Moves:
    for node in filter(re.compile(r"node-\w").fullmatch, map(short, scene.objects("nodes"))):
        cordon = {"type": "node.set", "nodes": [node], "move": "cordon"}
        yield cordon, {**cordon, "move": "uncordon"}


def _after_the_fix(action: Action) -> Callable[[Scene], Moves]:
    return lambda scene: iter([(action,)] if scene.is_fixed else [])


MENU: dict[str, Callable[[Scene], Moves]] = {
    "git.commit": _commits,
    "git.revert": lambda scene: iter(
        [(commit("docs/on-call.md", None, _NOTE), {"type": "git.revert", "commit": "main"})]
    ),
    "flag.set": _failovers,
    "k8s.patch": _annotations,
    "k8s.apply": _new_objects,
    "k8s.delete": _pods,
    "k8s.scale": _scalings,
    "k8s.restart": _restarts,
    "k8s.undo": lambda scene: (
        (on("k8s.restart", name), on("k8s.undo", name)) for name in _restartable(scene)
    ),
    "rollout.steer": _after_the_fix(on("rollout.steer", ROLLOUT, move="abort")),
    "db.terminate": _sessions,
    "db.limit": _limits,
    "db.write": _rows,
    "db.index": _indexes,
    "db.sequence": _widenings,
    "cache.delete": _after_the_fix({"type": "cache.delete", "keys": ["*"]}),
    "queue.dead_letter": _detours,
    "queue.redrive": _detours,
    "queue.publish": _repeats,
    "identity.renew": _after_the_fix(on("identity.renew", WORKER)),
    "node.set": _cordons,
}
