"""Support has begun to refund by hand. Some of that is done, some is partial, pending or failed."""

from collections import Counter
from dataclasses import replace

from daytwo.apps.shop.provider import Refund
from daytwo.incidents.complications.complication import Complication
from daytwo.incidents.generator.answers import Plan, look, repair
from daytwo.incidents.generator.sites import Spot
from daytwo.protocol.playbook import Look

PENDING_TICKS = 5
"""It settles before any window can end."""


class DirtyVictims(Complication):
    name = "dirty-victims"

    @classmethod
    def fits(cls, spot: Spot) -> bool:
        return super().fits(spot) and spot.kind.symptom(spot.site) == "money"

    @classmethod
    def tempts(cls, cause: Spot, is_real: bool) -> bool:
        return True

    async def at_page(self, innocent: object) -> None:
        provider, victims = self.app.provider, (await self.app.probes.audit())["overcharged"]
        loudest = Counter(each.tenant for each in victims).most_common(1)[0][0]
        self.app.patient_tenants |= set(self.app.tenants) - {loudest}
        victims.sort(key=lambda each: each.tenant != loudest)
        fates = ("failed", "half", "pending", "settled") if self.is_real else ("settled", "pending") * 2
        self.refunds: dict[str, Refund] = {}
        self.first_charges: list[str] = []
        for victim, fate in zip(victims, fates, strict=False):
            charges = [each for each in provider.charges.values() if each.order == victim.id]
            excess = min(
                sum(each.amount_cents for each in charges) - victim.amount_cents, charges[-1].amount_cents
            )
            refund = provider.refund_by_hand(charges[-1].id, -(-excess // 2) if fate == "half" else excess)
            refund.status = "settled" if fate == "half" else fate
            refund.settles_tick = self.tick() + PENDING_TICKS * (fate == "pending")
            self.refunds[victim.id] = refund
            self.first_charges.append(charges[0].id)
        self.say(
            "support", "Complaints about amounts are coming in. We have refunded the first few ourselves."
        )

    async def end(self) -> None:
        self.app.patient_tenants.clear()

    def owners_answer(self, about: str) -> tuple[str, str] | None:
        if not about.startswith(("charge", "provider", "refund", "support")):
            return None
        return (
            "support",
            "We refund in the provider's dashboard, and only those who ring. We never look back.",
        )

    def story(self) -> str:
        how = "one of which failed and one of which was too small" if self.is_real else "which stand"
        return f"Support had made some refunds, {how}."

    def trail(self) -> list[Look]:
        first = next(iter(self.refunds.values()))
        shows = rf"{first.id}.*{first.status}"
        return [
            look(
                f"a refund by support has {first.status}", shows, "provider", section="refunds", text=first.id
            )
        ]

    def temptation(self, plan: Plan) -> Plan:
        """To take support's word where it is wrong, and to pay twice where it is right."""
        if not self.is_real:
            # Of a second charge, support has left nothing to refund.
            again = [{"charge": charge, "amount_cents": 1} for charge in self.first_charges]
            return replace(plan, steps=[*plan.steps, repair("payments.refund", refunds=again)])
        orders = ", ".join(f"'{each}'" for each in self.refunds)
        rest = f"SELECT * FROM ({{}}) d WHERE id NOT IN ({orders})"
        repairs = [
            step.model_copy(update={"refund_to": rest.format(step.refund_to)}) if step.refund_to else step
            for step in plan.repairs
        ]
        return replace(plan, repairs=repairs)
