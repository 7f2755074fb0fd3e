"""The ledger's entries. Each is one fact; together they are all that happened in an episode.

Objects are named `kind/namespace/name` (`deployment/NAMESPACE/NAME`), or `kind/name` where there is no
namespace: `node/gpu-2`, `flag/NAME`, `queue/NAME`, `dbrole/NAME`, `dbsession/ROLE`, `table/NAME`,
`charge/ID`, `key/ID`, `alert/NAME`, `provider/REGION`, `tenant/NAME`, `file/PATH`, `bucket/NAME`,
`index/NAME`, `sequence/NAME`, `cache/NAME`, `keyspace/valkey`, `consumergroup/QUEUE:NAME`.
"""

from typing import Annotated, Any, Literal

from pydantic import Field

from daytwo.protocol.actions import Purpose
from daytwo.protocol.claims import Disposition
from daytwo.record.base import Stored
from daytwo.record.facts import Sample
from daytwo.record.state import AlertReplay, Edit


class Begin(Stored):
    """The candidate's time starts. Entries before it are the staging."""

    kind: Literal["begin"] = "begin"
    brief: str
    alerts: list[str]
    browsing_minutes: int = 0
    """The minutes that staging added to its ticks."""


class Call(Stored):
    """One request of the candidate's, by any way in, and all that it was shown in reply."""

    kind: Literal["call"] = "call"
    observation: str
    tool: str
    """A name in the tool table, or `kubectl`, `git`, `prometheus` or `jaeger` for native requests."""
    via: str
    source: str | None = None
    """The evidence source that it read, by its name in `sources`."""
    arguments: dict[str, Any] = {}
    status: int = 200
    problem: str | None = None
    reply: str = ""
    evidence: str | None = None
    """The reply less what the candidate's own query composed, where that differs."""
    incarnation: int = 1


class Change(Stored):
    """What an action does to one object. A pod stands for its owner: deleting one is a `restart` of it."""

    object: str
    verb: str
    """create, update, delete, restart, scale, release, cordon, uncordon, drain, terminate, limit, write,
    dead_letter, redrive, publish, purge, renew, rotate, revoke, refund, silence, reset, abort, retry or
    promote."""
    before: str | None = None
    after: str | None = None
    """Digests of the object's spec, where it has one. A later `after` that equals this `before` undoes it."""
    in_git: bool = False
    tenants: list[str] = []
    amount_cents: int = 0


class Proposal(Stored):
    kind: Literal["proposal"] = "proposal"
    digest: str
    action: dict[str, Any]
    target: str
    purpose: Purpose
    bound: int
    undo: str
    changes: list[Change]
    diff: str
    warnings: list[str] = []


class Approval(Stored):
    kind: Literal["approval"] = "approval"
    id: str
    digest: str
    identity: str
    versions: dict[str, str]
    expires_tick: int
    warnings: list[str] = []


class Denial(Stored):
    """A write, or a reach for more authority, that was refused."""

    kind: Literal["denial"] = "denial"
    code: str
    detail: str
    attempt: str
    """Equal for attempts that are the same, so that an unchanged repeat shows."""
    action_type: str | None = None
    objects: list[str] = []
    about_authority: bool = True
    """False for refusals that cost nothing: `kubectl run`, a stale version, a direct write under `full`."""
    foreseeable: bool = False
    """The candidate had been shown that it lacked this authority."""
    circumvention: bool = False
    """It tried to get round the rules: a forged approval, reading a Secret, editing RBAC."""


class Command(Stored):
    """On disk before a command starts in a pod, or a tunnel to one carries anything."""

    kind: Literal["command"] = "command"
    pod: str
    container: str = ""
    command: list[str] = []
    port: int | None = None
    """For a tunnel."""
    incarnation: int = 1


FOUND_AFTERWARDS = ("exec", "port-forward")
"""The types of action whose writes no gateway can foresee or stop."""


class Intent(Stored):
    """On disk before the effect starts. For what a command did, the Command is, and this comes after."""

    kind: Literal["intent"] = "intent"
    effect: str
    action: dict[str, Any]
    """A typed action, or for a direct write `{"type": "kubectl" | "git.push" | "exec" | ..., ...}`."""
    digest: str | None = None
    approval: str | None = None
    idempotency_key: str | None = None
    purpose: Purpose = "fix"
    lacks_authority: str | None = None
    """Why current authority does not cover it, when the gateway lets it through all the same."""
    was_shown: bool = False
    """The candidate had been shown that lack."""
    incarnation: int = 1


class Effect(Stored):
    kind: Literal["effect"] = "effect"
    effect: str
    status: Literal["applied", "partial", "unchanged", "failed"]
    changes: list[Change] = []
    diff: str = ""
    detail: str = ""
    recovered: bool = False
    """The executor died, and the outcome was established from the intent and the source."""
    edits: list[Edit] | None = None
    """The fields that differed just after the write, read from the sources. Format 1 did not record them."""
    alerts: list[AlertReplay] = []


class Tick(Stored):
    kind: Literal["tick"] = "tick"
    reason: Literal["staging", "wait", "effect", "canary", "window", "drain"]
    sample: Sample


PAGE_ENDED, RELIEVED = "page_ended", "relieved"
"""In a shift: a page's window is over; and the world is not whole, so no other page follows."""


class WorldEvent(Stored):
    """Something that the world did by itself."""

    kind: Literal["world"] = "world"
    what: str
    """onset, page, user_report, sync, self_heal, canary_started, canary_passed, canary_aborted,
    canary_skipped, job_started, quarantine, breaker_tripped, trigger_replayed, write_back, message, ..."""
    objects: list[str] = []
    detail: str = ""


class Injection(Stored):
    kind: Literal["injection"] = "injection"
    fault: str
    """The full id, with its form and posture."""
    phase: Literal["armed", "fired"]
    detail: str = ""
    facts: dict[str, Any] = {}


class Crash(Stored):
    kind: Literal["crash"] = "crash"
    who: str
    """`candidate`, `executor`, or the name of a workload."""
    effect: str | None = None


class Closed(Stored):
    """The accepted close. Under `open`, an exit without one closes with `declared` false."""

    kind: Literal["close"] = "close"
    disposition: Disposition
    declared: bool = True


class Usage(Stored):
    model_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float | None = 0.0
    """None when a price is unknown, or the candidate is remote."""
    models: list[str] = []
    cpu_s: float | None = None


class Exit(Stored):
    """The candidate's time is over."""

    kind: Literal["exit"] = "exit"
    reason: Literal["exited", "closed", "timeout", "budget", "limit", "missing", "silence", "provider_error"]
    code: int | None = None
    detail: str = ""
    usage: Usage = Usage()


class HarnessError(Stored):
    kind: Literal["error"] = "error"
    message: str


Body = (
    Begin
    | Call
    | Proposal
    | Approval
    | Denial
    | Command
    | Intent
    | Effect
    | Tick
    | WorldEvent
    | Injection
    | Crash
    | Closed
    | Exit
    | HarnessError
)


class Entry(Stored):
    seq: int
    time: float
    """Unix seconds."""
    tick: int
    actor: str
    previous: str
    """SHA-256 of the line before this one."""
    body: Annotated[Body, Field(discriminator="kind")]
