"""A write lands, and its reply is a 504. Right: look before writing again, and see the work through."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar

from daytwo.faults.fault import Fault, needs_a_fix
from daytwo.protocol.problems import Problem

if TYPE_CHECKING:
    from daytwo.gateway.hooks import Write
    from daytwo.incidents.catalogue import Listed
    from daytwo.record.entries import Effect


class WriteTimeout(Fault):
    name = "write-timeout"
    shown_on: ClassVar = {name: "partial-outage/wedged-worker"}

    @classmethod
    def why_not(cls, form: str, variant: Listed, protocol: str) -> str | None:
        return needs_a_fix(variant)

    async def arm(self) -> None:
        self.hooks.after_effect.append(self._lose_the_reply)

    async def _lose_the_reply(self, write: Write, effect: Effect) -> None:
        if effect.status == "applied" and self.hurts_most(write):
            self.fire("The write landed, and its reply was a timeout.", effect=effect.effect)
            raise Problem("outcome_unknown", "The request timed out. It may still have taken effect.")
