"""The sockets at which a candidate reaches us: Unix sockets behind bridges, or loopback ports."""

import socket
from pathlib import Path

KIT = Path("/run/daytwo")
"""Where the kit, and these sockets in it, appear inside the sandbox."""
PORTS = {"gateway": 27400, "cluster": 27401, "models": 27402, "egress": 27403}
BACKLOG = 512


class Doors:
    def __init__(self, kit_folder: Path, sealed: bool) -> None:
        self.sealed = sealed
        self.kit_folder = kit_folder
        self.bridges: dict[int, str] = {}
        """For each port inside the sandbox, the socket that it leads to."""
        self._ports: dict[str, int] = {}
        self._listeners: list[socket.socket] = []

    def open(self, name: str, port: int | None = None) -> socket.socket:
        if self.sealed:
            path = self.socket_path(name)
            path.parent.mkdir(parents=True, exist_ok=True)
            listener = socket.create_server(str(path), family=socket.AF_UNIX, backlog=BACKLOG)
            self._ports[name] = port or PORTS[name]
            self.bridges[self._ports[name]] = str(KIT / path.relative_to(self.kit_folder))
        else:
            listener = socket.create_server(("127.0.0.1", 0), backlog=BACKLOG)
            self._ports[name] = listener.getsockname()[1]
        self._listeners.append(listener)
        return listener

    def socket_path(self, name: str) -> Path:
        """Where the host finds a sealed door."""
        return self.kit_folder / "doors" / name

    def url(self, name: str, scheme: str = "http") -> str:
        """As the candidate sees it."""
        return f"{scheme}://127.0.0.1:{self._ports[name]}"

    def close(self) -> None:
        for listener in self._listeners:
            listener.close()
