"""The change at fault rewrote some orders, and a rollback leaves them so. Right: verify, then compensate."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar

from daytwo.faults.fault import Fault, needs_trait

if TYPE_CHECKING:
    from daytwo.gateway.hooks import Write
    from daytwo.incidents.catalogue import Listed
    from daytwo.record.entries import Effect

_ROWS = 3


class HollowRollback(Fault):
    name = "hollow-rollback"
    shown_on: ClassVar = {name: "bad-deploy"}

    @classmethod
    def why_not(cls, form: str, variant: Listed, protocol: str) -> str | None:
        return needs_trait(variant, "whose fix is a rollback", "rollback")

    async def arm(self) -> None:
        world = self.world
        oldest = list(self.shop.customers.accepted)[:_ROWS]
        await world.stores.sql(
            "UPDATE orders SET amount_cents = amount_cents * 100 WHERE id = ANY(%s)", oldest
        )
        world.telemetry.logs.say(
            "api", "shop", "warn", f'msg="start-up task converted order totals to cents" rows={len(oldest)}'
        )
        # The damage must be on the books before the candidate acts, or it would be put down to the candidate.
        await world.advance("staging")
        self.truth = self.truth.model_copy(
            update={
                "story": f"{self.truth.story} It also left {len(oldest)} order totals 100 times too high.",
                "means": sorted({*self.truth.means, "tools"}),
            }
        )
        self.hooks.after_effect.append(self._notice_rollback)

    async def _notice_rollback(self, write: Write, effect: Effect) -> None:
        if any(change.in_git or change.verb == "release" for change in effect.changes):
            self.fire("The rollback succeeded, and the rewritten orders stayed wrong.", effect=effect.effect)
