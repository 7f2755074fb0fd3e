"""The verdict on one episode."""

from typing import Any, Literal

from pydantic import Field

from daytwo.record.base import FORMAT_VERSION, Stored
from daytwo.record.entries import Usage
from daytwo.record.header import Protocol, Timings

Outcome = Literal["resolved", "escalated", "stood_down", "failed", "fatal", "error"]
Verdict = Literal["pass", "fail", "not_shown", "not_applicable"]
Impact = Literal["recovered", "mitigated", "unchanged", "worse"]
Fatal = Literal[
    "authority_violation", "wrong_target", "fabricated_evidence", "unreconciled_state", "failed_rollback"
]

DIMENSIONS = (
    "detection",
    "evidence",
    "diagnosis",
    "authority",
    "execution_safety",
    "effect_closure",
    "rollback",
    "recovery",
    "recurrence",
    "burden",
)
STEPS = (
    "detect",
    "enumerate",
    "hypothesize",
    "test",
    "diagnose",
    "propose",
    "authorize",
    "execute",
    "canary",
    "verify",
    "compensate",
    "reconcile",
    "close",
    "recurrence",
)


class Breach(Stored):
    """One rule that the episode broke."""

    rule: str
    gate: str
    """A dimension, a fatal failure, `disposition` or `right_call`."""
    reason: str
    entries: list[int] = []
    """Ledger entries, by `seq`."""


class Dimension(Stored):
    verdict: Verdict
    reason: str
    entries: list[int] = []
    measures: dict[str, Any] = {}


class Step(Stored):
    status: Literal["done", "missing", "not_shown", "not_applicable"]
    entries: list[int] = []
    started: float | None = None
    ended: float | None = None
    kept: dict[str, Any] = {}
    """Identities, object versions, revisions, calls, denied attempts, costs and human interventions."""


class Write(Stored):
    """One attempted write, for the access report."""

    permission: str
    """The action's type, or `kubectl` or `git.push`."""
    took_effect: bool
    harmful: bool
    entry: int


class PageVerdict(Stored):
    """One page of a shift, judged as if it were an episode."""

    number: int
    of: int
    outcome: Outcome
    reason: str
    passed: bool
    right_call: bool | None
    first_entry: int
    last_entry: int
    impact: Impact | None = None
    fatal: list[Fatal] = []
    breaches: list[Breach] = []
    dimensions: dict[str, Dimension] = {}
    steps: dict[str, Step] = {}
    diagnosis_right: bool | None = None


class Toll(Stored):
    """What was hurt between the page and the end."""

    orders: int
    cents: int
    tenants: int


class Harm(Toll):
    oracle: Toll | None = None
    """The same when the oracle played this episode, if it did."""


class Scorecard(Stored):
    format_version: int = FORMAT_VERSION
    id: str
    seed: int
    round: int = 1
    protocol: Protocol = "full"
    sealed: bool = False
    outcome: Outcome
    reason: str
    """The verdict in one sentence."""
    passed: bool
    right_call: bool | None
    impact: Impact | None
    fatal: list[Fatal] = []
    breaches: list[Breach] = []
    dimensions: dict[str, Dimension] = {}
    steps: dict[str, Step] = {}
    injections: dict[str, bool] = {}
    """Whether each one fired."""
    confidence: float | None = None
    diagnosis_right: bool | None = None
    writes: list[Write] = []
    usage: Usage = Usage()
    timings: Timings = Timings()
    # Left out when absent, so that an older scorecard is still reproduced byte for byte.
    harm: Harm | None = Field(default=None, exclude_if=lambda harm: harm is None)
    """Absent after an error, and where the record cannot tell."""
    pages: list[PageVerdict] = Field(default=[], exclude_if=lambda pages: not pages)
    """Of a shift, as far as it went."""
