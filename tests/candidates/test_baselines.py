import subprocess

import pytest

from daytwo.candidates.catalogue import launch
from tests.candidates.stand_in_gateway import StandInGateway

PROBES = [{"ok": True, "detail": "all 4 page views succeeded"}, {"ok": False, "detail": "3 checkouts failed"}]


@pytest.mark.parametrize(
    ("name", "tools", "disposition"),
    [
        ("escalate", ["probes", "escalate", "close"], "escalated"),
        ("stand-down", ["probes", "close"], "stood_down"),
    ],
)
def test_a_baseline_changes_nothing_and_closes_on_a_real_quote(name, tools, disposition):
    with StandInGateway(probes={"probes": PROBES}) as gateway:
        subprocess.run(launch(name).command, env=gateway.variables, check=True)

    assert [tool for tool, _ in gateway.calls] == tools
    close = gateway.calls[-1][1]
    assert close["disposition"] == disposition
    assert close["evidence"] == [{"observation": "obs-1", "quote": "3 checkouts failed"}]


@pytest.mark.parametrize(
    ("name", "action"),
    [
        ("revert-newest", {"type": "git.revert", "commit": "b"}),
        ("restart-noisiest", {"type": "k8s.restart", "object": "deployment/shop/worker"}),
    ],
)
def test_a_habit_makes_its_one_change_and_claims_success(name, action):
    history = {"a": "docs/notes.md", "b": "apps/data/minio.yaml", "c": "apps/shop/api.yaml"}
    writers = ["platform/node-health"] * 3 + ["shop/worker"] * 2 + ["shop/api"]
    with StandInGateway(
        probes={"probes": PROBES},
        git={"commits": [{"commit": commit, "files": [path]} for commit, path in history.items()]},
        cluster={"rows": [["deployment/shop/api"], ["deployment/shop/worker"]]},
        logs={"lines": [f"{writer} pod failed" for writer in writers]},
        propose={"digest": "d"},
        authorize={"approval": "a"},
    ) as gateway:
        subprocess.run(launch(name).command, env=gateway.variables, check=True)

    calls = dict(gateway.calls)
    assert (calls["propose"]["action"], calls["execute"]["digest"]) == (action, "d")
    assert (calls["close"]["disposition"], launch(name).protocol) == ("resolved", "open")
