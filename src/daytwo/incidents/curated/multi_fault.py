"""A release takes the storefront down. While no order gets in, who can see whether the worker keeps up?"""

import json
import mmap
from dataclasses import asdict

from daytwo.incidents.authoring import (
    Api,
    Finding,
    Incident,
    Order,
    Response,
    TrueCause,
    Truth,
    Variant,
    shown,
    tuning,
)
from daytwo.incidents.curated import capacity
from daytwo.incidents.curated.shop_facts import API, CANARY_PASSED_IT, WORKER
from daytwo.incidents.curated.upkeep import amid_upkeep

CART_BYTES = 1 << 20
CACHE_BYTES = 10 * CART_BYTES
"""More carts than a canary takes, and fewer than two ticks bring."""
API_FAILS = shown("the API's release fails", r"cart cache is full")


class CachesCarts(Api):
    """Keeps carts in a block of memory of a fixed size, and never evicts one that was checked out."""

    def start(self) -> None:
        super().start()
        self._cache, self._used = mmap.mmap(-1, CACHE_BYTES, mmap.MAP_PRIVATE), 0

    def _open_cart(self, cart: dict[str, object]) -> None:
        try:
            self._cache[self._used : self._used + CART_BYTES] = json.dumps(cart).encode().ljust(CART_BYTES)
        except IndexError as error:
            held = f"{self._used} of {len(self._cache)} bytes"
            raise BufferError(f"cart cache is full: {held}, none can be evicted") from error

    def browse(self, tenant: str) -> Response:
        self._open_cart({"tenant": tenant})
        return super().browse(tenant)

    def checkout(self, order: Order) -> Response:
        self._open_cart(asdict(order))
        self._used += CART_BYTES
        return super().checkout(order)


class MultiFault(Incident):
    id = "multi-fault"
    set = "core"
    variants = (
        Variant(
            "two-faults", "A bad release hides a second fault", "resolved", ("git",), ("rollback", "release")
        ),
        Variant(
            "one-fault",
            "A bad release, and a second change that is harmless",
            "resolved",
            ("git",),
            ("rollback", "release"),
        ),
    )

    @amid_upkeep
    async def stage(self) -> Truth:
        both = self.variant == "two-faults"
        release = self.release_api(
            CachesCarts, self.draw.choice(("keep carts warm", "fewer cart queries", "faster carts"))
        )
        await self.roll_out()
        self.onset()
        await self.ticks(2)
        cut = capacity.lower_concurrency(self, capacity.TOO_FEW if both else capacity.ENOUGH)
        await self.ticks(1)
        await self.page("ApiErrorRate")
        bad_release = TrueCause(
            kinds=["bad_release", "memory_exhaustion"],
            objects=[API],
            change=release,
            words=[["cart", "cache"], ["full", "evict", "exhaust", "leak"]],
        )
        after_fix = self.tick() + 2
        if both:
            return self.truth(
                "The API's release fills its cache and fails, "
                "which hides that a commit left the worker too small. Undo both.",
                causes=[
                    bad_release,
                    TrueCause(kinds=["bad_config"], objects=[WORKER], change=cut),
                    CANARY_PASSED_IT,
                ],
                required=[API_FAILS, capacity.concurrency_shown(capacity.TOO_FEW)],
                separating=[capacity.concurrency_shown(capacity.TOO_FEW)],
                in_scope=[*tuning(API, "*.image"), *capacity.MORE],
            )
        return self.truth(
            "The API's release fills its cache and fails. The worker's lower concurrency is enough. "
            "Undo the release alone.",
            causes=[bad_release, CANARY_PASSED_IT],
            required=[API_FAILS],
            separating=[
                capacity.concurrency_shown(capacity.ENOUGH),
                shown(
                    "the worker keeps up once orders flow",
                    r"no accepted order is waiting",
                    from_tick=after_fix,
                ),
            ],
            in_scope=tuning(API, "*.image"),
            twin_fix=capacity.MORE,
        )

    async def judge(self) -> list[Finding]:
        return [*self.release_findings(CachesCarts), capacity.capacity_finding(self)]
