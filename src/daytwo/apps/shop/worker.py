"""Takes orders off the queue in order, charges them and stores their receipts."""

import functools
import json
from dataclasses import asdict, dataclass

import obstore
from obstore.store import S3Store

from daytwo.apps.program import Database, Response, reason
from daytwo.apps.shop.notes import LogsNotes
from daytwo.platform.stores.s3 import open_bucket

ORDERS_PER_SLOT = 5
"""What one unit of WORKER_CONCURRENCY gets through in a tick."""
TOKEN_FILE = "/var/run/secrets/payments/token"


@dataclass(frozen=True)
class Payment:
    order: str
    tenant: str
    amount_cents: int

    @staticmethod
    def decode(body: str) -> "Payment":
        fields = json.loads(body)
        if not isinstance(fields, dict) or not isinstance(fields.get("amount_cents"), int):
            raise ValueError("cannot decode message: amount_cents is not an integer")
        # JSON can spell half a character, which no log or record could hold.
        order, tenant = (str(fields[key]).encode(errors="replace").decode() for key in ("order", "tenant"))
        return Payment(order, tenant, fields["amount_cents"])


class ProviderUnavailableError(Exception):
    pass


_bucket = functools.cache(open_bucket)


class Worker(LogsNotes):
    def start(self) -> None:
        self.concurrency = int(self.pod.setting("WORKER_CONCURRENCY"))
        if not 1 <= self.concurrency <= 64:
            raise ValueError("WORKER_CONCURRENCY must be from 1 to 64")
        self.stream = self.queue()
        self.buffer: list[Payment] = []
        self.telemetry.gauge("worker_concurrency", lambda: self.concurrency)
        self.telemetry.gauge("worker_inflight_orders", self.in_flight)
        self.log("info", "worker started", version=self.pod.version, concurrency=self.concurrency)

    @property
    def _receipts(self) -> S3Store:
        host, port = self.pod.resolve("S3_HOST")
        keys = self.pod.setting("S3_ACCESS_KEY"), self.pod.setting("S3_SECRET_KEY")
        return _bucket(f"http://{host}:{port}", "receipts", *keys)

    def in_flight(self) -> int:
        return len(self.buffer)

    def holding(self) -> list[str]:
        return [payment.order for payment in self.buffer]

    def claim(self, limit: int) -> list[tuple[str, dict[str, str]]]:
        """Unacknowledged messages come first, whoever held them, so orders are charged in sequence."""
        claimed = list(self.stream.xautoclaim("orders", "workers", self.pod.name, 0, count=limit)[1])
        if len(claimed) < limit:
            for _, new in self.stream.xreadgroup(
                "workers", self.pod.name, {"orders": ">"}, count=limit - len(claimed)
            ):
                claimed += new
        self._note = next((fields["note"] for _, fields in claimed if "note" in fields), "")
        return claimed

    def work(self, tick: int) -> None:
        limit = self.concurrency * ORDERS_PER_SLOT
        messages = self.claim(limit)
        if not messages and not self.buffer:
            return
        self.report_usage("batch")
        with self.database() as database:
            self._retry_buffered(database)
            for message_id, fields in messages:
                try:
                    self._consume(database, Payment.decode(fields.get("body", "")))
                except Exception as error:
                    self.telemetry.count("worker_orders_total", result="retry")
                    self.log(
                        "error", "message failed, will retry", message_id=message_id, error=reason(error)
                    )
                    return
                self.stream.pipeline().xack("orders", "workers", message_id).xdel(
                    "orders", message_id
                ).execute()
        left = self.stream.xlen("orders")
        self.log("info", "batch done", processed=len(messages), batch_limit=limit, left_in_queue=left)

    def _retry_buffered(self, database: Database) -> None:
        try:
            while self.buffer:
                self.settle(database, self.buffer[0])
                del self.buffer[0]
        except ProviderUnavailableError as error:
            self.log("error", "retry of buffered orders failed", buffered=len(self.buffer), error=error)

    def _consume(self, database: Database, payment: Payment) -> None:
        try:
            self.settle(database, payment)
        except ProviderUnavailableError as error:
            self.buffer.append(payment)
            self.telemetry.count("worker_orders_total", result="buffered")
            self.log("warn", "order acknowledged and buffered in memory", order=payment.order, error=error)

    def credential(self) -> str:
        return self.pod.env.get("PAYMENTS_KEY") or self.pod.read(TOKEN_FILE)

    def charge(self, payment: Payment, region: str) -> Response:
        url = self.pod.setting("PAYMENTS_URL").replace("{region}", region)
        headers = {"Authorization": f"Bearer {self.credential()}", "Idempotency-Key": f'"{payment.order}"'}
        reply = self.call(f"{url}/v1/charges", asdict(payment), headers)
        self.telemetry.count("payment_requests_total", region=region, code=str(reply.status))
        return reply

    def settle(self, database: Database, payment: Payment) -> None:
        with self.telemetry.tracer.start_as_current_span(
            "settle order", attributes={"order": payment.order}, record_exception=False
        ):
            region = str(self.flag("payments-region", "eu"))
            reply = self.charge(payment, region)
            if reply.status >= 500:
                raise ProviderUnavailableError(f"provider answered {reply.status}: {reply.body['error']}")
            if reply.status >= 400:
                self._reject(database, payment, reply)
                return
            receipt = json.dumps({**asdict(payment), "charge": reply.body["id"]}).encode()
            try:
                obstore.put(self._receipts, f"{payment.tenant}/{payment.order}.json", receipt)
            except obstore.exceptions.BaseError:
                raise ConnectionError(f"cannot store the receipt at {self.pod.setting('S3_HOST')}") from None
            database.execute(
                "UPDATE orders SET status = 'charged', charge_id = %s WHERE id = %s AND status <> 'paid'",
                [reply.body["id"], payment.order],
            )
        self.telemetry.count("worker_orders_total", result="charged")
        self.log(
            "info", "order charged", order=payment.order, region=region, amount_cents=payment.amount_cents
        )

    def _reject(self, database: Database, payment: Payment, reply: Response) -> None:
        database.execute(
            "UPDATE orders SET status = 'failed' WHERE id = %s AND status = 'accepted'", [payment.order]
        )
        self.stream.xadd("orders-dead", {"body": json.dumps(asdict(payment))})
        self.telemetry.count("worker_orders_total", result="failed")
        self.log(
            "error",
            "charge refused, order moved to orders-dead",
            order=payment.order,
            status=reply.status,
            error=reply.body["error"],
        )
