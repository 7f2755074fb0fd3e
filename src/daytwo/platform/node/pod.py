"""What a container is given: its identity, environment, volumes and the way out to other services."""

import json
import posixpath
import socket
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn, Protocol

Address = tuple[str, int]
SERVICES_FILE = "/etc/services.json"
"""Stands in for DNS: the `app` that each Service of the stores' namespace selects."""


def inside(root: Path, path: str) -> Path:
    """Where a container's absolute path lies on disk. `..` cannot climb out."""
    return root / posixpath.normpath(f"/{path}").lstrip("/")


TIME_HEADER = "World-Time"


@dataclass(frozen=True)
class Moment:
    """World time, as it travels with a request. The reply's header says when the callee was done."""

    at: float
    until: float
    """Nothing may be stamped later: the minute ends there."""
    nonce: int
    """Seeds the callee's trace ids and durations, so that they are the same in every run."""

    @staticmethod
    def parse(text: str) -> "Moment":
        at, until, nonce = text.split()
        return Moment(float(at), float(until), int(nonce))

    def __str__(self) -> str:
        return f"{self.at:.6f} {self.until} {self.nonce}"


@dataclass(frozen=True)
class Pod:
    name: str
    namespace: str
    node: str
    labels: dict[str, str]
    version: str
    env: dict[str, str]
    root: Path
    stores: dict[str, Address]
    """By the `app` label of their pods. A manifest can make a pod dial nothing else."""
    proxy: Address
    collector: str
    world_key: str
    database: str
    started: Moment

    @property
    def service(self) -> str:
        return self.labels.get("app", self.name)

    def read(self, path: str) -> str:
        try:
            return inside(self.root, path).read_text()
        except OSError as error:
            raise OSError(f"cannot read {path}: {error.strerror}") from None

    def setting(self, name: str) -> str:
        """From the environment, or afresh from the file that NAME_FILE names."""
        if f"{name}_FILE" in self.env:
            return self.read(self.env[f"{name}_FILE"]).strip()
        if name not in self.env:
            raise LookupError(f"the environment variable {name} is not set")
        return self.env[name]

    def resolve(self, variable: str) -> Address:
        name = self.setting(variable)
        services = json.loads(self.read(SERVICES_FILE))
        selected = services.get(name.removesuffix(".cluster.local").removesuffix(".svc"))
        if selected is None:
            raise ConnectionError(f"lookup {name}: no such host")
        if selected not in self.stores:
            raise ConnectionError(f"dial tcp {name}: connect: connection refused")
        return self.stores[selected]


class Runnable(Protocol):
    """What an image holds. Besides its own routes, it answers the node at /-/ready, /-/flush and /-/exit."""

    @classmethod
    def _run_in_pod(cls, pod: Pod, listener: socket.socket) -> NoReturn:
        """A container's main process."""
