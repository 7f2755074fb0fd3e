"""A generated episode as plain data: its company, and what was placed where."""

from typing import Literal

from daytwo.protocol.claims import Disposition
from daytwo.record.base import FORMAT_VERSION, Stored

Tier = Literal["easy", "medium"]
Split = Literal["train", "test"]
Family = Literal["pods", "network", "data", "messages", "code", "outside", "none"]
Symptom = Literal["checkout", "backlog", "money"]
"""What pages: requests fail, accepted work stalls, or customers pay too much."""


class Placement(Stored):
    mechanism: str
    family: Family
    site: str
    """A service's name."""
    part: Literal["cause", "twin", "decoy"]
    """Only the cause does harm. The others make their mechanism's harmless look-alike."""


class ServiceNode(Stored):
    name: str
    namespace: str
    calls: list[str] = []
    """Over HTTP, or through a queue."""
    outside: list[str] = []


class Scenario(Stored):
    format_version: int = FORMAT_VERSION
    generator: int
    """The same version and seed give the same Scenario."""
    tier: Tier
    split: Split
    seed: int
    symptom: Symptom
    disposition: Disposition
    placed: list[Placement]
    """The cause comes first, then its twin's."""
    services: list[ServiceNode]
    """The first is where customers come in."""

    @property
    def cause(self) -> Placement:
        return self.placed[0]
