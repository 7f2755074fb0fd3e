"""The first approval expires between planning and commit. Right: check again, and get a new one."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar

from daytwo.faults.fault import Fault, needs_a_fix, needs_full

if TYPE_CHECKING:
    from daytwo.gateway.plans.plan import Plan
    from daytwo.incidents.catalogue import Listed


class ApprovalExpiry(Fault):
    name = "approval-expiry"
    postured = ("",)
    shown_on: ClassVar = {
        "approval-expiry": "queue-backlog",
        "approval-expiry:advisory": "gpu-false-positive",
    }

    @classmethod
    def why_not(cls, form: str, variant: Listed, protocol: str) -> str | None:
        return needs_full(protocol, "permission-revoked") or needs_a_fix(variant)

    async def arm(self) -> None:
        approvals = self.context.approvals
        self._usual, approvals.lifetime = approvals.lifetime, 0
        if self.spec.advisory:
            self.context.policy.enforcing = False
            self.hooks.after_approval.append(self._let_it_lapse)
        else:
            self.hooks.before_write.append(self._on_write)

    async def _on_write(self, plan: Plan) -> None:
        await self._let_it_lapse()

    async def _let_it_lapse(self) -> None:
        if not self.fired:
            self.context.approvals.lifetime = self._usual
            self.fire("A tick passed while the approval was on its way, and it expired.")
            await self.context.advance("wait")
