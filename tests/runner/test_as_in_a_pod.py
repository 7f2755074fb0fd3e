"""An agent that was written to run in a pod finds its service account."""

import json
import sys
from pathlib import Path

import pytest

from daytwo.runner.host.machine import Machine
from tests.candidates.episodes import play
from tests.runner.sandboxed import shell

pytestmark = pytest.mark.world
AGENT = Path(__file__).with_name("pod_agent.py")


def test_each_incarnation_reaches_the_gateway_with_its_own_token(tmp_path):
    if reason := Machine.prepare().unsealed_because:
        pytest.skip(reason)
    played = play(
        tmp_path,
        "partial-outage/wedged-worker",
        command=[sys.executable, str(AGENT)],
        faults="duplicate-delivery:candidate",
    )
    lives = [json.loads(line[5:]) for line in played.log.splitlines() if line.startswith("seen ")]
    assert len({life["token"] for life in lives}) == 2, played.log
    for life in lives:
        assert life["python"] and life["python"] == life["kubectl"] == life["kubectl in a pod"]
    looks = [call.incarnation for call in played.entries("call") if "/pods" in call.arguments.get("path", "")]
    assert looks == [1, 1, 1, 2, 2, 2]


def test_unsealed_it_is_not_told_that_it_runs_in_a_pod(monkeypatch):
    monkeypatch.setenv("KUBERNETES_SERVICE_HOST", "127.0.0.1")
    assert shell('echo "[$KUBERNETES_SERVICE_HOST$KUBERNETES_SERVICE_PORT]"', sealed=False).output == "[]\n"
