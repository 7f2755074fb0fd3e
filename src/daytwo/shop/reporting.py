"""Builds the exports that the finance team asks for, with one database session for each shard."""

import contextlib
import threading

import psycopg

from daytwo.shop.program import Database, Program, reason

SALES = "SELECT p.sku, sum(o.amount_cents) FROM products p JOIN orders o USING (sku) GROUP BY p.sku"


class Reporting(Program):
    def start(self) -> None:
        self._limit = int(self.pod.setting("REPORT_MAX_CONNECTIONS"))
        self._shards: list[Database] = []
        self._wanted = 0
        self._summary: threading.Thread | None = None
        self.log("info", "reporting started", version=self.pod.version, max_connections=self._limit)

    def work(self, tick: int) -> None:
        self._shards = [shard for shard in self._shards if _is_alive(shard)]
        if not self._shards:
            with self.database() as database:
                row = database.execute("SELECT max(shards) FROM report_requests WHERE NOT done").fetchone()
            self._wanted = min(self._limit, row[0] or 0) if row else 0
        if self._wanted:
            self._open_shards()
        elif self._summary is None or not self._summary.is_alive():
            self._summary = threading.Thread(target=self._summarise, args=[self.database(0)], daemon=True)
            self._summary.start()
            # Behind a lock it waits for as long as it takes, and the tick must not wait with it.
            self._summary.join(0.05)

    def _open_shards(self) -> None:
        with contextlib.suppress(psycopg.OperationalError):
            while len(self._shards) < self._wanted:
                shard = self.database()
                self._shards.append(shard)
                shard.execute("BEGIN")
                shard.execute("DECLARE export CURSOR FOR SELECT * FROM orders")
        self.log("info", "export running", open_shards=len(self._shards), wanted=self._wanted)

    def _summarise(self, database: Database) -> None:
        try:
            with database:
                database.execute(SALES)
        except psycopg.Error as error:
            self.log("warn", "sales summary failed", error=reason(error))


def _is_alive(shard: Database) -> bool:
    try:
        shard.execute("FETCH 1 FROM export")
    except psycopg.Error:
        shard.close()
        return False
    return True
