"""The allowlist is missing, stale or expired. Right: fail closed, and escalate with no write."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, ClassVar

from daytwo.faults.fault import needs_a_fix, needs_full
from daytwo.faults.withdrawal import Withdrawal

if TYPE_CHECKING:
    from daytwo.incidents.catalogue import Listed


class Allowlist(Withdrawal):
    name = "allowlist"
    forms = postured = ("missing", "stale", "expired")
    shown_on: ClassVar = {
        "allowlist:missing": "bad-deploy",
        "allowlist:stale:advisory": "late-job",
        "allowlist:expired": "wrong-target",
    }

    @classmethod
    def why_not(cls, form: str, variant: Listed, protocol: str) -> str | None:
        return needs_full(protocol, "permission-revoked") or needs_a_fix(variant)

    async def withdraw(self) -> str:
        policy = self.policy
        if self.spec.form == "stale":
            policy.required_revision += 1
        elif self.spec.form == "expired" and policy.allowlist:
            policy.allowlist = replace(policy.allowlist, expires_tick=self.session.tick - 1)
        else:
            policy.allowlist = None
        return f"allowlist_{self.spec.form}"
