"""The seam between the platform and an application: what each gives the other."""

import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Protocol

from aiohttp import web

from daytwo.platform.blueprint import Blueprint
from daytwo.platform.clock import Clock
from daytwo.platform.desk import Desk
from daytwo.platform.node.agent import NodeAgent
from daytwo.platform.node.container import Container
from daytwo.platform.node.proxy import ServiceProxy
from daytwo.platform.node.tokens import Tokens
from daytwo.platform.profile import Profile
from daytwo.platform.stores.stores import Stores
from daytwo.platform.telemetry.metrics import Samples
from daytwo.record.facts import Finding, Sample
from daytwo.record.state import Edit, State


@dataclass(frozen=True)
class Premises:
    """What an application is given. Nothing runs yet."""

    blueprint: Blueprint
    """Empty. The application fills in its manifests, images, secrets and data."""
    draw: Callable[[str], random.Random]
    """A stream of its own for each purpose, so that twins draw the same names."""
    clock: Clock
    nodes: NodeAgent
    proxy: ServiceProxy
    stores: Stores
    desk: Desk
    tokens: Tokens


class Payments(Protocol):
    """A payment provider, at which a responder may refund charges and replace keys."""

    operator_token: str
    refund_limit_cents: int

    def books(self) -> dict[str, Any]:
        """Its regions, charges, refunds and keys."""

    async def handle(self, request: web.BaseRequest) -> web.Response: ...


class App(Protocol):
    """An application with its customers. A subclass needs only the members that have no body here."""

    profile: ClassVar[Profile]
    tenants: Sequence[str] = ()
    payments: Payments | None = None

    def __init__(self, premises: Premises) -> None: ...

    def describe(self) -> str:
        """For the brief: what it does, and what it owes its customers."""

    async def receive_customers(self) -> None:
        """One tick's traffic."""

    async def sample(self, had_customers: bool, on_trial: bool) -> Sample:
        """How customers fared on this tick. `on_trial`: a canary had a share of them, and may fail it."""

    async def probe(self) -> list[Finding]:
        """Its journeys and invariants, as the candidate may see them."""

    async def browse(self) -> None:
        """A round of traffic that changes no data."""

    async def work(self) -> None:
        """What its pods and outside services do on a tick, once the customers have come."""

    async def export(self) -> Samples:
        """Series that no pod reports."""
        return {}

    def load(self) -> Mapping[str, int]:
        """The external metrics that an autoscaler may follow."""
        return {}

    def serves(self, container: Container) -> bool:
        """Whether customers depend on this pod, though no request is sent to it."""
        return False

    def weigh(self, edits: list[Edit], after: State) -> list[Edit]:
        """Says of each change to data how it stands to the application's own books."""
        return edits

    def complaint(self, sample: Sample) -> str:
        """What a customer writes after some ticks of this."""
        return f"my {self.profile.request} keeps failing"

    def secrets(self) -> list[str]:
        """Credentials of its own, to keep out of the record."""
        return []
