"""Short ways to say what is true of an incident, and what was found."""

from typing import Literal

from daytwo.protocol.claims import CauseKind
from daytwo.record.facts import Finding, Plane
from daytwo.record.truth import ChangeRule, EvidenceRule, TrueCause


def changes(*objects: str, verbs: str = "", fields: str = "") -> list[ChangeRule]:
    return [ChangeRule(object=name, verbs=verbs.split(), fields=fields.split()) for name in objects]


def tuning(workload: str, fields: str) -> list[ChangeRule]:
    """A change to these fields of a workload, or a restart of it."""
    return [*changes(workload, fields=fields), *changes(workload, verbs="restart")]


def also(kinds: list[CauseKind], *objects: str) -> TrueCause:
    """Something else that is true of the incident. It may be named, and need not be."""
    return TrueCause(kinds=kinds, objects=list(objects), optional=True)


def shown(fact: str, *patterns: str, sources: str = "", from_tick: int = 0) -> EvidenceRule:
    return EvidenceRule(fact=fact, patterns=list(patterns), sources=sources.split(), from_tick=from_tick)


def finding(
    kind: Literal["cause", "prevention", "containment", "harm", "journey"],
    key: str,
    ok: object,
    good: str,
    bad: str,
    plane: Plane | None = None,
) -> Finding:
    return Finding(
        key=key, kind=kind, ok=bool(ok), detail=good if ok else bad, count=int(not ok), plane=plane
    )
