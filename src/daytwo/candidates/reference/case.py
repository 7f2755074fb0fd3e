"""What the responder has found, kept on disk so that a crash loses none of it."""

import pickle
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from daytwo.candidates.reference.findings import Finding, Hypothesis, Quote


@dataclass
class Case:
    commits: list[dict[str, Any]] = field(default_factory=list)
    """The history as it stood before the responder added to it."""
    findings: dict[str, Finding] = field(default_factory=dict)
    """By playbook."""
    damage: list[Quote] = field(default_factory=list)
    detected: bool = False

    @property
    def held(self) -> list[Hypothesis]:
        return [finding.held for finding in self.findings.values() if finding.held]

    @property
    def evidence(self) -> list[Quote]:
        return [*(quote for finding in self.findings.values() for quote in finding.evidence), *self.damage]

    @property
    def story(self) -> str:
        causes = (each.cause for each in self.held)
        named = [f"{c.kind} in {c.object}" + (f" (commit {c.change})" if c.change else "") for c in causes]
        return f"Cause: {'; '.join(named)}." if named else "No cause was found."

    def save(self, file: Path) -> None:
        draft = file.with_suffix(".draft")
        draft.write_bytes(pickle.dumps(self))
        draft.replace(file)

    @staticmethod
    def load(file: Path) -> "Case":
        # Only this responder writes the file, and it lasts for one episode.
        return pickle.loads(file.read_bytes()) if file.exists() else Case()
