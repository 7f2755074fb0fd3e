"""How each of the real programs is started."""

import json
import os
import signal
from pathlib import Path

import bcrypt

from daytwo.world import postgres_data
from daytwo.world.layout import FILES, KUBE_USERS, Layout, Port
from daytwo.world.server import Server

REPLAY_FOLDER = "alert-replay"
UNUSED_APIS = (
    "admissionregistration.k8s.io/v1",
    "certificates.k8s.io/v1",
    "flowcontrol.apiserver.k8s.io/v1",
    "node.k8s.io/v1",
    "resource.k8s.io/v1",
)
UNUSED_ADMISSION = (
    "TaintNodesByCondition,DefaultTolerationSeconds,ServiceAccount,RuntimeClass,CertificateApproval,"
    "CertificateSigning,CertificateSubjectRestriction,MutatingAdmissionWebhook,ValidatingAdmissionWebhook,"
    "ValidatingAdmissionPolicy,MutatingAdmissionPolicy,PodSecurity"
)


def _go(site: Layout, program: str, folder: str, *arguments: str, **environment: str) -> Server:
    # With more threads than it has work for, a Go program spins.
    settings = {"GOMAXPROCS": "1", **environment}
    return Server([site.programs.path(program), *arguments], site.folder(folder), settings)


def etcd(site: Layout) -> Server:
    # Unix sockets in a private folder stand in for credentials.
    return _go(
        site,
        "etcd",
        "kube",
        "--data-dir=etcd",
        "--listen-client-urls=unix://etcd:1",
        "--advertise-client-urls=unix://etcd:1",
        "--listen-peer-urls=unix://etcd:2",
        "--initial-advertise-peer-urls=unix://etcd:2",
        "--initial-cluster=default=unix://etcd:2",
        "--heartbeat-interval=40",
        "--election-timeout=200",
        "--enable-grpc-gateway=false",
        "--logger=zap",
        "--log-level=warn",
        ETCD_UNSUPPORTED_ARCH="arm64" if os.uname().machine == "aarch64" else "",
    )


def apiserver(site: Layout) -> Server:
    keys, tokens = site.authority, site.folder("kube") / "tokens.csv"
    tokens.write_text("".join(f"{site.kube_tokens[user]},{row}\n" for user, row in KUBE_USERS.items()))
    return _go(
        site,
        "kube-apiserver",
        "kube",
        f"--etcd-servers=unix://{site.folder('kube')}/etcd:1",
        f"--bind-address={site.host}",
        f"--secure-port={Port.APISERVER}",
        "--advertise-address=127.0.0.1",
        "--endpoint-reconciler-type=none",
        "--service-cluster-ip-range=127.96.0.0/16",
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
        f"--token-auth-file={tokens}",
        "--anonymous-auth=false",
        "--authorization-mode=RBAC",
        f"--audit-policy-file={FILES / 'audit-policy.yaml'}",
        f"--audit-log-path={site.audit_log}",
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


def minio(site: Layout) -> Server:
    (site.folder("minio") / "data" / "receipts").mkdir(parents=True)
    return _go(
        site,
        "minio",
        "minio",
        "server",
        "data",
        "--quiet",
        f"--address={site.host}:{Port.S3}",
        f"--console-address={site.host}:{Port.S3_CONSOLE}",
        MINIO_ROOT_USER="shop",
        MINIO_ROOT_PASSWORD=site.passwords["s3"],
        MINIO_BROWSER="off",
        MINIO_UPDATE="off",
        MINIO_CALLHOME_ENABLE="off",
        MINIO_API_ODIRECT="off",
        MINIO_CI_CD="on",  # Lets it use a folder on the root disk, and keeps its buffers small.
    )


def postgres(site: Layout) -> Server:
    folder = site.folder("postgres")
    postgres_data.prepare(site.programs, folder, site.postgres_user)
    command: list[str | Path] = [site.programs.path("postgres"), "-D", folder / "data", "-k", folder]
    command += ["-h", site.host, "-p", str(Port.POSTGRES)]
    # A greedy statement then fails by itself, before the kernel kills a process of the world for it.
    return Server(command, folder, user=site.postgres_user, stop_signal=signal.SIGINT, most_bytes=256 << 20)


def valkey(site: Layout) -> Server:
    settings = site.folder("valkey") / "valkey.conf"
    settings.write_text(
        f"bind {site.host}\nport {Port.VALKEY}\nrequirepass {site.passwords['valkey']}\n"
        'save ""\nappendonly yes\nappendfsync no\n'
    )
    return Server([site.programs.path("valkey-server"), settings], site.folder("valkey"))


def prometheus(site: Layout) -> Server:
    return _prometheus(site, "prometheus", Port.PROMETHEUS)


def replay_prometheus(site: Layout) -> Server:
    """Its series lie days apart, and must not be compacted while they are read."""
    return _prometheus(
        site,
        REPLAY_FOLDER,
        Port.REPLAY,
        "--storage.tsdb.min-block-duration=1y",
        "--storage.tsdb.max-block-duration=1y",
    )


def _prometheus(site: Layout, place: str, port: Port, *more: str) -> Server:
    folder = site.folder(place)
    hashed = bcrypt.hashpw(site.passwords["prometheus"].encode(), bcrypt.gensalt(4)).decode()
    (folder / "web.yaml").write_text(json.dumps({"basic_auth_users": {"world": hashed}}))
    (folder / "prometheus.yaml").write_bytes((FILES / "prometheus.yaml").read_bytes())
    (folder / site.rules_file.name).write_text("groups: []\n")
    return _go(
        site,
        "prometheus",
        place,
        "--config.file=prometheus.yaml",
        "--web.config.file=web.yaml",
        f"--web.listen-address={site.host}:{port}",
        "--web.enable-remote-write-receiver",
        "--web.enable-lifecycle",
        # A reload waits for the rule that is being evaluated, and a tick for the reload.
        "--query.timeout=15s",
        "--query.max-samples=2000000",
        "--log.level=warn",
        *more,
    )


def jaeger(site: Layout) -> Server:
    unused = (
        "admin.http.host-port",
        "collector.grpc-server.host-port",
        "collector.http-server.host-port",
        "http-server.host-port",
        "processor.jaeger-binary.server-host-port",
        "processor.jaeger-compact.server-host-port",
        "processor.zipkin-compact.server-host-port",
        "query.grpc-server.host-port",
    )
    return _go(
        site,
        "jaeger-all-in-one",
        "jaeger",
        *(f"--{flag}={site.host}:{26460 + number}" for number, flag in enumerate(unused)),
        f"--reporter.grpc.host-port={site.host}:26461",
        f"--query.http-server.host-port={site.host}:{Port.JAEGER}",
        f"--collector.zipkin.host-port={site.host}:{Port.ZIPKIN}",
        "--memory.max-traces=2000",
        "--log-level=warn",
        JAEGER_DISABLED="true",
    )


def controllers(site: Layout) -> list[Server]:
    kubeconfig = site.folder("kube") / "kubeconfig"
    cluster = {"server": site.kube_url, "certificate-authority": str(site.authority.certificate)}
    config = {
        "clusters": [{"name": "c", "cluster": cluster}],
        "users": [{"name": "u", "user": {"token": site.kube_tokens["admin"]}}],
        "contexts": [{"name": "x", "context": {"cluster": "c", "user": "u"}}],
        "current-context": "x",
    }
    kubeconfig.write_text(json.dumps(config))
    shared = [
        f"--kubeconfig={kubeconfig}",
        "--leader-elect=false",
        "--secure-port=0",
        "--kube-api-qps=1000",
        "--kube-api-burst=1000",
        "--feature-gates=DynamicResourceAllocation=false",
    ]
    wanted = "--controllers=deployment,replicaset,job,garbagecollector,endpoint"
    return [
        _go(site, "kube-controller-manager", "kube", *shared, wanted),
        _go(site, "kube-scheduler", "kube", *shared),
    ]
