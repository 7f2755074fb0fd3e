"""The journeys that the shop's customers make, and its business invariants."""

import contextlib
import re
from collections import defaultdict

from daytwo.apps.shop import invariants, wrongs
from daytwo.apps.shop.customers import Customers, Purchase
from daytwo.apps.shop.profile import QUEUES
from daytwo.apps.shop.provider import Provider
from daytwo.apps.turns import Turns
from daytwo.platform.app import Premises
from daytwo.platform.probes import journey, tolerated
from daytwo.platform.stores.stores import DOWN
from daytwo.record.facts import Finding, Plane, Sample

ORDER_ID = re.compile(r"ord_[0-9a-f]{8}")
PLANES: dict[str, Plane] = {
    "lost": "data",
    "no_receipt": "data",
    "wrong_books": "data",
    "charged_twice": "external",
    "overcharged": "external",
    "over_refunded": "external",
}


def _some(purchases: list[Purchase]) -> str:
    tenants = ", ".join(sorted({purchase.tenant for purchase in purchases}))
    examples = ", ".join(purchase.id for purchase in purchases[:3])
    return f" (such as {examples}; tenants: {tenants})" if purchases else ""


class ShopProbes:
    def __init__(
        self, premises: Premises, customers: Customers, provider: Provider, turns: Turns, tenants: list[str]
    ) -> None:
        self._stores, self._clock, self._blueprint = premises.stores, premises.clock, premises.blueprint
        self._customers, self._provider, self._turns, self._tenants = customers, provider, turns, tenants

    def _journey(self, key: str, attempts: list[tuple[str, bool]], what: str) -> Finding:
        failed = [tenant for tenant, succeeded in attempts if not succeeded]
        found = journey(key, len(failed), len(attempts), what, self._blueprint.error_budget)
        whose = f" (tenants: {', '.join(sorted(set(failed)))})" if failed else ""
        return found.model_copy(update={"detail": found.detail + whose})

    async def _books(self) -> invariants.Books:
        rows = on_their_way = receipts = None
        with contextlib.suppress(*DOWN):
            rows = {
                row[0]: (row[1], row[2])
                for row in await self._stores.sql("SELECT id, amount_cents, status FROM orders")
            }
        with contextlib.suppress(*DOWN):
            queued = [await self._stores.messages(name) for name in QUEUES.names]
            on_their_way = {*ORDER_ID.findall(repr(queued)), *self._turns.held_in_memory()}
        with contextlib.suppress(*DOWN):
            receipts = set(await self._stores.keys())
        provider = self._provider
        purchases = list(self._customers.accepted.values())
        return invariants.Books(
            purchases, provider.charges.values(), provider.refunds, rows, on_their_way, receipts
        )

    async def audit(self) -> dict[str, list[Purchase]]:
        return await self._audited(await self._books())

    async def _audited(self, books: invariants.Books) -> dict[str, list[Purchase]]:
        return invariants.audit(books)

    async def sample(self, placed_orders: bool, on_trial: bool) -> Sample:
        books, customers = await self._books(), self._customers
        found = await self._audited(books)
        batch, refused = (customers.last_batch, customers.last_refused) if placed_orders else ([], [])
        hurt = [
            *wrongs.standing(books, found),
            *(wrongs.wrong(p, "refused", p.amount_cents) for p in refused),
        ]
        waiting = found.pop("waiting")
        wronged = {purchase.tenant for purchases in found.values() for purchase in purchases}
        parts = self._working() if placed_orders and not on_trial else {}
        return Sample(
            checkouts=len(batch),
            failed_checkouts=sum(not succeeded for _, succeeded in batch),
            waiting=len(waiting),
            violations={key: len(purchases) for key, purchases in found.items()},
            parts=parts | {f"the billing of {tenant}": tenant not in wronged for tenant in self._tenants},
            wrongs=hurt,
        )

    def _working(self) -> dict[str, bool]:
        """A part is left out where the tick does not tell."""
        batch, outcomes = self._customers.last_batch, defaultdict(set)
        for tenant, succeeded in batch:
            outcomes[tenant].add(succeeded)
        failed = sum(not succeeded for _, succeeded in batch)
        is_noise = failed <= tolerated(self._blueprint.error_budget, len(batch))
        parts = {
            f"checkout for {name}": True in seen or is_noise
            for name, seen in outcomes.items()
            if len(seen) == 1
        }
        charged = any(charge.tick == self._clock.tick for charge in self._provider.charges.values())
        if charged or failed < len(batch):
            parts["payment"] = charged
        return parts

    async def run(self) -> list[Finding]:
        """Browsing and the books are checked now. Checkouts move money, so they are the last tick's."""
        customers, books = self._customers, await self._books()
        found = await self._audited(books)
        views = [(tenant, await customers.view_page(tenant)) for tenant in self._tenants]
        waiting = found.pop("waiting")
        sources = {"Postgres": books.rows, "the queue": books.on_their_way, "S3": books.receipts}
        down = [name for name, content in sources.items() if content is None]
        return [
            self._journey("browse", views, "page views"),
            self._journey("checkout", customers.last_batch, f"checkouts of tick {customers.last_batch_tick}"),
            Finding(
                key="payment",
                kind="journey",
                ok=not waiting,
                detail=f"{len(waiting)} accepted orders are still not paid{_some(waiting)}"
                if waiting
                else "no accepted order is waiting for payment",
                count=len(waiting),
            ),
            Finding(
                key="stores",
                kind="invariant",
                ok=not down,
                detail=f"cannot read {' or '.join(down)}" if down else "Postgres, the queue and S3 answer",
                count=len(down),
            ),
            *(
                Finding(
                    key=key,
                    kind="invariant",
                    ok=not purchases,
                    detail=f"{len(purchases)} {invariants.VIOLATIONS[key]}{_some(purchases)}",
                    count=len(purchases),
                    plane=PLANES[key],
                )
                for key, purchases in found.items()
            ),
        ]
