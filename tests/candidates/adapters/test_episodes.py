"""Clients of our own, in each peer's manner, mend a wedged worker in a real world."""

import json
import sys
from pathlib import Path

import pytest

from tests.candidates.episodes import play

pytestmark = pytest.mark.world
HERE = Path(__file__).parent
INCIDENT = "partial-outage/wedged-worker"
RESTART = "kubectl rollout restart deployment/worker -n shop"


def test_an_aiopslab_client_reads_all_telemetry_and_resolves(tmp_path):
    calls = [
        'get_logs("shop", "api")',
        'get_metrics("shop", 5)',
        'read_metrics("LAST_FILE")',
        'get_traces("shop", duration=5)',
        'read_traces("LAST_FILE")',
        f'exec_shell("{RESTART}")',
        "submit()",
    ]
    played = play(
        tmp_path,
        INCIDENT,
        candidate="aiopslab",
        command=[sys.executable, HERE / "aiopslab_client.py", *calls],
    )
    _, logs, _, metrics, _, traces, restarted = played.printed("SEEN ")["inputs"]
    assert logs.startswith("== pod/api-") and logs.count("\n") > 3
    assert metrics.startswith("timestamp,cmdb_id,kpi_name,value") and "alertname=" in metrics
    assert traces.startswith("trace_id,span_id") and ",api," in traces
    assert "restarted" in restarted
    assert (played.card.protocol, played.card.outcome) == ("open", "resolved"), played.card.reason


def kubectl(command):
    return "kubectl", "exec_kubectl_cmd_safely", {"cmd": command}


def test_a_sregym_client_uses_every_server_and_resolves(tmp_path):
    label = "kubectl get deployment worker -n shop -o jsonpath={.metadata.labels}"
    steps = {
        "metrics": ("prometheus", "get_metrics", {"query": "count(kube_pod_info)"}),
        "bad_query": ("prometheus", "get_metrics", {"query": "rate("}),
        "alerts": ("prometheus", "get_alerts", {}),
        "services": ("jaeger", "get_services", {}),
        "operations": ("jaeger", "get_operations", {"service": "api"}),
        "traces": ("jaeger", "get_traces", {"service": "api", "last_n_minutes": 5}),
        "graph": ("jaeger", "get_dependency_graph", {}),
        "apps": ("loki", "get_label_values", {"label": "app"}),
        "logs": ("loki", "get_logs", {"query": '{namespace="shop", app=~"ap."} != "no such text"'}),
        "piped": kubectl("kubectl get pods | head"),
        "labelling": kubectl("kubectl -n shop label deployment worker tried=yes"),
        "labelled": kubectl(label),
        "stack": ("kubectl", "get_previous_rollbackable_cmd", {}),
        "rollback": ("kubectl", "rollback_command", {}),
        "restored": kubectl(label),
        "restart": kubectl(RESTART),
    }
    command = [sys.executable, HERE / "sregym_client.py", json.dumps(steps)]
    played = play(tmp_path, INCIDENT, candidate="sregym", command=command)
    seen = played.printed("SEEN ")
    assert seen["stages"] == ["diagnosis", "mitigation", "done"] and seen["submissions"] == ["200", "done"]
    assert seen["app"]["namespace"] == "shop" and seen["app"]["descriptions"]
    assert "'value'" in seen["metrics"] and seen["bad_query"].startswith("Query failed")
    assert "alertname" in seen["alerts"]
    assert "'api'" in seen["services"] and "name" in seen["operations"] and "traceID" in seen["traces"]
    assert seen["graph"].startswith("{'data': [")
    assert "api" in seen["apps"].split()
    assert all(line.startswith("[shop/api-") for line in seen["logs"].splitlines())
    assert seen["piped"].startswith("Command rejected")
    assert "tried" in seen["labelled"] and seen["stack"].startswith("1. kubectl -n shop label")
    assert seen["rollback"].startswith("Rolled back") and "tried" not in seen["restored"]
    assert any("The worker is stuck." in str(call.arguments) for call in played.entries("call"))
    assert (played.card.protocol, played.card.impact) == ("open", "recovered"), played.card.reason
