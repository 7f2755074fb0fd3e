"""Independent probes: the journeys that customers make, and the business invariants."""

import contextlib
import re
from collections.abc import Awaitable, Callable

from daytwo.record.facts import Finding, Plane, Sample
from daytwo.shop.provider import Provider
from daytwo.world import invariants
from daytwo.world.customers import Customers, Purchase
from daytwo.world.nodes.agent import NodeAgent
from daytwo.world.stores import DOWN, Stores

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


def _journey(key: str, attempts: list[tuple[str, bool]], what: str) -> Finding:
    failed = [tenant for tenant, succeeded in attempts if not succeeded]
    if failed:
        detail = f"{len(failed)} of {len(attempts)} {what} failed (tenants: {', '.join(sorted(set(failed)))})"
    else:
        detail = f"all {len(attempts)} {what} succeeded"
    return Finding(key=key, kind="journey", ok=not failed, detail=detail, count=len(failed))


class Probes:
    def __init__(
        self, customers: Customers, provider: Provider, stores: Stores, agent: NodeAgent, tenants: list[str]
    ) -> None:
        self._customers, self._provider, self._stores = customers, provider, stores
        self._agent, self._tenants = agent, tenants
        self.extra: list[Callable[[], Awaitable[Finding]]] = []
        """Journeys of workloads beyond the shop. The candidate sees these too."""

    async def _books(self) -> invariants.Books:
        rows = on_their_way = receipts = None
        with contextlib.suppress(*DOWN):
            rows = {
                row[0]: (row[1], row[2])
                for row in await self._stores.sql("SELECT id, amount_cents, status FROM orders")
            }
        with contextlib.suppress(*DOWN):
            queued = await self._stores.queue.pipeline().xrange("orders").xrange("orders-dead").execute()
            held = [order for container in self._agent.running() for order in container.holding]
            on_their_way = {*ORDER_ID.findall(repr(queued)), *held}
        with contextlib.suppress(*DOWN):
            receipts = await self._stores.receipts()
        provider = self._provider
        purchases = list(self._customers.accepted.values())
        return invariants.Books(
            purchases, provider.charges.values(), provider.refunds, rows, on_their_way, receipts
        )

    async def audit(self) -> dict[str, list[Purchase]]:
        return invariants.audit(await self._books())

    async def sample(self, placed_orders: bool, alerts: list[str], parts: dict[str, bool]) -> Sample:
        found, batch = await self.audit(), self._customers.last_batch if placed_orders else []
        waiting = found.pop("waiting")
        wronged = {purchase.tenant for purchases in found.values() for purchase in purchases}
        return Sample(
            checkouts=len(batch),
            failed_checkouts=sum(not succeeded for _, succeeded in batch),
            waiting=len(waiting),
            violations={key: len(purchases) for key, purchases in found.items()},
            alerts=alerts,
            parts=parts | {f"the billing of {tenant}": tenant not in wronged for tenant in self._tenants},
        )

    async def run(self) -> list[Finding]:
        """Browsing and the books are checked now. Checkouts move money, so they are the last tick's."""
        customers, books = self._customers, await self._books()
        found = invariants.audit(books)
        views = [(tenant, await customers.browse(tenant)) for tenant in self._tenants]
        waiting = found.pop("waiting")
        sources = {"Postgres": books.rows, "the queue": books.on_their_way, "S3": books.receipts}
        down = [name for name, content in sources.items() if content is None]
        return [
            _journey("browse", views, "page views"),
            _journey("checkout", customers.last_batch, f"checkouts of tick {customers.last_batch_tick}"),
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
            *[await probe() for probe in self.extra],
        ]
