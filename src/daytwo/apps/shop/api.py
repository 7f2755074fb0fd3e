"""The storefront: lists products, accepts orders and hears from the payment provider."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from standardwebhooks import Webhook, WebhookVerificationError

from daytwo.apps.program import Database, Request, Response
from daytwo.apps.shop.notes import LogsNotes


@dataclass(frozen=True)
class Order:
    id: str
    tenant: str
    sku: str
    quantity: int
    tick: int


class Api(LogsNotes):
    """A release with other behaviour is a subclass that overrides one of the small methods."""

    def start(self) -> None:
        self._queue = self.queue()
        self._views = 0
        self.log("info", "listening", version=self.pod.version, port=8080)

    def _serve_customer(self, request: Request) -> Response:
        self._note = request.query.get("note", "")
        return super()._serve_customer(request)

    def handle(self, request: Request) -> Response:
        match request.method, request.path:
            case "GET", "/products":
                return self.browse(request.query["tenant"])
            case "POST", "/orders":
                return self.checkout(Order(tenant=request.query["tenant"], **json.loads(request.body)))
            case "POST", "/webhooks/payments":
                return self.confirm_payment(request)
        return super().handle(request)

    @contextmanager
    def session(self, purpose: str) -> Iterator[Database]:
        with self.telemetry.tracer.start_as_current_span(f"postgres {purpose}", record_exception=False):
            database = self.database()
            try:
                yield database
            finally:
                self.release(database, purpose)

    def release(self, database: Database, purpose: str) -> None:
        database.close()

    def prices(self, database: Database) -> dict[str, int | None]:
        return dict(database.execute("SELECT sku, price_cents FROM products").fetchall())

    def amount_to_charge(self, order: Order, total_cents: int) -> int:
        return total_cents

    def browse(self, tenant: str) -> Response:
        with self.session("browse") as database:
            rows = self.prices(database).items()
        if unpriced := [sku for sku, price in rows if not price]:
            raise ValueError(f"product {unpriced[0]} has no price")
        self._views += 1
        if self._views % 9 == 1:
            self.report_usage("page_view")
        return Response(200, {"products": dict(rows)})

    def checkout(self, order: Order) -> Response:
        with self.session("checkout") as database, database.transaction():
            if not (price := self.prices(database).get(order.sku)):
                raise ValueError(f"product {order.sku} has no price")
            total = price * order.quantity
            database.execute(
                "INSERT INTO orders (id, tenant, sku, quantity, amount_cents, placed_tick)"
                " VALUES (%s, %s, %s, %s, %s, %s)",
                [order.id, order.tenant, order.sku, order.quantity, total, order.tick],
            )
            amount = self.amount_to_charge(order, total)
            message = {"order": order.id, "tenant": order.tenant, "amount_cents": amount}
            note = {"note": self._note} if self._note else {}
            self._queue.xadd("orders", {"body": json.dumps(message), **note})
        self.log("info", "order accepted", order=order.id, tenant=order.tenant, amount_cents=total)
        return Response(201, {"order": order.id, "amount_cents": total})

    def confirm_payment(self, request: Request) -> Response:
        try:
            news = Webhook(self.pod.setting("WEBHOOK_SECRET")).verify(request.body, request.headers)
        except WebhookVerificationError:
            self.log("warn", "webhook refused: bad signature")
            return Response(401, {"error": "bad signature"})
        orders = [charge["order"] for charge in news["data"]]
        with self.session("webhook") as database:
            database.execute(
                "UPDATE orders SET status = 'paid' WHERE id = ANY(%s) AND status = 'charged'", [orders]
            )
        return Response(200)
