"""Fills an empty control plane with what is not in git: namespaces, nodes, RBAC, secrets and our kinds."""

import asyncio
import contextlib

import aiohttp

from daytwo.world import desired
from daytwo.world.blueprint import Blueprint, render
from daytwo.world.errors import log_tail, until
from daytwo.world.kube import Kube, KubeError
from daytwo.world.layout import FILES, Port
from daytwo.world.node_health import BREAKER
from daytwo.world.nodes import machines
from daytwo.world.refs import Object, collection_path
from daytwo.world.repository import URL
from daytwo.world.site import Site


async def _await_path(site: Site, kube: Kube, path: str) -> None:
    async def answers() -> bool:
        for name in ("etcd", "kube-apiserver"):
            site.servers[name].check()
        with contextlib.suppress(aiohttp.ClientError, KubeError):
            await kube.request("GET", path)
            return True
        return False

    await until(
        answers, lambda: f"{path}. The API server's log ends:\n{log_tail(site.servers['kube-apiserver'].log)}"
    )


def _plain(kind: str, name: str, **more: object) -> Object:
    return {"apiVersion": "v1", "kind": kind, "metadata": {"name": name}, **more}


async def fill(site: Site, kube: Kube, blueprint: Blueprint, webhook_secret: str) -> None:
    in_secret = ("api", "worker", "reporting", "batch", "migrator", "valkey", "s3")
    platform = render(
        FILES / "platform.yaml.j2",
        namespaces=desired.NAMESPACES,
        credentials={**{name: site.passwords[name] for name in in_secret}, "webhook": webhook_secret},
        secrets=blueprint.secrets,
        host=site.host,
        kubelet_port=int(Port.KUBELET),
        repo_url=URL,
    )
    *inside, application = desired.documents("platform", platform)
    if any(blueprint.nodes.values()):
        breaker = _plain("ConfigMap", BREAKER.name, data={"status": "CLOSED"})
        breaker["metadata"]["namespace"] = BREAKER.namespace
        inside.append(breaker)
    first = [
        *desired.documents("definitions", (FILES / "definitions.yaml").read_text()),
        *(_plain("Namespace", name) for name in desired.NAMESPACES),
        *(
            machines.node(name, number, site.host, Port.KUBELET, gpus)
            for number, (name, gpus) in enumerate(blueprint.nodes.items())
        ),
    ]
    await _await_path(site, kube, "/api/v1/namespaces/kube-system")
    await asyncio.gather(*map(kube.create, first))
    await _await_path(site, kube, "/api/v1/namespaces/default/services/kubernetes")
    await asyncio.gather(*map(kube.create, inside))
    for kind in ("application", "rollout"):
        await _await_path(site, kube, collection_path(kind))
    await kube.create(application)


async def start_controllers(site: Site, kube: Kube) -> None:
    """The API server serves for a second before it calls itself healthy, and only the controllers care."""
    await _await_path(site, kube, "/healthz")
    site.launch_controllers()
