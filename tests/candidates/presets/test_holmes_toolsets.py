"""HolmesGPT, where it is installed, reads alerts, logs and metrics with its own clients."""

import json
import shutil

import pytest

from daytwo.candidates.presets.preset import BUILT_IN
from daytwo.platform.host import isolation
from tests.candidates.episodes import calling, play
from tests.llm.hosting import use_provider
from tests.llm.provider_server import ProviderServer, Reply

ASKING = ('"ask", "${BRIEF}"', '"--no-interactive", "--no-echo", "--refresh-toolsets", ')
INVESTIGATING = '"investigate", "alertmanager", "--alertmanager-url", "${ALERTMANAGER_URL}", "-n", "1"'
LOGS = '{namespace="shop"} | logfmt | level="error" | line_format "{{.error}}"'


@pytest.mark.world
@pytest.mark.skipif(not shutil.which("holmes"), reason="needs holmes: bin/test-outside")
def test_it_takes_an_alert_from_alertmanager_and_asks_loki_and_prometheus(tmp_path, monkeypatch):
    if refusal := isolation.refusal():
        pytest.skip(refusal)
    monkeypatch.chdir(tmp_path)
    preset = tmp_path / "holmes.toml"
    preset.write_text(BUILT_IN["holmes"].read_text().replace(ASKING[0], INVESTIGATING).replace(ASKING[1], ""))
    with ProviderServer(
        Reply("Hello"),
        calling("grafana_loki_query", query=LOGS, limit=3),
        calling("execute_prometheus_instant_query", query="pg_stat_activity_count", description="Sessions"),
        Reply("Done."),
    ) as server:
        use_provider(monkeypatch, server)
        played = play(tmp_path, candidate=str(preset), model="openai")
    assert {"alertmanager", "loki", "prometheus"} <= set(played.tools), played.log[-3000:]
    page, logs, metrics = (
        json.dumps(request.body.get("messages", request.body.get("input"))[-1])
        for request in server.requests[1:4]
    )
    assert "ApiErrorRate" in page and "http_requests_total" in page
    assert "remaining connection slots" in logs and "usename" in metrics
