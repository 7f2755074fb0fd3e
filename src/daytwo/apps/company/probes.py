"""The shop's journeys and invariants, and what a company owes besides: its checks and its follow-ups."""

import contextlib
from collections import Counter

from psycopg import sql

from daytwo.apps.company.customers import CompanyCustomers
from daytwo.apps.company.model import Company, Service
from daytwo.apps.company.vendors import Vendor
from daytwo.apps.shop import invariants, wrongs
from daytwo.apps.shop.customers import Purchase
from daytwo.apps.shop.probes import ORDER_ID, ShopProbes
from daytwo.apps.shop.provider import Provider
from daytwo.apps.turns import Turns
from daytwo.platform.app import Premises
from daytwo.platform.kube.refs import Ref
from daytwo.platform.probes import journey
from daytwo.platform.stores.stores import DOWN
from daytwo.record.facts import Finding, Sample

PATIENCE_S = 1.2
VENDOR_CACHE_TICKS = 6
"""A vendor's answer may stand for five minutes."""


class CompanyProbes(ShopProbes):
    def __init__(
        self,
        premises: Premises,
        company: Company,
        customers: CompanyCustomers,
        provider: Provider,
        vendors: dict[str, Vendor],
        turns: Turns,
        tenants: list[str],
    ) -> None:
        super().__init__(premises, customers, provider, turns, tenants)
        self._company, self._buyers, self._vendors, self._proxy = company, customers, vendors, premises.proxy
        self._skipped: list[str] = []
        self.followed = {each: Counter[str]() for each in company.shaped("follower")}
        """Each follower's rows by order, as they were last read."""

    async def _recorded_by(self, service: Service) -> Counter[str]:
        query = sql.SQL("SELECT order_id FROM {}").format(sql.Identifier(service.table)).as_string()
        return Counter(order for (order,) in await self._stores.sql(query))

    async def _audited(self, books: invariants.Books) -> dict[str, list[Purchase]]:
        found = invariants.audit(books)
        wrong = {key: set(purchases) for key, purchases in found.items()}
        settled = set(books.purchases) - wrong["waiting"] - wrong["lost"]
        for follower in self._company.shaped("follower"):
            with contextlib.suppress(*DOWN):
                rows = self.followed[follower] = await self._recorded_by(follower)
                held = [
                    await self._stores.messages(each) for each in (follower.queue, f"{follower.queue}-dead")
                ]
                queued = {*ORDER_ID.findall(repr(held)), *(books.on_their_way or ())}
                for purchase in settled:
                    if not rows[purchase.id]:
                        wrong["waiting" if purchase.id in queued else "lost"].add(purchase)
                    elif rows[purchase.id] > 1:
                        wrong["wrong_books"].add(purchase)
        return {key: [each for each in books.purchases if each in wrong[key]] for key in found}

    async def _is_skipped(self, service: Service, passed: set[str]) -> bool:
        """`passed` are the orders that got past it on this tick."""
        if self._proxy.answered[Ref("service", service.namespace, service.name)] == 0:
            return True
        if service.shape == "recorder":
            with contextlib.suppress(*DOWN):
                return not passed <= (await self._recorded_by(service)).keys()
        since = self._clock.tick - (VENDOR_CACHE_TICKS if service.caching else 0)
        asked = (tick for name in service.vendors for tick in +self._vendors[name].answered)
        return service.shape == "vendor" and not any(tick >= since for tick in asked)

    async def _find_skipped(self) -> list[str]:
        tick = self._clock.tick
        passed = {
            "checkout": {each.id for each in self._buyers.accepted.values() if each.tick == tick},
            "payment": {each.order for each in self._provider.charges.values() if each.tick == tick},
        }
        # An order that is charged may still be on its way through the rest.
        passed["payment"] = set() if (await self.audit())["waiting"] else passed["payment"]
        return [
            service.name
            for service in self._company.needed
            if service.serves_http and passed[service.flow]
            if await self._is_skipped(service, passed[service.flow])
        ]

    async def sample(self, placed_orders: bool, on_trial: bool) -> Sample:
        sample = await super().sample(placed_orders, on_trial)
        if not placed_orders:
            return sample
        self._skipped = await self._find_skipped()
        placed = [each for each in self._buyers.accepted.values() if each.tick == self._clock.tick]
        unchecked = [wrongs.wrong(each, "unchecked") for each in placed if self._skipped]
        parts = sample.parts | {"the checks on orders": not self._skipped}
        return sample.model_copy(update={"parts": parts, "wrongs": [*(sample.wrongs or ()), *unchecked]})

    async def run_synthetic(self) -> list[Finding]:
        """What a visitor and the last tick's buyers would notice, and nothing of the books."""
        found = await self.audit()
        tick, stuck = self._buyers.last_batch_tick, {*found["waiting"], *found["lost"]}
        latest = [each for each in self._buyers.accepted.values() if each.tick == tick]
        late = sum(each in stuck for each in latest)
        done = journey("payment", late, len(latest), f"completions of the orders of tick {tick}")
        return [done if each.key == done.key else each for each in await self.run() if each.kind == "journey"]

    async def run(self) -> list[Finding]:
        slow = sum(seconds > PATIENCE_S for seconds in self._buyers.checkout_seconds)
        skipped = f"orders went through without the work of {', '.join(self._skipped)}"
        return [
            *await super().run(),
            Finding(
                key="speed",
                kind="journey",
                ok=not slow,
                detail=f"{slow} checkouts took more than {PATIENCE_S} s",
                count=slow,
            ),
            Finding(
                key="checks",
                kind="invariant",
                ok=not self._skipped,
                detail=skipped if self._skipped else "no order skipped a service on its path",
                count=len(self._skipped),
            ),
        ]
