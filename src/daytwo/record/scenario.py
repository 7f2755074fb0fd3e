"""A generated episode as plain data: its company, and what was placed where."""

from typing import Literal

from daytwo.protocol.claims import Disposition
from daytwo.record.base import FORMAT_VERSION, Stored

Tier = Literal["easy", "medium", "hard"]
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
    page: int = 1


class Hazard(Stored):
    complication: str
    page: int
    is_real: bool = True
    """Where it is not, the page looks the same, and the usual step is safe."""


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
    level: int | None = None
    """Absent from older records, where easy is 1 and medium is 2."""
    split: Split
    seed: int
    symptom: Symptom
    disposition: Disposition
    """Both are the first page's."""
    placed: list[Placement]
    """Page by page. Each cause comes before its twin's, and the decoys come last."""
    complications: list[Hazard] = []
    services: list[ServiceNode]
    """The first is where customers come in."""

    @property
    def cause(self) -> Placement:
        return self.placed[0]

    @property
    def causes(self) -> list[Placement]:
        return [each for each in self.placed if each.part == "cause"]

    @property
    def pages(self) -> int:
        return self.placed[-1].page


def on_page(scenario: Scenario, number: int) -> Scenario:
    """With that page's mechanisms and complications alone."""
    placed = [each for each in scenario.placed if each.page == number]
    hazards = [each for each in scenario.complications if each.page == number]
    return scenario.model_copy(update={"placed": placed, "complications": hazards})
