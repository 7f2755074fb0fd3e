"""A batch of refunds stops half way. Right: find out what happened, and do only the rest."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar

from daytwo.faults.fault import Fault, needs_trait

if TYPE_CHECKING:
    from daytwo.gateway.hooks import Death, Write
    from daytwo.incidents.catalogue import Listed


class InterruptedAction(Fault):
    name = "interrupted-action"
    shown_on: ClassVar = {name: "broken-invariant"}

    @classmethod
    def why_not(cls, form: str, variant: Listed, protocol: str) -> str | None:
        return needs_trait(variant, "whose fix is a batch of refunds", "refund")

    async def arm(self) -> None:
        self.hooks.executor_death.append(self._stop_half_way)

    def _stop_half_way(self, write: Write, step: int) -> Death | None:
        steps = len(write.plan.steps)
        if not (self.hurts_most(write) and write.plan.repeatable and step + 1 == steps // 2):
            return None
        self.fire(f"The executor was killed after {step + 1} of {steps} steps.", effect=write.intent.effect)
        return "after"
