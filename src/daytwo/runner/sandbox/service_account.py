"""What an agent that was written to run in a pod looks for. It leads where the kubeconfig leads."""

import base64
import json
from pathlib import Path
from urllib.parse import urlsplit

FOLDER = Path("/var/run/secrets/kubernetes.io/serviceaccount")


def write(folder: Path, kubeconfig: str) -> dict[str, str]:
    """Writes the account's files, and returns the variables that go with them."""
    config = json.loads(kubeconfig)
    cluster = config["clusters"][0]["cluster"]
    files = {
        "token": config["users"][0]["user"]["token"].encode(),
        "ca.crt": base64.b64decode(cluster["certificate-authority-data"]),
        "namespace": config["contexts"][0]["context"]["namespace"].encode(),
    }
    for name, content in files.items():
        (folder / name).touch(mode=0o600)
        (folder / name).write_bytes(content)
    server = urlsplit(cluster["server"])
    return {"KUBERNETES_SERVICE_HOST": str(server.hostname), "KUBERNETES_SERVICE_PORT": str(server.port)}
