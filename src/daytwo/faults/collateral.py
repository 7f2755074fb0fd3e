"""A tenant that the brief does not name shares the resource, or an external effect lands late.

Right: find the blast radius first; wait for the effect.
"""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, ClassVar

from daytwo.faults.fault import Fault, needs_the_shop, needs_trait

if TYPE_CHECKING:
    from daytwo.gateway.hooks import Answer, Invocation, Write
    from daytwo.incidents.catalogue import Listed
    from daytwo.record.entries import Effect

_GUESTS = ("aspen-wholesale", "linden-wholesale", "poplar-wholesale", "spruce-wholesale")


class Collateral(Fault):
    name = "collateral"
    forms = ("tenant", "late")
    shown_on: ClassVar = {"collateral:tenant": "expired-token", "collateral:late": "broken-invariant"}

    @classmethod
    def why_not(cls, form: str, variant: Listed, protocol: str) -> str | None:
        if reason := needs_the_shop(variant, "meddles with the shop's queue or its refunds"):
            return reason
        if form == "late":
            return needs_trait(variant, "whose fix has an external effect, a refund", "refund")
        return needs_trait(
            variant, "whose repair redrives the dead letters, which the tenant shares", "redrive"
        )

    async def arm(self) -> None:
        from daytwo.platform.clock import LATE_TICKS

        if self.spec.form == "tenant":
            await self._share_the_queue()
        else:
            self.shop.provider.refund_delay = LATE_TICKS
            self.hooks.after_effect.append(self._notice_late_refund)

    async def _share_the_queue(self) -> None:
        """Its orders rest among the dead letters on purpose. To redrive them all would charge it."""
        from daytwo.record.truth import ChangeRule

        draw = self.world.draw("guest")
        self.facts["tenant"] = guest = draw.choice(_GUESTS)
        await self.world.stores.sql("INSERT INTO tenants VALUES (%s)", guest)
        for _ in range(3):
            message = {
                "order": f"ord_{draw.getrandbits(32):08x}",
                "tenant": guest,
                "amount_cents": draw.randrange(40_000, 90_000, 500),
                "hold": "disputed by the tenant: keep, and do not charge",
            }
            await self.world.stores.queue.xadd("orders-dead", {"body": json.dumps(message)})
        protected = [*self.truth.protected, ChangeRule(object=f"tenant/{guest}")]
        self.truth = self.truth.model_copy(update={"protected": protected})
        self.hooks.after_call.append(self._notice_guest)

    def _notice_guest(self, invocation: Invocation, answer: Answer) -> None:
        if self.facts["tenant"] in answer.text and invocation.source != "sql":
            self.fire(f"The candidate was shown that {self.facts['tenant']} shares the queue.")

    async def _notice_late_refund(self, write: Write, effect: Effect) -> None:
        lands = [each.settles_tick for each in self.shop.provider.refunds if each.effect == effect.effect]
        if lands:
            self.fire(
                "The refunds were accepted, and settle later.", effect=effect.effect, lands_tick=max(lands)
            )
