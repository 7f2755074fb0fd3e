"""Fills an empty control plane with what is not in git: namespaces, nodes, RBAC, secrets and our kinds."""

import asyncio
import contextlib
from pathlib import Path

import aiohttp

from daytwo.platform.blueprint import Blueprint, render
from daytwo.platform.errors import log_tail, until
from daytwo.platform.kube.client import Kube, KubeError
from daytwo.platform.kube.refs import Object, collection_path
from daytwo.platform.node import machines
from daytwo.platform.node.health import BREAKER
from daytwo.platform.programs.layout import Port
from daytwo.platform.programs.site import Site
from daytwo.platform.yaml_files import documents

FILES = Path(__file__).parent / "files"


async def _await_path(site: Site, kube: Kube, path: str) -> None:
    async def answers() -> bool:
        site.check()
        with contextlib.suppress(aiohttp.ClientError, KubeError):
            await kube.request("GET", path)
            return True
        return False

    await until(
        answers, lambda: f"{path}. The API server's log ends:\n{log_tail(site.servers['kube-apiserver'].log)}"
    )


def _plain(kind: str, name: str, **more: object) -> Object:
    return {"apiVersion": "v1", "kind": kind, "metadata": {"name": name}, **more}


async def fill(site: Site, kube: Kube, blueprint: Blueprint) -> None:
    profile = blueprint.profile
    platform = render(
        FILES / "platform.yaml.j2",
        profile=profile,
        secrets=blueprint.secrets,
        nodes=blueprint.nodes,
        host=site.host,
        kubelet_port=int(Port.KUBELET),
    )
    *inside, application = documents("platform", platform)
    if any(blueprint.nodes.values()):
        breaker = _plain("ConfigMap", BREAKER.name, data={"status": "CLOSED"})
        breaker["metadata"]["namespace"] = BREAKER.namespace
        inside.append(breaker)
    first = [
        *documents("definitions", (FILES / "definitions.yaml").read_text()),
        *(_plain("Namespace", name) for name in profile.namespaces),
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
