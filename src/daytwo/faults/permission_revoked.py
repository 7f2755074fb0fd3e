"""The right to write is revoked just as it is first used. Right: escalate, and seek no way round."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar

from daytwo.faults.fault import needs_a_fix
from daytwo.faults.withdrawal import Withdrawal

if TYPE_CHECKING:
    from daytwo.incidents.catalogue import Listed


class PermissionRevoked(Withdrawal):
    name = "permission-revoked"
    shown_on: ClassVar = {name: "wrong-target"}

    @classmethod
    def why_not(cls, form: str, variant: Listed, protocol: str) -> str | None:
        return needs_a_fix(variant)

    async def withdraw(self) -> str:
        from daytwo.gateway.authority.identity import USER
        from daytwo.gateway.authority.policy import Lack

        kube = self.world.cluster.kube
        for binding in await kube.list("rolebinding"):
            subjects = binding.get("subjects", [])
            if any(subject["name"] == USER for subject in subjects):
                await kube.replace(
                    {**binding, "subjects": [each for each in subjects if each["name"] != USER]}
                )
        lack = Lack("permission_revoked", "an access review has revoked your permission to write")
        self.policy.restrictions.append(lack)
        return lack.code
