"""What an analysis says."""

from collections.abc import Iterable
from typing import Literal

from pydantic import BaseModel, ConfigDict

Severity = Literal["info", "warning", "critical"]
ComponentKind = Literal["workload", "node", "namespace", "dependency"]
EvidenceSource = Literal["log", "cluster", "metric", "trace", "change", "alert"]
SEVERITY_RANK: dict[str, int] = {"info": 0, "warning": 1, "critical": 2}


class Evidence(BaseModel):
    model_config = ConfigDict(frozen=True)

    file: str
    line: int
    quote: str
    pattern: str = ""
    """A digest of the line's pattern, by which a later analysis knows the same issue."""
    source: EvidenceSource = "log"
    """A log is quoted. What other sources show is put into one line."""


class SuspectCommit(BaseModel):
    sha: str
    subject: str
    deployed: bool
    why: str


class Candidate(BaseModel):
    """An object that may be at fault, with its evidence from cause to effect."""

    component: str
    component_kind: ComponentKind | None = None
    confidence: float
    root_cause: str
    evidence: list[Evidence] = []


class Issue(BaseModel):
    severity: Severity
    confidence: float
    component: str
    affected_services: list[str] = []
    description: str = ""
    root_cause: str
    recommendation: str = ""
    linked_commits: list[str] = []
    evidence: list[Evidence] = []
    onset: str | None = None
    suspects: list[SuspectCommit] = []
    """Why each linked commit is suspected."""
    component_kind: ComponentKind | None = None
    alternatives: list[Candidate] = []
    """The next likeliest objects."""


def worst_first(issues: Iterable[Issue]) -> list[Issue]:
    """By severity, then confidence. Ties keep their order."""
    return sorted(issues, key=lambda issue: (-SEVERITY_RANK[issue.severity], -issue.confidence))
