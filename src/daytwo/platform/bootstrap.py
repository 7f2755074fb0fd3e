"""Fills an empty control plane with what is not in git: namespaces, nodes, RBAC, secrets and our kinds."""

import asyncio
import contextlib
from pathlib import Path

import aiohttp

from daytwo.platform.blueprint import Blueprint, render
from daytwo.platform.delivery import desired
from daytwo.platform.errors import log_tail, until
from daytwo.platform.kube.client import Kube, KubeError
from daytwo.platform.kube.pod_limits import pod_spec
from daytwo.platform.kube.refs import Object, Ref, collection_path, dig
from daytwo.platform.kube.settling import STORAGE_CLASS
from daytwo.platform.network.addresses import dns_address
from daytwo.platform.node import machines
from daytwo.platform.node.claims import DRIVER
from daytwo.platform.node.health import BREAKER
from daytwo.platform.programs.layout import Port
from daytwo.platform.programs.site import Site
from daytwo.platform.programs.specs import coredns
from daytwo.platform.yaml_files import ManifestError, documents

FILES = Path(__file__).parent / "files"
AT_ONCE = 8
POD_SECURITY = {"pod-security.kubernetes.io/enforce": "baseline"}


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


async def _create_all(kube: Kube, objects: list[Object]) -> None:
    """A few at once, since each further one would cost a TLS handshake, which is dearer than the request."""
    waiting = iter(objects)

    async def work() -> None:
        for obj in waiting:
            await kube.create(obj)

    await asyncio.gather(*(work() for _ in range(AT_ONCE)))


def _plain(kind: str, name: str, **more: object) -> Object:
    return {"apiVersion": "v1", "kind": kind, "metadata": {"name": name}, **more}


def own_manifests(site: Site) -> dict[str, str]:
    """What the platform keeps in every application's repository."""
    address = dns_address(site.has_namespaces)
    return {
        "apps/kube-system/coredns.yaml": render(
            FILES / "coredns.yaml.j2", address=address, image=coredns.SPEC.image
        )
    }


def _accounts(blueprint: Blueprint) -> list[Ref]:
    """Each namespace's default one, and those that the first manifests use and do not define."""
    profile, defined = blueprint.profile, set[Ref]()
    used = {Ref("serviceaccount", namespace, "default") for namespace in profile.namespaces}
    for path, text in blueprint.files.items():
        with contextlib.suppress(ManifestError):  # It may be the incident.
            for ref, obj in desired.manifests(
                profile, {path: text} if "erviceAccount" in text else {}
            ).items():
                defined.add(ref)
                if name := dig(pod_spec(obj), "serviceAccountName"):
                    used.add(Ref("serviceaccount", ref.namespace, name))
    return sorted(used - defined)


async def fill(site: Site, kube: Kube, blueprint: Blueprint) -> None:
    profile = blueprint.profile
    secrets = {Ref.parse(f"secret/{name}", profile.name): data for name, data in blueprint.secrets.items()}
    platform = render(
        FILES / "platform.yaml.j2",
        profile=profile,
        secrets=secrets,
        secret_namespaces=sorted({profile.name, *(each.namespace for each in secrets)}),
        nodes=blueprint.nodes,
        accounts=_accounts(blueprint),
        storage_class=STORAGE_CLASS,
        driver=DRIVER,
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
        *(
            _plain("Namespace", name, metadata={"name": name, "labels": POD_SECURITY})
            for name in profile.namespaces
        ),
        *(
            machines.node(name, number, site.host, Port.KUBELET, gpus, blueprint.pools.get(name, ""))
            for number, (name, gpus) in enumerate({machines.CONTROL_PLANE: 0, **blueprint.nodes}.items())
        ),
    ]
    await _await_path(site, kube, "/api/v1/namespaces/kube-system")
    await _create_all(kube, first)
    await _await_path(site, kube, "/api/v1/namespaces/default/services/kubernetes")
    await _create_all(kube, inside)
    for kind in ("application", "rollout"):
        await _await_path(site, kube, collection_path(kind))
    await kube.create(application)
