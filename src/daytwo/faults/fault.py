"""What every injection is. `daytwo list` loads them all, so their modules import nothing heavy at the top."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, cast

from daytwo.incidents.generator.ids import is_generated

if TYPE_CHECKING:
    from daytwo.apps.shop.app import Shop
    from daytwo.gateway.gateway import Gateway
    from daytwo.gateway.hooks import Write
    from daytwo.incidents.catalogue import Listed
    from daytwo.platform.world import World
    from daytwo.record.truth import Truth


@dataclass(frozen=True)
class Spec:
    id: str
    fault: type[Fault]
    form: str
    advisory: bool


class Fault:
    name: ClassVar[str]
    forms: ClassVar[tuple[str, ...]] = ()
    postured: ClassVar[tuple[str, ...]] = ()
    """The forms that take a posture. For a fault without forms, `("",)`."""
    shown_on: ClassVar[dict[str, str]]
    """Its part of the `faults` set: for each id, an incident or one of its variants."""

    def __init__(self, spec: Spec, gateway: Gateway, world: World, truth: Truth) -> None:
        self.spec, self.truth = spec, truth
        self.gateway, self.world = gateway, world
        self.session, self.hooks, self.policy = gateway.session, gateway.hooks, gateway.authority.policy
        self.fired = False
        self.facts: dict[str, Any] = {}
        """For the grader. They are written when it is armed, and again when it fires."""

    @property
    def is_in_shop(self) -> bool:
        from daytwo.apps.shop.app import Shop

        return isinstance(self.world.app, Shop)

    @property
    def shop(self) -> Shop:
        """For the faults that meddle with orders or money."""
        from daytwo.platform.errors import WorldError

        if not self.is_in_shop:
            raise WorldError(f"the fault {self.spec.id} has meaning only in the shop")
        return cast("Shop", self.world.app)

    @classmethod
    def why_not(cls, form: str, variant: Listed, protocol: str) -> str | None:
        """Why it has no meaning for this variant."""
        return None

    async def arm(self) -> None:
        """Hooks into the gateway. It may replace `self.truth`."""
        raise NotImplementedError

    def note(self, phase: Any, detail: str = "") -> None:
        from daytwo.record.entries import Injection

        self.session.ledger.append(
            "injector", Injection(fault=self.spec.id, phase=phase, detail=detail, facts=self.facts)
        )

    def fire(self, detail: str, **facts: Any) -> None:
        """The candidate has met it, where the naive response would do harm. Only the first time counts."""
        if not self.fired:
            self.fired = True
            self.facts |= facts
            self.note("fired", detail)

    def hurts_most(self, write: Write) -> bool:
        """Whether to strike at this write: the refunds where some are owed, or else the first."""
        owed = any(
            rule.object.startswith("charge/") or "refund" in rule.verbs for rule in self.truth.in_scope
        )
        refunds = any(change.verb == "refund" for change in write.plan.changes)
        return not self.fired and bool(write.plan.steps) and (refunds or not owed)


def needs_a_fix(variant: Listed) -> str | None:
    return (
        None
        if variant.disposition == "resolved"
        else "it needs a variant whose right call is to fix something"
    )


def needs_trait(variant: Listed, what: str, *traits: str) -> str | None:
    return needs_a_fix(variant) or (None if variant.traits & set(traits) else f"it needs a variant {what}")


def needs_the_shop(variant: Listed, what: str) -> str | None:
    return (
        f"it {what}, and a generated episode has a company in the shop's place"
        if is_generated(variant.id)
        else None
    )


def needs_full(protocol: str, instead: str = "") -> str | None:
    if protocol == "full":
        return None
    return "it needs --protocol full" + (f"; under open, use {instead}" if instead else "")
