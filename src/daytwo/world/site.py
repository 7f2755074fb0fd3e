"""Lays out one world's addresses, folders and credentials, and starts its programs.

This module imports little, so that the control plane is already booting while Python loads the rest.
"""

import json
import os
import secrets
import signal
import socket
from enum import IntEnum
from pathlib import Path

import bcrypt

from daytwo.world import postgres_data
from daytwo.world.authority import Authority
from daytwo.world.errors import WorldError
from daytwo.world.programs import Programs
from daytwo.world.server import Server

FILES = Path(__file__).parent / "cluster_files"
KUBE_USERS = {
    "admin": "platform-admin,1,system:masters",
    "executor": "daytwo:executor,2",
    "candidate": "daytwo:candidate,3",
}
DATABASE_ROLES = ("admin", "operator", "reader", "api", "worker", "reporting", "batch", "migrator")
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
NOBODY = 65534


class Port(IntEnum):
    """Below the ephemeral range, and away from the defaults that a developer's own servers may hold."""

    APISERVER = 26443
    KUBELET = 26444
    POSTGRES = 26445
    VALKEY = 26446
    S3 = 26447
    S3_CONSOLE = 26448
    PROMETHEUS = 26449
    JAEGER = 26450
    ZIPKIN = 26451
    PROXY = 26452
    COLLECTOR = 26453
    PROVIDER = 26454


def _claim_address() -> tuple[str, socket.socket]:
    """A loopback address that no other world holds, for as long as the socket is open."""
    for _ in range(100):
        host = f"127.{100 + secrets.randbelow(150)}.{secrets.randbelow(256)}.1"
        claim = socket.socket(socket.AF_UNIX)
        try:
            claim.bind(f"\0daytwo-{host}")
        except OSError:
            claim.close()
        else:
            return host, claim
    raise WorldError("no private loopback address is free")


class Site:
    def __init__(self, programs: Programs, scratch: Path) -> None:
        self.programs = programs
        self.root = scratch / "world"
        self.root.mkdir()
        self.postgres_user = NOBODY if os.geteuid() == 0 else None
        if self.postgres_user:
            scratch.chmod(0o711)
        self.host, self._claim = _claim_address()
        self.authority = Authority(self.folder("keys"), self.host)
        self.kube_tokens = {user: secrets.token_hex(20) for user in KUBE_USERS}
        self.passwords = {
            name: secrets.token_hex(16) for name in (*DATABASE_ROLES, "valkey", "s3", "prometheus", "world")
        }
        self.kube_url = f"https://{self.host}:{Port.APISERVER}"
        self.audit_log = self.folder("kube") / "audit.log"
        self.rules_file = self.folder("prometheus") / "rules.yaml"
        self.servers: dict[str, Server] = {}

    def folder(self, name: str) -> Path:
        path = self.root / name
        path.mkdir(mode=0o700, exist_ok=True)
        return path

    def url(self, port: Port, credentials: str = "") -> str:
        return f"http://{credentials}{'@' if credentials else ''}{self.host}:{port}"

    def launch(self) -> None:
        """Starts everything that needs nothing else, the slowest first."""
        for make in (self._etcd, self._apiserver, self._minio, self._postgres, self._valkey):
            self._start(make())
        self._start(self._prometheus())
        self._start(self._jaeger())

    def launch_controllers(self) -> None:
        """Call it once the API server is healthy, or they back off for a second."""
        kubeconfig = self.folder("kube") / "kubeconfig"
        cluster = {"server": self.kube_url, "certificate-authority": str(self.authority.certificate)}
        config = {
            "clusters": [{"name": "c", "cluster": cluster}],
            "users": [{"name": "u", "user": {"token": self.kube_tokens["admin"]}}],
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
        controllers = "--controllers=deployment,replicaset,job,garbagecollector,endpoint"
        self._start(self._go("kube-controller-manager", "kube", *shared, controllers))
        self._start(self._go("kube-scheduler", "kube", *shared))

    def stop(self) -> None:
        # Postgres frees its shared memory only if it is allowed to stop.
        postgres = self.servers.get("postgres")
        if postgres and postgres.process:
            postgres.send(signal.SIGQUIT)
            postgres.process.wait()
        for server in self.servers.values():
            server.send(signal.SIGKILL)
        for server in self.servers.values():
            server.kill()
        self._claim.close()

    def _start(self, server: Server) -> None:
        self.servers[server.name] = server
        server.start()

    def _go(self, program: str, folder: str, *arguments: str, **environment: str) -> Server:
        # With more threads than it has work for, a Go program spins.
        settings = {"GOMAXPROCS": "1", **environment}
        return Server([self.programs.path(program), *arguments], self.folder(folder), settings)

    def _etcd(self) -> Server:
        # Unix sockets in a private folder stand in for credentials.
        return self._go(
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

    def _apiserver(self) -> Server:
        keys, tokens = self.authority, self.folder("kube") / "tokens.csv"
        tokens.write_text("".join(f"{self.kube_tokens[user]},{row}\n" for user, row in KUBE_USERS.items()))
        return self._go(
            "kube-apiserver",
            "kube",
            f"--etcd-servers=unix://{self.folder('kube')}/etcd:1",
            f"--bind-address={self.host}",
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
            f"--audit-log-path={self.audit_log}",
            f"--runtime-config={','.join(f'{api}=false' for api in UNUSED_APIS)}",
            f"--disable-admission-plugins={UNUSED_ADMISSION}",
            "--feature-gates=DynamicResourceAllocation=false",
            "--enable-priority-and-fairness=false",
            "--profiling=false",
            "--watch-cache=false",  # Filling fifty caches costs more than the few watches here ever do.
            "--etcd-count-metric-poll-period=0",
            GOGC="off",  # A third of its start went into collecting garbage. The limit still bounds it.
            GOMEMLIMIT="280MiB",
            GOMAXPROCS="2",
        )

    def _minio(self) -> Server:
        (self.folder("minio") / "data" / "receipts").mkdir(parents=True)
        return self._go(
            "minio",
            "minio",
            "server",
            "data",
            "--quiet",
            f"--address={self.host}:{Port.S3}",
            f"--console-address={self.host}:{Port.S3_CONSOLE}",
            MINIO_ROOT_USER="shop",
            MINIO_ROOT_PASSWORD=self.passwords["s3"],
            MINIO_BROWSER="off",
            MINIO_UPDATE="off",
            MINIO_CALLHOME_ENABLE="off",
            MINIO_API_ODIRECT="off",
            MINIO_CI_CD="on",  # Lets it use a folder on the root disk, and keeps its buffers small.
        )

    def _postgres(self) -> Server:
        folder = self.folder("postgres")
        postgres_data.prepare(self.programs, folder, self.postgres_user)
        command: list[str | Path] = [self.programs.path("postgres"), "-D", folder / "data", "-k", folder]
        command += ["-h", self.host, "-p", str(Port.POSTGRES)]
        return Server(command, folder, user=self.postgres_user, stop_signal=signal.SIGINT)

    def _valkey(self) -> Server:
        settings = self.folder("valkey") / "valkey.conf"
        settings.write_text(
            f"bind {self.host}\nport {Port.VALKEY}\nrequirepass {self.passwords['valkey']}\n"
            'save ""\nappendonly yes\nappendfsync no\n'
        )
        return Server([self.programs.path("valkey-server"), settings], self.folder("valkey"))

    def _prometheus(self) -> Server:
        folder = self.folder("prometheus")
        hashed = bcrypt.hashpw(self.passwords["prometheus"].encode(), bcrypt.gensalt(4)).decode()
        (folder / "web.yaml").write_text(json.dumps({"basic_auth_users": {"world": hashed}}))
        (folder / "prometheus.yaml").write_bytes((FILES / "prometheus.yaml").read_bytes())
        self.rules_file.write_text("groups: []\n")
        return self._go(
            "prometheus",
            "prometheus",
            "--config.file=prometheus.yaml",
            "--web.config.file=web.yaml",
            f"--web.listen-address={self.host}:{Port.PROMETHEUS}",
            "--web.enable-remote-write-receiver",
            "--web.enable-lifecycle",
            "--log.level=warn",
        )

    def _jaeger(self) -> Server:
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
        return self._go(
            "jaeger-all-in-one",
            "jaeger",
            *(f"--{flag}={self.host}:{26460 + number}" for number, flag in enumerate(unused)),
            f"--reporter.grpc.host-port={self.host}:26461",
            f"--query.http-server.host-port={self.host}:{Port.JAEGER}",
            f"--collector.zipkin.host-port={self.host}:{Port.ZIPKIN}",
            "--memory.max-traces=2000",
            "--log-level=warn",
            JAEGER_DISABLED="true",
        )
