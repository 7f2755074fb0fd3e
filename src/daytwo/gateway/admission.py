"""What a candidate is given to reach the gateway. One token serves every way in."""

import base64
import json
from dataclasses import dataclass

from daytwo.world import repository


@dataclass(frozen=True)
class Admission:
    environment: dict[str, str]
    kubeconfig: str


def admission(token: str, http_url: str, kube_url: str, ca_pem: bytes) -> Admission:
    private = f"{http_url}/t/{token}"
    git = {
        f"url.{private}/shop.git.insteadOf": repository.URL,
        "user.name": "responder",
        "user.email": "responder@shop.example",
    }
    environment = {
        "DAYTWO_URL": http_url,
        "DAYTWO_TOKEN": token,
        "DAYTWO_MCP_URL": f"{http_url}/mcp",
        "DAYTWO_GIT_URL": f"{private}/shop.git",
        "PROMETHEUS_URL": f"{private}/prometheus",
        "JAEGER_URL": f"{private}/jaeger",
        "GIT_CONFIG_COUNT": str(len(git)),
    }
    for number, (key, value) in enumerate(git.items()):
        environment |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    authority = base64.b64encode(ca_pem).decode()
    kubeconfig = {
        "apiVersion": "v1",
        "kind": "Config",
        "clusters": [
            {"name": "shop", "cluster": {"server": kube_url, "certificate-authority-data": authority}}
        ],
        "users": [{"name": "responder", "user": {"token": token}}],
        "contexts": [
            {"name": "shop", "context": {"cluster": "shop", "user": "responder", "namespace": "shop"}}
        ],
        "current-context": "shop",
    }
    return Admission(environment, json.dumps(kubeconfig, indent=1))
