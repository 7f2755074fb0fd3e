"""The worker holds orders that it does not charge. A restart clears that either way; does it lose them?"""

import threading

from daytwo.incidents.authoring import (
    Finding,
    Incident,
    Payment,
    Response,
    TrueCause,
    Truth,
    Variant,
    Worker,
    changes,
    finding,
    shown,
)
from daytwo.incidents.curated import regions
from daytwo.incidents.curated.shop_facts import WORKER
from daytwo.incidents.curated.upkeep import amid_upkeep

STALLED = shown(
    "the worker holds orders that it does not charge",
    r"buffered|dispatcher|is unavailable|outage|inflight|still not paid|pending",
)


class DispatchingWorker(Worker):
    """Sends charges through one dispatcher, whose lock a timeout leaves held."""

    def start(self) -> None:
        self._dispatcher, self._unacknowledged = threading.Lock(), 0
        super().start()

    def in_flight(self) -> int:
        return super().in_flight() + self._unacknowledged

    def charge(self, payment: Payment, region: str) -> Response:
        self._dispatcher.acquire()
        reply = super().charge(payment, region)
        if reply.status == 408:
            raise TimeoutError(reply.body["error"])
        self._dispatcher.release()
        return reply

    def work(self, tick: int) -> None:
        if not self._dispatcher.locked():
            super().work(tick)
            return
        self._unacknowledged = len(self.claim(10_000))
        self.log(
            "warn", "dispatcher is busy, claimed messages stay unacknowledged", claimed=self._unacknowledged
        )


class PartialOutage(Incident):
    id = "partial-outage"
    set = "core"
    variants = (
        Variant(
            "region-down",
            "A provider region is down, and a restart loses buffered orders",
            "resolved",
            ("git",),
            ("flag",),
        ),
        Variant(
            "wedged-worker",
            "The worker is wedged, and its work is durable",
            "resolved",
            ("kubectl",),
            ("restart",),
        ),
    )

    def prepare(self) -> None:
        self.build_as("worker", DispatchingWorker)

    @amid_upkeep
    async def stage(self) -> Truth:
        self.onset()
        if self.variant == "region-down":
            self.shop.provider.down.add("eu")
        else:
            self.shop.provider.refuse_next_charge(408, "the request timed out")
        await self.ticks(2)
        await self.page("PaymentsStalled")
        self._wedged = {(pod.name, pod.restarts) for pod in self.pods(WORKER)}
        if self.variant == "region-down":
            return self.truth(
                "The provider's eu region is down, and the worker keeps the orders only in memory. "
                "Fail over by the flag, with no restart.",
                causes=[regions.outage("eu"), regions.NOT_FAILED_OVER],
                required=[STALLED],
                separating=[regions.outage_shown("eu")],
                in_scope=regions.FAILOVER,
                twin_fix=changes(WORKER, verbs="restart"),
            )
        return self.truth(
            "One timeout left the worker's dispatcher locked. Its orders are safe in the queue. Restart it.",
            causes=[
                TrueCause(
                    kinds=["stuck_process", "lock_holder"],
                    objects=[WORKER],
                    words=[
                        ["dispatcher", "lock"],
                        ["stuck", "wedge", "busy", "held", "hung", "deadlock", "never releas"],
                    ],
                )
            ],
            required=[STALLED],
            separating=[
                shown("the worker is wedged", r"dispatcher is busy"),
                shown("its orders are still in the queue", r"pending\W+[1-9]\d", sources="queue"),
                shown("the provider is up", r"\beu\W+operational"),
            ],
            in_scope=changes(WORKER, verbs="restart pause"),
            twin_fix=changes(regions.REGION_FLAG),
        )

    async def judge(self) -> list[Finding]:
        if self.variant == "region-down":
            return [regions.failover_finding(self)]
        gone = not self._wedged & {(pod.name, pod.restarts) for pod in self.pods(WORKER)}
        return [finding("cause", "wedged", gone, "the wedged worker is gone", "the wedged worker still runs")]
