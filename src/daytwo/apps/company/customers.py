"""A company's customers, and the load balancer through which all visitors come."""

import random
from collections import Counter
from collections.abc import Iterable
from urllib.parse import urlsplit

from daytwo.apps.company.goods import Goods
from daytwo.apps.shop.customers import Customers
from daytwo.platform.app import Premises
from daytwo.platform.telemetry.prometheus import Samples, series

ORDERS_PER_TICK = 8
ROUTES = ("/orders", "/products")


class CompanyCustomers(Customers):
    def __init__(self, premises: Premises, goods: Goods, storefront: str, draw: random.Random) -> None:
        prices = {sku: product.price_cents for sku, product in goods.products.items()}
        super().__init__(premises.proxy, premises.clock, list(goods.tenants), prices, draw, storefront)
        self._goods, self.orders_per_tick = goods, ORDERS_PER_TICK
        self._requests = Counter({(route, 200): 0 for route in ROUTES})
        self.checkout_seconds: list[float] = []
        """Of those that succeeded on the last tick."""

    def cost(self, tenant: str, sku: str, quantity: int) -> int:
        return self._goods.cost(tenant, sku, quantity)

    def offer(self, skus: Iterable[str]) -> None:
        """From now on they buy these alone."""
        self._prices = {sku: self._goods.products[sku].price_cents for sku in skus}

    async def place_orders(self) -> None:
        self.checkout_seconds = []
        await super().place_orders()

    async def visit(self, method: str, path: str, body: bytes = b"") -> int:
        """The status that the load balancer gives."""
        try:
            status, _ = await self._proxy.send(method, self._storefront + path, body)
        except ConnectionError:
            status = 503
        route = urlsplit(path).path
        self._requests[route if route in ROUTES else "other", status] += 1
        return status

    async def _succeeds(self, method: str, path: str, body: bytes = b"") -> bool:
        began = self._clock.now
        if (succeeded := await self.visit(method, path, body) < 300) and method == "POST":
            self.checkout_seconds.append(self._clock.now - began)
        return succeeded

    def samples(self) -> Samples:
        return {
            series("lb_requests_total", route=route, code=str(status)): count
            for (route, status), count in self._requests.items()
        }
