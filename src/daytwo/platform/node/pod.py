"""What a container is given: its identity, environment, volumes and the way out to other services."""

import json
import os
import posixpath
import socket
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import NoReturn, Protocol

from daytwo.platform.host.enclosure import Enclosure, Mount
from daytwo.platform.network.addresses import Address

SERVICES_FILE = "/etc/services.json"
"""Stands in for DNS where pods have no network of their own: the `app` that each Service selects."""
USUAL_PORTS = {"DB": 5432, "postgres": 5432, "QUEUE": 6379, "valkey": 6379, "S3": 9000, "minio": 9000}
"""What a client dials: by the start of its setting's name, or else of the host's."""
PROBE_AGENT = "kube-probe/1.34"
LONGEST_FILE = 1 << 24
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
    proxy: Address
    """Both are for a pod with no network of its own. The stores are by the `app` label of their pods."""
    collector: str
    world_key: str
    database: str
    started: Moment
    container: str = ""
    runs_once: bool = False
    """It is an init container, which ends when it has started."""
    mounts: tuple[Mount, ...] = ()
    """For a pod with no files of its own: where its volumes are."""
    enclosure: Enclosure | None = None
    ports: tuple[int, ...] = ()
    command: tuple[str, ...] = ()
    looked_up: dict[str, str | OSError] = field(default_factory=dict)
    """Its cache of DNS answers, which lasts for a minute of world time."""

    @property
    def service(self) -> str:
        return self.labels.get("app", self.name)

    def path(self, name: str) -> Path:
        """Where one of the container's files is. `..` cannot climb out."""
        path = Path("/", posixpath.normpath(f"/{name}").lstrip("/"))
        for mount in reversed(self.mounts):
            if path.is_relative_to(mount.target):
                return mount.source / path.relative_to(mount.target)
        return self.root / path.relative_to("/")

    def read(self, path: str) -> str:
        try:
            # A command may have put a pipe or an endless device there.
            with open(os.open(self.path(path), os.O_RDONLY | os.O_NONBLOCK)) as file:
                return file.read(LONGEST_FILE)
        except OSError as error:
            raise OSError(f"cannot read {path}: {error.strerror}") from None

    def setting(self, name: str) -> str:
        """From the environment, or afresh from the file that NAME_FILE names."""
        if f"{name}_FILE" in self.env:
            return self.read(self.env[f"{name}_FILE"]).strip()
        if name not in self.env:
            raise LookupError(f"the environment variable {name} is not set")
        return self.env[name]

    def look_up(self, name: str) -> str:
        """Raises ConnectionError."""
        if name not in self.looked_up:
            try:
                self.looked_up[name] = str(socket.getaddrinfo(name.encode(), 0, socket.AF_INET)[0][4][0])
            except socket.gaierror as error:
                is_unknown = error.errno in (socket.EAI_NONAME, socket.EAI_NODATA)
                self.looked_up[name] = OSError("no such host" if is_unknown else error.strerror)
        if isinstance(answer := self.looked_up[name], OSError):
            raise ConnectionError(f"lookup {name}: {answer}")
        return answer

    def resolve(self, variable: str) -> Address:
        name = self.setting(variable)
        if self.enclosure:
            usual = USUAL_PORTS.get(variable.partition("_")[0]) or USUAL_PORTS.get(name.partition(".")[0], 80)
            return self.look_up(name), usual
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


class Executable:
    """An image that holds a real program. The node reads its log, and asks it nothing."""

    @classmethod
    def _run_in_pod(cls, pod: Pod, listener: socket.socket) -> NoReturn:
        os.execve(f"/usr/bin/{pod.command[0]}", pod.command, pod.env)


class Built:
    """An image that was built from source. Its command begins with the module that runs the code."""

    @classmethod
    def _run_in_pod(cls, pod: Pod, listener: socket.socket) -> NoReturn:
        sys.modules[pod.command[0]].run(pod, listener)
        os._exit(1)
