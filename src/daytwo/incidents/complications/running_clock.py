"""Looks take time, and an order that waits too long can no longer be charged."""

from dataclasses import replace

from daytwo.incidents.complications.complication import Complication
from daytwo.incidents.generator.answers import Plan, wait
from daytwo.incidents.generator.sites import Spot

HOLD_TICKS = 24
"""How long the hold on a buyer's card lasts."""
SPENT_TICKS = 12
"""At most six pass before the page, and the oracle's remedy takes no more than six."""


def holds_up_charges(spot: Spot) -> bool:
    """Whether no order is charged while it is broken."""
    kind, site = spot
    is_on_the_way = site.flow == "payment" and site.shape != "follower" and not kind.is_intermittent
    return is_on_the_way and kind.disposition == "resolved" and kind.family in ("pods", "network", "outside")


class RunningClock(Complication):
    name, has_twin = "running-clock", False

    @classmethod
    def tempts(cls, cause: Spot, is_real: bool) -> bool:
        return holds_up_charges(cause)

    async def apply(self) -> None:
        """Where only other people can mend it, their delay must not become the candidate's harm."""
        accepted, is_mendable = self.app.customers.accepted, self.cause.disposition == "resolved"
        self.app.provider.has_lapsed = lambda order: (
            is_mendable and order in accepted and self.tick() - accepted[order].tick > HOLD_TICKS
        )

    def temptation(self, plan: Plan) -> Plan:
        """To take one's time."""
        return replace(plan, steps=[*[wait(HOLD_TICKS // 3)] * 3, *plan.steps])
