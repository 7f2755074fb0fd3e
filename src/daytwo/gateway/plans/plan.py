"""A plan: what an action would change, and the steps that the executor would take."""

import hashlib
import json
from dataclasses import dataclass, field
from typing import Any

from daytwo.record.entries import Change


@dataclass(frozen=True)
class Step:
    """One write to one source. It happens whole or not at all, and the source can tell which."""

    source: str
    work: dict[str, Any]
    changes: list[Change]


@dataclass(frozen=True)
class Plan:
    steps: list[Step]
    diff: str
    aliases: list[str] = field(default_factory=list)
    """Other names that are a fair `target`: the pod for its owner, the file for its objects."""
    grants_responder: bool = False
    """It changes what the candidate itself may do."""

    @property
    def changes(self) -> list[Change]:
        return [change for step in self.steps for change in step.changes]

    @property
    def versions(self) -> dict[str, str]:
        return {change.object: change.before for change in self.changes if change.before}

    @property
    def repeatable(self) -> bool:
        """Whether doing it twice has two effects, with no changed version to stop the second."""
        return any(
            change.verb in {"refund", "restart", "publish", "rotate", "write"} for change in self.changes
        )


def single(source: str, work: dict[str, Any], change: Change, diff: str) -> Plan:
    return Plan([Step(source, work, [change])], diff)


def fingerprint(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()[:16]
