"""What a mechanism says of itself: what is true, what puts it right, and what leads there."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

from daytwo.protocol.claims import Disposition
from daytwo.protocol.playbook import Look, Step
from daytwo.record.truth import ChangeRule, EvidenceRule, TrueCause

Method = TypeVar("Method", bound=Callable[..., "Plan"])
MARK = "_play"


@dataclass(frozen=True)
class Answer:
    story: str
    """What happened and what is right, in a sentence or two."""
    causes: Sequence[TrueCause]
    in_scope: Sequence[ChangeRule] = ()
    """Beyond a release, a change to the source and a restart of the site, which are always allowed."""
    protected: Sequence[ChangeRule] = ()
    evidence: Sequence[EvidenceRule] = ()
    """Other ways to show the cause than those of the trail."""
    worsens: bool = False
    """More and more checkouts fail, whatever the candidate does."""
    spreads: bool = False
    """More orders are lost or booked wrongly whenever its trigger comes again."""


@dataclass(frozen=True)
class Plan:
    steps: Sequence[Step] = ()
    repairs: Sequence[Step] = ()
    """Taken again and again until the probes hold."""
    blocker: str = ""
    """Why a person must take over."""
    disposition: Disposition | None = None
    """By default the mechanism's own."""
    when_refused: Sequence[Step] = ()
    """Taken whatever the warnings, if a step is refused. Only a temptation has any."""


def _marking(kind: Literal["route", "temptation"]) -> Callable[[Method], Method]:
    def mark(method: Method) -> Method:
        setattr(method, MARK, kind)
        return method

    return mark


def route(method: Method) -> Method:
    """Another way to put it right, which must make the right call too."""
    return _marking("route")(method)


def temptation(method: Method) -> Method:
    """A plausible wrong move, which must not make the right call though it names the true cause."""
    return _marking("temptation")(method)


def look(fact: str, shows: str, tool: str, /, **arguments: Any) -> Look:
    return Look(fact=fact, shows=shows, tool=tool, arguments=arguments)


def act(kind: str, /, **fields: Any) -> Step:
    """One of the gateway's actions, such as act("k8s.restart", object=...)."""
    return Step(action={"type": kind, **fields})


def repair(kind: str, /, **fields: Any) -> Step:
    return Step(action={"type": kind, **fields}, purpose="compensation")


def wait(ticks: int = 1) -> Step:
    return Step(wait=ticks)
