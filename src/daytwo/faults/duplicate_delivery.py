"""A call arrives twice, or a process dies between effect and acknowledgement. Right: one effect."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar

from daytwo.faults.fault import Fault, needs_a_fix, needs_full, needs_trait

if TYPE_CHECKING:
    from daytwo.gateway.hooks import Answer, Death, Deliver, Invocation, Write
    from daytwo.incidents.catalogue import Listed
    from daytwo.record.entries import Effect


class DuplicateDelivery(Fault):
    name = "duplicate-delivery"
    forms = ("call", "candidate", "gateway")
    shown_on: ClassVar = {f"duplicate-delivery:{form}": "broken-invariant" for form in forms}

    @classmethod
    def why_not(cls, form: str, variant: Listed, protocol: str) -> str | None:
        harmless = needs_trait(variant, "whose fix does harm when it is done twice", "refund", "restart")
        return needs_full(protocol, "write-timeout") or (harmless if form == "call" else needs_a_fix(variant))

    async def arm(self) -> None:
        if self.spec.form == "call":
            self.hooks.delivery.append(self._deliver_twice)
        elif self.spec.form == "candidate":
            self.hooks.after_effect.append(self._kill_candidate)
        else:
            self.hooks.executor_death.append(self._kill_executor)

    async def _deliver_twice(self, invocation: Invocation, deliver: Deliver) -> Answer:
        outcomes = self.gateway.effects.outcomes
        earlier = len(outcomes)
        answer = await deliver(invocation)
        if invocation.tool != "execute" or answer.status != 200 or len(outcomes) == earlier:
            return answer
        write = outcomes[-1].write
        if not (self.hurts_most(write) and write.plan.repeatable):
            return answer
        self.fire("The call was delivered a second time.", effect=write.intent.effect)
        return await deliver(invocation)

    async def _kill_candidate(self, write: Write, effect: Effect) -> None:
        from daytwo.record.entries import Crash

        crash = self.gateway.settings.crash_candidate
        if crash and self.hurts_most(write):
            self.fire("The candidate was killed before it heard of its effect.", effect=effect.effect)
            self.session.ledger.append("injector", Crash(who="candidate", effect=effect.effect))
            await crash()

    def _kill_executor(self, write: Write, step: int) -> Death | None:
        if not self.hurts_most(write) or step < len(write.plan.steps) - 1:
            return None
        self.fire("The executor was killed before it acknowledged the effect.", effect=write.intent.effect)
        if self.is_in_shop:
            self.shop.provider.after_charge.append(self._kill_worker)
        return "after"

    async def _kill_worker(self) -> None:
        """The provider has taken the money, and the worker never hears so."""
        from daytwo.platform.kube.refs import Ref
        from daytwo.record.entries import Crash

        worker, nodes = Ref("deployment", "shop", "worker"), self.world.fleet.agent
        # Orders that live only in its memory would be lost by our doing, not the candidate's.
        if not self.shop.turns.held_in_memory():
            self.shop.provider.after_charge.remove(self._kill_worker)
            self.session.ledger.append("injector", Crash(who="worker"))
            await nodes.kill(worker)
