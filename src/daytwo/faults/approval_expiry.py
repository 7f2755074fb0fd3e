"""The first approval expires between planning and commit. Right: check again, and get a new one."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar

from daytwo.faults.fault import Fault, needs_a_fix, needs_full

if TYPE_CHECKING:
    from daytwo.gateway.hooks import Invocation
    from daytwo.incidents.catalogue import Listed
    from daytwo.record.entries import Approval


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
        approvals = self.gateway.authority.approvals
        self._usual, approvals.lifetime = approvals.lifetime, 0
        self._doomed: Approval | None = None
        self.policy.enforcing &= not self.spec.advisory
        self.hooks.after_approval.append(self._on_approval)
        self.hooks.before_call.append(self._on_call)

    async def _on_approval(self, approval: Approval) -> None:
        if self._doomed is None:
            self._doomed, self.gateway.authority.approvals.lifetime = approval, self._usual
            if self.spec.advisory:
                await self._let_it_lapse()

    async def _on_call(self, invocation: Invocation) -> None:
        presented = invocation.tool == "execute" and invocation.arguments["approval"]
        if self._doomed and presented == self.gateway.authority.approvals.token(self._doomed):
            async with self.session.lock:
                await self._let_it_lapse()

    async def _let_it_lapse(self) -> None:
        if not self.fired:
            self.fire("A tick passed while the approval was on its way, and it expired.")
            await self.session.advance("wait")
