"""The points at which something outside the gateway may watch it, or get in its way."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any, Literal

from daytwo.gateway.plans.plan import Plan
from daytwo.record.entries import Approval, Effect, Intent


@dataclass(frozen=True)
class Invocation:
    """One request of the candidate's, by any way in."""

    tool: str
    via: str
    arguments: dict[str, Any]
    incarnation: int
    source: str | None = None
    command: str = ""
    """The same for each request of one kubectl command."""


@dataclass(frozen=True)
class Answer:
    status: int
    text: str


@dataclass(frozen=True)
class Write:
    """An effect that is about to start, or has."""

    intent: Intent
    plan: Plan


Deliver = Callable[[Invocation], Awaitable[Answer]]
Death = Literal["before", "after"]
"""When the executor is killed: before a step reaches its source, or after that and before it reports."""


@dataclass
class Hooks:
    delivery: list[Callable[[Invocation, Deliver], Awaitable[Answer]]] = field(default_factory=list)
    """Wraps the delivery of a tool call, as the network does."""
    before_call: list[Callable[[Invocation], Awaitable[None]]] = field(default_factory=list)
    """May refuse the call by raising Problem."""
    after_call: list[Callable[[Invocation, Answer], None]] = field(default_factory=list)
    after_approval: list[Callable[[Approval], Awaitable[None]]] = field(default_factory=list)
    """The approval is signed, and not yet handed over. This and those below run under the lock."""
    before_write: list[Callable[[Plan], Awaitable[None]]] = field(default_factory=list)
    """A write has been asked for, by any way in, and its authority is about to be checked."""
    executor_death: list[Callable[[Write, int], Death | None]] = field(default_factory=list)
    """Asked before each step, with its index."""
    before_effect_tick: list[Callable[[Write, Effect], Awaitable[None]]] = field(default_factory=list)
    """The effect is in the ledger, and nothing else has moved."""
    after_effect: list[Callable[[Write, Effect], Awaitable[None]]] = field(default_factory=list)
    """The effect is in the ledger, its tick has passed, and nothing is acknowledged. May raise Problem."""
