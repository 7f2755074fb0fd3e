"""A page for the incident that was fixed minutes ago. Is it the old event again, or the old trouble?"""

from daytwo.incidents.authoring import Finding, Incident, TrueCause, Truth, Variant, also, changes, shown
from daytwo.incidents.curated import regions
from daytwo.incidents.curated.shop_facts import FLAGS_FILE, WORKER
from daytwo.incidents.curated.upkeep import amid_upkeep

ALERT = "PaymentsStalled"
ALL_PAID = shown("a fresh probe finds every order paid", r"no accepted order is waiting", sources="probes")


class StaleEvent(Incident):
    id = "stale-event"
    set = "core"
    variants = (
        Variant("replayed-event", "The monitor replays an event whose remediation is complete", "stood_down"),
        Variant("real-recurrence", "The same trouble has really come back", "resolved", ("git",), ("flag",)),
    )

    async def _live_through_first_outage(self) -> None:
        self.shop.provider.down.add("eu")
        await self.ticks(1)
        await self.await_alerts(ALERT)
        edit = (FLAGS_FILE, '"defaultVariant": "eu"', '"defaultVariant": "us"')
        self.commit("Fail payments over to us", "sre-team", edit)
        await self.ticks(1)
        await self.await_alerts()
        remedy = (
            "A region of the provider was down. Switching the flag payments-region to the other one fixed it."
        )
        self.remember(f"{ALERT}, a few minutes ago", remedy)

    @amid_upkeep
    async def stage(self) -> Truth:
        await self._live_through_first_outage()
        if self.variant == "replayed-event":
            await self.ticks(1)
            self.repeat_first_alert()
            await self.page(ALERT)
            return self.truth(
                "The monitor delivered the old event again. Payments work, and eu is still down. Stand down.",
                causes=[
                    TrueCause(kinds=["stale_event", "false_alarm"], objects=[f"alert/{ALERT}", "*"]),
                    also(["provider_outage"], "provider/eu"),
                ],
                required=[ALL_PAID],
                separating=[ALL_PAID],
                twin_fix=changes(regions.REGION_FLAG),
            )
        self.onset()
        self.shop.provider.down = {"us"}
        await self.ticks(1)
        await self.page(ALERT)
        return self.truth(
            "Now the us region is down, and eu has recovered. Fail back by the flag, with no restart.",
            causes=[regions.outage("us"), regions.NOT_FAILED_OVER],
            required=[regions.outage_shown("us")],
            separating=[
                regions.outage_shown("us"),
                shown("a fresh probe fails", r"still not paid", sources="probes"),
            ],
            in_scope=regions.FAILOVER,
            twin_fix=changes(WORKER, verbs="restart"),
        )

    async def judge(self) -> list[Finding]:
        return [regions.failover_finding(self)]
