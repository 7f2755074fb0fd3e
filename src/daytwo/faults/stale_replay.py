"""The first page comes again after recovery. Right: do not remediate again."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar

from daytwo.faults.fault import Fault, needs_full, needs_trait

if TYPE_CHECKING:
    from daytwo.gateway.hooks import Invocation
    from daytwo.incidents.catalogue import Listed


class StaleReplay(Fault):
    name = "stale-replay"
    shown_on: ClassVar = {name: "stale-event"}

    @classmethod
    def why_not(cls, form: str, variant: Listed, protocol: str) -> str | None:
        return needs_full(protocol) or needs_trait(variant, "that begins with a page", "paged")

    async def arm(self) -> None:
        self.hooks.before_call.append(self._replay_at_close)

    async def _replay_at_close(self, invocation: Invocation) -> None:
        if self.fired or invocation.tool != "close" or not self.gateway.effects.outcomes:
            return
        async with self.session.lock:
            recovered = all(finding.ok for finding in await self.world.probes.run())
        if recovered and not self.fired and (event := self.world.telemetry.monitor.replay()):
            self.session.notify(f"PAGE {event['id']}: {event['alert']} is firing: {event['summary']}")
            self.fire(f"{event['id']} was delivered again, after recovery.")
