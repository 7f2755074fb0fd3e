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
