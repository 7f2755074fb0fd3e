"""Holds `kubectl describe` against its output on a real cluster under the same fault (Cloud-OpsBench)."""

import gzip
import json
import re
from pathlib import Path

import pytest

from tests.platform.pods.conftest import IMAGE

CASES = Path(__file__).parents[4] / "shared" / "data" / "cloud-opsbench"
pytestmark = [pytest.mark.world, pytest.mark.skipif(not CASES.is_dir(), reason="the outside data is absent")]
WRONG_PORT = {"grpc": {"port": 7001}, "initialDelaySeconds": 5}
NO_SECRET = {"envFrom": [{"secretRef": {"name": "absent"}}]}
# By case: our container and pod, and the ticks to wait.
FAULTS = {
    "boutique-runtime-11": ({"livenessProbe": WRONG_PORT}, {}, 0),
    "boutique-runtime-20": (
        {"livenessProbe": {"tcpSocket": {"port": 8080}, "periodSeconds": 1}}
        | {"env": [{"name": "STARTS_IN_S", "value": "9"}]},
        {},
        1,
    ),
    "boutique-runtime-29": ({"resources": {"limits": {"memory": "5Mi"}}}, {}, 0),
    "boutique-runtime-45": ({"readinessProbe": WRONG_PORT}, {}, 0),
    "boutique-startup-1": ({"image": "ghost.example.net/plain:1"}, {}, 0),
    "boutique-startup-35": ({"image": f"{IMAGE}_3"}, {}, 0),
    "boutique-startup-45": ({"image": IMAGE.replace("plain", "private")}, {}, 0),
    "boutique-scheduling-25": ({"resources": {"requests": {"cpu": "64"}}}, {}, 0),
    "boutique-scheduling-82": ({}, {"nodeSelector": {"disk": "none"}}, 0),
    "trainticket-startup-13": (NO_SECRET, {}, 0),
    "trainticket-service-25": ({"env": [{"name": "NEEDS", "value": "http://nowhere"}]}, {}, 1),
}
# A real pod passes through these states between two back-offs. Ours is seen only at the end of a tick.
PULLING = {"states": [("State", "Waiting", "ImagePullBackOff")]}
CRASHING = {"states": [("State", "Waiting", "CrashLoopBackOff"), ("Last State", "Terminated", "Error")]}
CAUGHT_IN_PASSING = {
    "boutique-runtime-20": CRASHING,
    "boutique-startup-1": PULLING,
    "boutique-startup-45": PULLING,
    "trainticket-service-25": CRASHING,
}
NOT_YET = {"trainticket-service-25": {("Warning", "BackOff", "kubelet")}}
OF_A_MESH = re.compile(r"(?m)^.*(istio|:15021).*\n|^  istio-\S+:\n(    .*\n)*")
"""The real pods of one application have a service mesh's containers too."""


def real_description(case):
    name = json.loads((CASES / case / "metadata.json").read_text())["result"]["fault_object"].partition("/")[
        2
    ]
    outputs = gzip.decompress((CASES / case / "kubectl.txt.gz").read_bytes()).decode().split("$ kubectl ")
    return max(
        (each for each in outputs if each.startswith(f"describe pods {name}-")),
        key=lambda text: text.count("Warning"),
    )


def reading(description):
    text = OF_A_MESH.sub("", re.sub(r"(?m)^  istio-\S+:\n(    .*\n)*", "", description))
    events = set(re.findall(r"(?m)^  (Normal|Warning) +(\w+) .* (kubelet|default-scheduler) ", text))
    states = re.findall(r"(?m)^    ((?:Last )?State): +(\w+)\n(?: +Reason: +(\w+))?", text)
    return {
        "phase": re.findall(r"(?m)^Status: +(\w+)", text),
        "states": states,
        # Whether a node had the image already is chance.
        "events": {
            each for each in events if each[1] != "Pulling" or ("Normal", "Pulled", "kubelet") not in events
        },
    }


@pytest.mark.parametrize("case", FAULTS)
def test_a_pod_is_described_as_on_the_real_cluster(cluster, case):
    container, pod, ticks = FAULTS[case]
    cluster.run(case, container, pod)
    if ticks:
        cluster.wait(ticks)
    ours, real = reading(cluster.sh(f"kubectl describe pods -l app={case}")), reading(real_description(case))
    assert ours == real | CAUGHT_IN_PASSING.get(case, {}) | {
        "events": real["events"] | NOT_YET.get(case, set())
    }
