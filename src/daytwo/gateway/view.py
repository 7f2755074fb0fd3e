"""The gateway's view of a world, and what the stage tells it."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from ssl import SSLContext
from typing import Literal, Protocol

from daytwo.platform.access import Access
from daytwo.platform.app import App
from daytwo.platform.clock import Clock
from daytwo.platform.delivery.canary import Canary
from daytwo.platform.delivery.repository import Repository
from daytwo.platform.desk import Desk
from daytwo.platform.kube.cluster import Cluster
from daytwo.platform.kube.refs import Ref
from daytwo.platform.node.shells import Shells
from daytwo.platform.probes import Probes
from daytwo.platform.stores.stores import Stores
from daytwo.platform.telemetry.telemetry import Telemetry
from daytwo.platform.witness.witness import Witness
from daytwo.record import header


class WorldView(Protocol):
    """All that the gateway may know or do. Whatever else it changes, the executor changes from outside."""

    clock: Clock
    desk: Desk
    cluster: Cluster
    stores: Stores
    telemetry: Telemetry
    probes: Probes
    shells: Shells

    @property
    def app(self) -> App: ...

    @property
    def access(self) -> Access: ...

    @property
    def repository(self) -> Repository: ...

    @property
    def canaries(self) -> list[Canary]: ...

    def server_tls(self) -> SSLContext: ...

    def secrets(self) -> list[str]: ...

    def alerts(self) -> list[str]:
        """The names of those that fire."""

    def check(self) -> None:
        """Raises WorldError if a part of it was lost."""

    async def advance(self, reason: Literal["wait", "effect"]) -> None: ...

    async def renew_tokens(self, workload: Ref) -> None: ...


@dataclass(frozen=True)
class Settings:
    protocol: header.Protocol = "full"
    write_back: Callable[[], Awaitable[object]] | None = None
    """Commits live changes to git, for a candidate that knows no GitOps."""
    crash_candidate: Callable[[], Awaitable[None]] | None = None
    """Kills the candidate and starts it again."""
    witness: Witness | None = None
    """Reads what each write really changed."""
