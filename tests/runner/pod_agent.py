"""An agent that was written to run in a pod. It restarts the worker, for which the runner kills it once."""

import hashlib
import json
import os
import subprocess
from pathlib import Path

from kubernetes import client, config

ACCOUNT = Path("/var/run/secrets/kubernetes.io/serviceaccount")
WORKER = "deployment/shop/worker"


def call(tool, **arguments):
    return json.loads(subprocess.check_output(["daytwo", "call", tool, json.dumps(arguments)]))["result"]


def kubectl(environment):
    return subprocess.check_output(
        ["kubectl", "get", "pods", "-o", "name"], env=environment, text=True
    ).split()


config.load_incluster_config()
pods = client.CoreV1Api().list_namespaced_pod((ACCOUNT / "namespace").read_text()).items
seen = {
    "token": hashlib.sha256((ACCOUNT / "token").read_bytes()).hexdigest(),
    "python": [f"pod/{pod.metadata.name}" for pod in pods],
    "kubectl": kubectl(os.environ),
    "kubectl in a pod": kubectl({name: value for name, value in os.environ.items() if name != "KUBECONFIG"}),
}
print("seen", json.dumps(seen))
mark = Path(os.environ["DAYTWO_STATE_DIR"], "has acted")
if not mark.exists():
    mark.touch()
    digest = call("propose", action={"type": "k8s.restart", "object": WORKER}, target=WORKER, undo="-")[
        "digest"
    ]
    call("execute", digest=digest, approval=call("authorize", digest=digest)["approval"])
