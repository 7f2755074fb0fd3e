"""A lead is one reason to suspect one object, with the clues that give it."""

from dataclasses import dataclass, field

from daytwo.rca.issues import ComponentKind, EvidenceSource, Severity
from daytwo.rca.source import Place
from daytwo.rca.timeline import Finding, Outbreak
from daytwo.rca.vocabulary import Symptom


@dataclass(frozen=True)
class Clue:
    source: EvidenceSource
    place: Place
    text: str
    """Not yet redacted."""
    time: float | None = None


@dataclass(eq=False)
class Lead:
    component: str
    source: EvidenceSource
    strength: float
    """From 0 to 1. A wrong setting that is in plain view is near 0.9, and what a caller suffers near 0.4."""
    cause: str
    check: str
    chain: list[Clue | Finding]
    """From the cause to its effects."""
    kind: ComponentKind = "workload"
    onset: float | None = None
    affected: list[str] = field(default_factory=list)
    passive: bool = False
    """It may be only the effect of something that the component depends on."""
    symptom: Symptom | None = None
    outbreak: Outbreak | None = None
    severity: Severity | None = None
    """These two are of a lead from the logs."""
    asides: list[str] = field(default_factory=list)
    """More sentences for the cause, the most telling first, to be said while there is room."""
    was_building: bool = False
    """Something was running out or piling up well before the onset."""
    is_runner_up: bool = False
    """Another reading of an outbreak that already has a lead."""
