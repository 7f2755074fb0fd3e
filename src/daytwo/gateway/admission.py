"""What a candidate is given to reach the gateway. One token serves every way in."""

import base64
import json
from dataclasses import dataclass

from daytwo.platform.profile import Profile


@dataclass(frozen=True)
class Admission:
    environment: dict[str, str]
    kubeconfig: str


def admission(profile: Profile, token: str, http_url: str, kube_url: str, ca_pem: bytes) -> Admission:
    name, private = profile.name, f"{http_url}/t/{token}"
    git = {
        f"url.{private}/.insteadOf": profile.repository_url.removesuffix(f"{name}.git"),
        "user.name": "responder",
        "user.email": f"responder@{profile.domain}",
    }
    environment = {
        "DAYTWO_URL": http_url,
        "DAYTWO_TOKEN": token,
        "DAYTWO_MCP_URL": f"{http_url}/mcp",
        "DAYTWO_GIT_URL": f"{private}/{name}.git",
        "PROMETHEUS_URL": f"{private}/prometheus",
        "JAEGER_URL": f"{private}/jaeger",
        "LOKI_URL": f"{private}/loki",
        "ALERTMANAGER_URL": f"{private}/alertmanager",
        "GRAFANA_URL": f"{private}/grafana",
        "GITHUB_API_URL": f"{private}/github",
        "GITHUB_TOKEN": token,
        "PAGERDUTY_URL": f"{private}/pagerduty",
        "PAGERDUTY_ROUTING_KEY": token,
        "GIT_CONFIG_COUNT": str(len(git)),
    }
    for number, (key, value) in enumerate(git.items()):
        environment |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    authority = base64.b64encode(ca_pem).decode()
    kubeconfig = {
        "apiVersion": "v1",
        "kind": "Config",
        "clusters": [
            {"name": name, "cluster": {"server": kube_url, "certificate-authority-data": authority}}
        ],
        "users": [{"name": "responder", "user": {"token": token}}],
        "contexts": [{"name": name, "context": {"cluster": name, "user": "responder", "namespace": name}}],
        "current-context": name,
    }
    return Admission(environment, json.dumps(kubeconfig, indent=1))
