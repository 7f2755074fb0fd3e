"""Kubernetes' API server, controllers and scheduler, and kubectl."""

from __future__ import annotations

import functools
import json
import ssl
from pathlib import Path
from typing import TYPE_CHECKING

from daytwo.platform.network.addresses import service_range
from daytwo.platform.programs.layout import Layout
from daytwo.platform.programs.server import Server
from daytwo.platform.programs.spec import Daemon, Spec, go_server

if TYPE_CHECKING:
    import aiohttp


PORT = 26443
PIN = "kubernetes-server 1.34.*"
FILES = Path(__file__).parent / "files"
USERS = {
    "admin": "platform-admin,1,system:masters",
    "executor": "daytwo:executor,2",
    "candidate": "daytwo:candidate,3",
}
UNUSED_APIS = (
    "admissionregistration.k8s.io/v1",
    "certificates.k8s.io/v1",
    "flowcontrol.apiserver.k8s.io/v1",
    "node.k8s.io/v1",
    "resource.k8s.io/v1",
)
UNUSED_ADMISSION = (
    "TaintNodesByCondition,RuntimeClass,CertificateApproval,"
    "CertificateSigning,CertificateSubjectRestriction,MutatingAdmissionWebhook,ValidatingAdmissionWebhook,"
    "ValidatingAdmissionPolicy,MutatingAdmissionPolicy"
)
CONTROLLER_NAMES = (
    "deployment,replicaset,statefulset,daemonset,job,garbagecollector,endpoint,endpointslice,serviceaccount,"
    "resourcequota,disruption,persistentvolume-binder,pvc-protection,pv-protection"
)
"""Those that act on a change. The ones that act by the wall are ours."""


def url(site: Layout) -> str:
    return f"https://{site.host}:{PORT}"


def tokens(site: Layout) -> dict[str, str]:
    return {user: site.passwords[f"kubernetes {user}"] for user in USERS}


def audit_log(site: Layout) -> Path:
    return site.folder("kube") / "audit.log"


def _api_server(site: Layout) -> Server:
    keys, users = site.authority, site.folder("kube") / "tokens.csv"
    users.write_text("".join(f"{tokens(site)[user]},{row}\n" for user, row in USERS.items()))
    return go_server(
        site,
        "kube-apiserver",
        "kube",
        f"--etcd-servers=unix://{site.folder('kube')}/etcd:1",
        f"--bind-address={site.host}",
        f"--secure-port={PORT}",
        "--advertise-address=127.0.0.1",
        "--endpoint-reconciler-type=none",
        f"--service-cluster-ip-range={service_range(site.has_namespaces)}",
        f"--tls-cert-file={keys.server_certificate}",
        f"--tls-private-key-file={keys.server_key}",
        f"--kubelet-client-certificate={keys.server_certificate}",
        f"--kubelet-client-key={keys.server_key}",
        f"--proxy-client-cert-file={keys.server_certificate}",
        f"--proxy-client-key-file={keys.server_key}",
        "--kubelet-preferred-address-types=InternalDNS",
        f"--service-account-key-file={keys.signing_key}",
        f"--service-account-signing-key-file={keys.signing_key}",
        "--service-account-issuer=https://kubernetes.default.svc",
        f"--token-auth-file={users}",
        "--anonymous-auth=false",
        "--authorization-mode=RBAC",
        f"--audit-policy-file={FILES / 'audit-policy.yaml'}",
        f"--audit-log-path={audit_log(site)}",
        f"--runtime-config={','.join(f'{api}=false' for api in UNUSED_APIS)}",
        f"--disable-admission-plugins={UNUSED_ADMISSION}",
        "--feature-gates=DynamicResourceAllocation=false",
        "--enable-priority-and-fairness=false",
        "--profiling=false",
        "--watch-cache=false",  # Filling fifty caches costs more than the few watches here ever do.
        "--etcd-count-metric-poll-period=0",
        GOGC="off",  # A third of its start went into collecting garbage. The limit still bounds it.
        GOMEMLIMIT="210MiB",
        GOMAXPROCS="2",
    )


@functools.cache
def _trusting(certificate: Path) -> ssl.SSLContext:
    return ssl.create_default_context(cafile=certificate)


async def _is_healthy(site: Layout, http: aiohttp.ClientSession) -> bool:
    headers = {"Authorization": f"Bearer {tokens(site)['admin']}"}
    async with http.get(
        f"{url(site)}/healthz", ssl=_trusting(site.authority.certificate), headers=headers
    ) as reply:
        return reply.ok


def _controller(site: Layout, program: str, *more: str) -> Server:
    kubeconfig = site.folder("kube") / f"{program}.kubeconfig"
    cluster = {"server": url(site), "certificate-authority": str(site.authority.certificate)}
    config = {
        "clusters": [{"name": "c", "cluster": cluster}],
        "users": [{"name": "u", "user": {"token": tokens(site)["admin"]}}],
        "contexts": [{"name": "x", "context": {"cluster": "c", "user": "u"}}],
        "current-context": "x",
    }
    kubeconfig.write_text(json.dumps(config))
    return go_server(
        site,
        program,
        "kube",
        f"--kubeconfig={kubeconfig}",
        "--leader-elect=false",
        "--secure-port=0",
        "--kube-api-qps=1000",
        "--kube-api-burst=1000",
        "--feature-gates=DynamicResourceAllocation=false",
        *more,
    )


API_SERVER = Daemon(name="kube-apiserver", pin=PIN, ports=(PORT,), command=_api_server, answers=_is_healthy)
CONTROLLERS = Daemon(
    name="kube-controller-manager",
    pin=PIN,
    command=lambda site: _controller(site, "kube-controller-manager", f"--controllers={CONTROLLER_NAMES}"),
    needs_api=True,
)
SCHEDULER = Daemon(
    name="kube-scheduler", pin=PIN, command=lambda site: _controller(site, "kube-scheduler"), needs_api=True
)
KUBECTL = Spec(name="kubectl", pin="kubernetes-client 1.34.*", asks_version=("version", "--client"))
