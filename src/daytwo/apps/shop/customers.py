"""Customers: a seeded batch of orders on each tick, and some browsing. They keep their own books."""

import itertools
import json
import random
from dataclasses import dataclass
from urllib.parse import urlencode

from daytwo.platform.clock import Clock
from daytwo.platform.node.proxy import ServiceProxy

ORDERS_PER_TICK = 12
VIEWS_PER_TICK = 2
"""Enough that their failure alone passes the alert's tenth of all requests."""
FIRST_SECOND, LAST_SECOND = 4, 40
STOREFRONT = "http://api.shop.svc"


@dataclass(frozen=True)
class Purchase:
    id: str
    tenant: str
    amount_cents: int
    tick: int
    sku: str = ""
    quantity: int = 1


class Customers:
    def __init__(
        self,
        proxy: ServiceProxy,
        clock: Clock,
        tenants: list[str],
        prices: dict[str, int],
        draw: random.Random,
        storefront: str = STOREFRONT,
    ) -> None:
        self._storefront = storefront
        self._proxy, self._clock, self._draw = proxy, clock, draw
        self._tenants, self._prices = tenants, prices
        self._visitors = itertools.cycle(tenants)
        self.orders_per_tick = ORDERS_PER_TICK
        self.accepted: dict[str, Purchase] = {}
        self.last_batch: list[tuple[str, bool]] = []
        """The tenant of each checkout, and whether it succeeded."""
        self.last_refused: list[Purchase] = []
        self.last_batch_tick = 0
        self.note = ""
        """What the last buyer and the last visitor of each tick write in."""

    def cost(self, tenant: str, sku: str, quantity: int) -> int:
        return self._prices[sku] * quantity

    def _query(self, tenant: str, is_last: bool) -> str:
        return urlencode({"tenant": tenant, **({"note": self.note} if self.note and is_last else {})})

    async def _succeeds(self, method: str, path: str, body: bytes = b"") -> bool:
        try:
            status, _ = await self._proxy.send(method, self._storefront + path, body)
        except ConnectionError:
            return False
        return status < 300

    async def view_page(self, tenant: str, is_last: bool = False) -> bool:
        return await self._succeeds("GET", f"/products?{self._query(tenant, is_last)}")

    async def browse(self) -> None:
        for place in range(VIEWS_PER_TICK):
            await self.view_page(next(self._visitors), place == VIEWS_PER_TICK - 1)

    async def place_orders(self) -> None:
        self.last_batch, self.last_refused, self.last_batch_tick = [], [], self._clock.tick
        buyers = list(itertools.islice(itertools.cycle(self._tenants), self.orders_per_tick))
        self._draw.shuffle(buyers)
        for place, tenant in enumerate(buyers):
            self._clock.pass_to(FIRST_SECOND + place * (LAST_SECOND - FIRST_SECOND) / len(buyers))
            order_id = f"ord_{self._draw.getrandbits(32):08x}"
            sku, quantity = self._draw.choice(sorted(self._prices)), self._draw.randint(1, 3)
            order = {"id": order_id, "sku": sku, "quantity": quantity, "tick": self._clock.tick}
            query = self._query(tenant, place == len(buyers) - 1)
            succeeded = await self._succeeds("POST", f"/orders?{query}", json.dumps(order).encode())
            self.last_batch.append((tenant, succeeded))
            cost = self.cost(tenant, sku, quantity)
            purchase = Purchase(order_id, tenant, cost, self._clock.tick, sku, quantity)
            if succeeded:
                self.accepted[order_id] = purchase
            else:
                self.last_refused.append(purchase)
