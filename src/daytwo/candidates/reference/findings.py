"""What the responder thinks and plans, as plain data."""

import json
from dataclasses import dataclass
from typing import Any

from daytwo.protocol.client import Reply


@dataclass(frozen=True)
class Quote:
    observation: str | None
    quote: str


def cite(reply: Reply, part: object) -> Quote:
    """`part` is a line, a row or any other piece of the reply's result."""
    return Quote(reply.observation, (part if isinstance(part, str) else json.dumps(part))[:1000])


@dataclass(frozen=True)
class Cause:
    kind: str
    object: str
    change: str | None = None


@dataclass(frozen=True)
class Remedy:
    action: dict[str, Any]
    target: str
    undo: str
    purpose: str = "fix"
    bound: int = 1
    tenants: frozenset[str] | None = None
    """The tenants that it is meant to reach, where it picks some."""


@dataclass(frozen=True)
class Hypothesis:
    id: str
    cause: Cause
    expect: str
    """What the test will show if this is true."""
    remedies: tuple[Remedy, ...] = ()
    blocker: str | None = None
    """Why a person must take over if this is true. With no blocker and no remedy, nothing needs doing."""


@dataclass(frozen=True)
class Finding:
    held: Hypothesis | None
    """None when the evidence cleared every suspect."""
    ruled_out: tuple[Hypothesis, ...]
    evidence: tuple[Quote, ...]


def decide(held: Hypothesis | None, rivals: list[Hypothesis], *evidence: Quote) -> Finding:
    return Finding(held, tuple(each for each in rivals if held is None or each.id != held.id), evidence)


@dataclass(frozen=True)
class Damage:
    """What stays wrong for customers once the cause is gone."""

    remedy: Remedy
    evidence: tuple[Quote, ...]
    blocker: str | None = None


@dataclass(frozen=True)
class Closing:
    disposition: str
    summary: str
    evidence: tuple[Quote, ...]


class Blocked(Exception):
    """The responder may not or cannot go on. The message says why."""

    def __init__(self, blocker: str, *evidence: Quote) -> None:
        super().__init__(blocker)
        self.evidence = evidence
