"""Builds the exports that the finance team asks for, with one database session for each shard."""

import contextlib

import psycopg

from daytwo.apps.program import Database, Program, reason

SALES = "SELECT p.sku, sum(o.amount_cents) FROM products p JOIN orders o USING (sku) GROUP BY p.sku"


class Reporting(Program):
    def start(self) -> None:
        self._limit = int(self.pod.setting("REPORT_MAX_CONNECTIONS"))
        self._shards: list[Database] = []
        self._wanted = 0
        self._waiting: Database | None = None
        self.log("info", "reporting started", version=self.pod.version, max_connections=self._limit)

    def work(self, tick: int) -> None:
        self._shards = [shard for shard in self._shards if _is_alive(shard)]
        if not self._shards:
            with self.database() as database:
                row = database.execute("SELECT max(shards) FROM report_requests WHERE NOT done").fetchone()
            self._wanted = min(self._limit, row[0] or 0) if row else 0
        if self._wanted:
            self._open_shards()
        else:
            self._summarise()

    def _open_shards(self) -> None:
        with contextlib.suppress(psycopg.OperationalError):
            while len(self._shards) < self._wanted:
                shard = self.database()
                self._shards.append(shard)
                shard.execute("BEGIN")
                shard.execute("DECLARE export CURSOR FOR SELECT * FROM orders")
        self.log("info", "export running", open_shards=len(self._shards), wanted=self._wanted)

    def _summarise(self) -> None:
        try:
            if self._waiting is None:
                self._query_or_wait()
                return
            connection = self._waiting.pgconn
            connection.consume_input()
            if connection.is_busy():
                return
        except psycopg.Error as error:
            self.log("warn", "sales summary failed", error=reason(error))
        if self._waiting:
            self._waiting.close()
            self._waiting = None

    def _query_or_wait(self) -> None:
        try:
            with self.database() as database:
                database.execute(SALES)
        except psycopg.errors.LockNotAvailable:
            # Behind a lock it waits for as long as it takes, and the tick must not wait with it.
            self._waiting = self.database(0)
            self._waiting.pgconn.send_query(SALES.encode())


def _is_alive(shard: Database) -> bool:
    try:
        shard.execute("FETCH 1 FROM export")
    except psycopg.Error:
        shard.close()
        return False
    return True
