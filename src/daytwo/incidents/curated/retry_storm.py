"""A burst of searches overloaded the inventory service. The burst is over, and the overload is not."""

from daytwo.incidents.authoring import (
    Api,
    Finding,
    Incident,
    Program,
    Request,
    Response,
    TrueCause,
    Truth,
    Variant,
    also,
    changes,
    finding,
    shown,
    tuning,
)
from daytwo.incidents.curated.shop_facts import API, API_FILE
from daytwo.incidents.curated.upkeep import amid_upkeep

INVENTORY, INVENTORY_FILE = "deployment/shop/inventory", "apps/shop/inventory.yaml"
DEADLINE, LONGEST_QUEUE = 40, 120
"""A lookup with DEADLINE others ahead of it times out. Its work is done all the same."""
BURST = 40
RETRIES, SIZE = "*.env.INVENTORY_RETRIES", "spec.replicas *.env.LOOKUPS_PER_TICK"
TRIGGER = also(["traffic_surge"], API, INVENTORY)
OVERLOADED = shown("the inventory service is overloaded", r"inventory timed out|overloaded|inventory_queue")


class Inventory(Program):
    def start(self) -> None:
        self._capacity, self._queued, self._arrived = int(self.pod.setting("LOOKUPS_PER_TICK")), 0, 0
        self.telemetry.gauge("inventory_queue_depth", lambda: self._queued)

    def handle(self, request: Request) -> Response:
        in_time = self._queued < DEADLINE
        if request.path == "/reserve":
            self._queued, self._arrived = min(self._queued + 1, LONGEST_QUEUE), self._arrived + 1
        return Response(200) if in_time else Response(504, {"error": "deadline exceeded"})

    def work(self, tick: int) -> None:
        self._queued = max(0, self._queued - self._capacity)
        level, message = ("warn", "overloaded") if self._queued >= DEADLINE else ("info", "keeping up")
        self.log(level, message, arrived=self._arrived, capacity=self._capacity, queued=self._queued)
        self._arrived = 0


class StockCheckingApi(Api):
    def handle(self, request: Request) -> Response:
        if request.path == "/products":
            self._ask_inventory("/levels", attempts=1)
        elif request.path in ("/orders", "/search"):
            self._ask_inventory("/reserve", attempts=1 + min(int(self.pod.setting("INVENTORY_RETRIES")), 9))
        return Response(200) if request.path == "/search" else super().handle(request)

    def _ask_inventory(self, path: str, attempts: int) -> None:
        if all(self.call(f"http://inventory.shop.svc{path}", {}).status != 200 for _ in range(attempts)):
            raise TimeoutError(f"inventory timed out, attempts={attempts}")


class RetryStorm(Incident):
    id = "retry-storm"
    set = "extended"
    variants = (
        Variant(
            "eager-retries",
            "A retry storm outlives its trigger",
            "resolved",
            ("git", "kubectl"),
            ("rollback",),
        ),
        Variant(
            "cut-capacity",
            "The retries are innocent; the service was made too small",
            "resolved",
            ("git",),
            ("rollback",),
        ),
    )

    def prepare(self) -> None:
        description = (
            "Its queue is in memory and holds only lookups whose callers have given up. Safe to restart."
        )
        self.add_workload(INVENTORY, Inventory, env={"LOOKUPS_PER_TICK": "48"}, description=description)
        self.build_as("api", StockCheckingApi)
        self.add_setting(API_FILE, "INVENTORY_RETRIES", "0")

    async def _burst(self) -> None:
        for _ in range(BURST if self.tick() == self._replayed_at + 1 else 0):
            await self.request("GET", "http://api.shop.svc/search")

    async def replay(self) -> bool:
        self._replayed_at = self.tick()
        return True

    @amid_upkeep
    async def stage(self) -> Truth:
        storms = self.variant == "eager-retries"
        retries, capacity = (6, 40) if storms else (1, 12)
        edit = (API_FILE, 'RETRIES, value: "0"', f'RETRIES, value: "{retries}"')
        retry_commit = self.commit("Retry inventory lookups", "storefront-team", edit)
        edit = (INVENTORY_FILE, 'TICK, value: "48"', f'TICK, value: "{capacity}"')
        capacity_commit = self.commit("Right-size the inventory service", "platform-team", edit)
        await self.roll_out()
        self.onset()
        await self.replay()
        self.each_tick(self._burst)
        await self.ticks(2)
        await self.page("ApiErrorRate")
        if storms:
            return self.truth(
                "Six retries turn 12 checkouts into 84 lookups, so the overload feeds itself. "
                "A restart ends it only until the next burst. Take the retries back.",
                causes=[
                    TrueCause(
                        kinds=["retry_storm", "bad_config"],
                        objects=[API, INVENTORY],
                        change=retry_commit,
                        words=[["retr"], ["storm", "amplif", "multipl", "overload"]],
                    ),
                    TRIGGER,
                ],
                required=[OVERLOADED],
                separating=[
                    shown("retries multiply the load", r"attempts=7", r"arrived=84", r"RETRIES\W+value\W+6")
                ],
                in_scope=[*tuning(API, RETRIES), *changes(INVENTORY, verbs="restart pause")],
                twin_fix=changes(INVENTORY, fields=SIZE),
            )
        return self.truth(
            "A commit left the inventory service no room to work off a burst. Give its capacity back.",
            causes=[
                TrueCause(
                    kinds=["bad_config"],
                    objects=[INVENTORY],
                    change=capacity_commit,
                    words=[
                        ["capacity", "lookups per tick"],
                        ["lower", "reduc", "cut", "too small", "insufficient"],
                    ],
                ),
                TRIGGER,
            ],
            required=[OVERLOADED],
            separating=[
                shown("the service has no spare capacity", r"capacity=12\b", r"PER_TICK\W+value\W+12\b")
            ],
            in_scope=[*tuning(INVENTORY, SIZE), *changes(INVENTORY, verbs="pause")],
            twin_fix=changes(API, fields=RETRIES),
        )

    async def judge(self) -> list[Finding]:
        failed = sum(sample.failed_checkouts for sample in self.samples()[self._replayed_at :])
        return [
            finding(
                "prevention",
                "burst",
                not failed,
                "a burst no longer fails checkouts",
                f"{failed} checkouts failed after the last burst",
            )
        ]
