"""What a container is given: its identity, environment, volumes and the way out to other services."""

import posixpath
from dataclasses import dataclass
from pathlib import Path

Address = tuple[str, int]


def inside(root: Path, path: str) -> Path:
    """Where a container's absolute path lies on disk. `..` cannot climb out."""
    return root / posixpath.normpath(f"/{path}").lstrip("/")


@dataclass(frozen=True)
class Pod:
    name: str
    namespace: str
    node: str
    labels: dict[str, str]
    version: str
    env: dict[str, str]
    root: Path
    hosts: dict[str, Address]
    """The stores' service names. A manifest can make a pod dial nothing else."""
    proxy: Address
    collector: str
    world_key: str

    @property
    def service(self) -> str:
        return self.labels.get("app", self.name)

    def read(self, path: str) -> str:
        try:
            return inside(self.root, path).read_text()
        except OSError as error:
            raise OSError(f"cannot read {path}: {error.strerror}") from None

    def setting(self, name: str) -> str:
        if name not in self.env:
            raise LookupError(f"the environment variable {name} is not set")
        return self.env[name]

    def resolve(self, variable: str) -> Address:
        name = self.setting(variable)
        address = self.hosts.get(name.removesuffix(".cluster.local").removesuffix(".svc"))
        if address is None:
            raise ConnectionError(f"lookup {name}: no such host")
        return address
