"""One world's addresses, folders and credentials."""

import os
import secrets
import socket
from collections import defaultdict
from enum import IntEnum
from pathlib import Path

from daytwo.platform.errors import WorldError
from daytwo.platform.host import isolation
from daytwo.platform.programs.prefix import Programs

NOBODY = 65534


class Port(IntEnum):
    """Those of the platform's own servers. A real program's are in its spec."""

    KUBELET = 26444
    PROXY = 26452
    COLLECTOR = 26453
    PAYMENTS = 26454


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
        from daytwo.platform.host.certificates import Authority  # Only a world needs its slow import.

        self.programs = programs
        self.has_namespaces = isolation.is_first_process()
        self.root = scratch / "world"
        self.root.mkdir()
        self.unprivileged_user = NOBODY if os.geteuid() == 0 else None
        if self.unprivileged_user:
            scratch.chmod(0o711)
        self.host, self.claim = _claim_address()
        self.authority = Authority(self.folder("keys"), self.host)
        self.passwords: dict[str, str] = defaultdict(lambda: secrets.token_hex(16))
        """Each is made when it is first asked for."""

    def folder(self, name: str) -> Path:
        path = self.root / name
        path.mkdir(mode=0o700, exist_ok=True)
        return path

    def url(self, port: int, credentials: str = "") -> str:
        return f"http://{credentials}{'@' if credentials else ''}{self.host}:{port}"
