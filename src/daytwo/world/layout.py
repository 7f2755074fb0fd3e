"""One world's addresses, folders and credentials."""

import os
import secrets
import socket
from enum import IntEnum
from pathlib import Path

from daytwo.world.authority import Authority
from daytwo.world.errors import WorldError
from daytwo.world.programs import Programs

FILES = Path(__file__).parent / "cluster_files"
KUBE_USERS = {
    "admin": "platform-admin,1,system:masters",
    "executor": "daytwo:executor,2",
    "candidate": "daytwo:candidate,3",
}
DATABASE_ROLES = ("admin", "operator", "reader", "api", "worker", "reporting", "batch", "migrator")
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
    REPLAY = 26455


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


class Layout:
    def __init__(self, programs: Programs, scratch: Path) -> None:
        self.programs = programs
        self.root = scratch / "world"
        self.root.mkdir()
        self.postgres_user = NOBODY if os.geteuid() == 0 else None
        if self.postgres_user:
            scratch.chmod(0o711)
        self.host, self.claim = _claim_address()
        self.authority = Authority(self.folder("keys"), self.host)
        self.kube_tokens = {user: secrets.token_hex(20) for user in KUBE_USERS}
        self.passwords = {
            name: secrets.token_hex(16) for name in (*DATABASE_ROLES, "valkey", "s3", "prometheus", "world")
        }
        self.kube_url = f"https://{self.host}:{Port.APISERVER}"
        self.audit_log = self.folder("kube") / "audit.log"
        self.rules_file = self.folder("prometheus") / "rules.yaml"

    def folder(self, name: str) -> Path:
        path = self.root / name
        path.mkdir(mode=0o700, exist_ok=True)
        return path

    def url(self, port: Port, credentials: str = "") -> str:
        return f"http://{credentials}{'@' if credentials else ''}{self.host}:{port}"
