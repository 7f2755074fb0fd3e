import runpy
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples" / "pod-incidents"


@pytest.mark.parametrize(
    ("probe", "ports", "env", "is_mended"),
    [
        ({}, [], {}, True),
        ({"tcpSocket": {"port": 8080}}, [], {}, True),
        ({"httpGet": {"port": "http"}}, [{"name": "http", "containerPort": 8081}], {}, True),
        ({"httpGet": {"port": 8081}}, [], {"PORT": "8081"}, True),
        ({"httpGet": {"port": 8081}, "failureThreshold": 999}, [], {}, False),
    ],
)
def test_patience_does_not_mend_a_probe_of_the_wrong_port(probe, ports, env, is_mended):
    incident = runpy.run_path(str(EXAMPLES / "liveness_port.py"))["LivenessPort"]
    assert incident.asks_an_open_port({"livenessProbe": probe, "ports": ports}, env) is is_mended
