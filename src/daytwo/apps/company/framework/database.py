"""Postgres, through a pool. A statement takes world time for each row that its plan has to read."""

import select
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import psycopg
from psycopg import sql
from psycopg.rows import dict_row

from daytwo.apps.company.framework.process import this
from daytwo.apps.company.framework.service import env

PORT = 5432
STATEMENT_S, ROW_S = 0.004, 0.001
MOST_STATEMENTS_A_MINUTE = 5000
# Any index that fits is used, whatever the table's size. A wait for a lock is by the wall, so it is short.
_OPTIONS = "-c enable_seqscan=off -c lock_timeout=20"
Row = dict[str, Any]


class DatabaseError(Exception):
    pass


def _read_whole(plan: Row) -> Iterator[str]:
    if (
        "Relation Name" in plan
        and "Scan" in plan["Node Type"]
        and not {"Index Cond", "Recheck Cond"} & {*plan}
    ):
        yield plan["Relation Name"]
    for inner in plan.get("Plans", []):
        yield from _read_whole(inner)


class Session:
    """One connection, until it is released."""

    def __init__(self, pool: "Database", connection: psycopg.Connection[Row]) -> None:
        self._pool, self._connection = pool, connection

    def query(self, statement: str, *values: object) -> list[Row]:
        cursor = self._run(statement, values)
        return cursor.fetchall() if cursor.description else []

    def one(self, statement: str, *values: object) -> Row | None:
        return next(iter(self.query(statement, *values)), None)

    def execute(self, statement: str, *values: object) -> int:
        return self._run(statement, values).rowcount

    def release(self) -> None:
        self._pool.take_back(self._connection)

    def _run(self, statement: str, values: tuple[object, ...]) -> psycopg.Cursor[Row]:
        this.this_minute["statements"] = made = this.this_minute.get("statements", 0) + 1
        if made > MOST_STATEMENTS_A_MINUTE:
            raise DatabaseError(f"a pod may run {MOST_STATEMENTS_A_MINUTE} statements a minute")
        with this.span(f"postgres {statement.split(None, 1)[0].upper()}", "CLIENT") as span:
            span.tags["db.statement"] = " ".join(statement.split())
            try:
                cursor = self._connection.execute(statement.encode(), values or None)
                rows = self._rows_read(statement, values)
            except psycopg.Error as error:
                raise DatabaseError(str(error).strip().splitlines()[0]) from None
            this.clock.at += STATEMENT_S + rows * ROW_S
            this.count("db_statements_total")
            this.count("db_rows_scanned_total", rows)
            return cursor

    def _rows_read(self, statement: str, values: tuple[object, ...]) -> int:
        if not statement.lstrip().upper().startswith(("SELECT", "UPDATE", "DELETE", "WITH")):
            return 0
        if statement not in this.this_minute:
            [row] = self._connection.execute(f"EXPLAIN (FORMAT JSON) {statement}".encode(), values or None)
            counts = (
                self._connection.execute(sql.SQL("SELECT count(*) FROM {}").format(sql.Identifier(table)))
                for table in _read_whole(row["QUERY PLAN"][0]["Plan"])
            )
            this.this_minute[statement] = sum(counted["count"] for cursor in counts for counted in cursor)
        return int(this.this_minute[statement])


class Database:
    def __init__(self, prefix: str) -> None:
        """Its settings are PREFIX_HOST, PREFIX_USER, PREFIX_PASSWORD and PREFIX_POOL_SIZE."""
        self._prefix, self._size = prefix, env(f"{prefix}_POOL_SIZE", 4)
        self._idle: list[psycopg.Connection[Row]] = []
        self._lent: list[psycopg.Connection[Row]] = []

    def acquire(self) -> Session:
        if len(self._lent) >= self._size:
            raise DatabaseError(f"no free connection: all {self._size} of the pool are in use")
        while self._idle and select.select([self._idle[-1]], [], [], 0)[0]:
            self._idle.pop().close()  # The server speaks unasked only to end a session.
        self._lent.append(self._idle.pop() if self._idle else self._connect())
        this.count("db_pool_in_use")
        return Session(self, self._lent[-1])

    def take_back(self, connection: psycopg.Connection[Row]) -> None:
        if connection in self._lent:
            self._lent.remove(connection)
            this.count("db_pool_in_use", -1)
            if connection.info.transaction_status == psycopg.pq.TransactionStatus.IDLE:
                self._idle.append(connection)
            else:
                connection.close()

    def _connect(self) -> psycopg.Connection[Row]:
        host = env(f"{self._prefix}_HOST")
        try:
            return psycopg.Connection.connect(
                hostaddr=this.pod.look_up(host),
                port=PORT,
                dbname=this.pod.database,
                user=env(f"{self._prefix}_USER"),
                password=env(f"{self._prefix}_PASSWORD"),
                application_name=this.pod.name,
                options=_OPTIONS,
                sslmode="disable",
                gssencmode="disable",
                autocommit=True,
                prepare_threshold=None,
                row_factory=dict_row,
            )
        except (psycopg.OperationalError, ConnectionError) as error:
            why = str(error).split("failed: ")[-1].strip().splitlines()[0]
            raise DatabaseError(f"cannot connect to {host}: {why}") from None

    @contextmanager
    def session(self) -> Iterator[Session]:
        session = self.acquire()
        try:
            yield session
        finally:
            session.release()

    @contextmanager
    def transaction(self) -> Iterator[Session]:
        with self.session() as session:
            try:
                with session._connection.transaction():
                    yield session
            except psycopg.Error as error:
                raise DatabaseError(str(error).strip().splitlines()[0]) from None

    def query(self, statement: str, *values: object) -> list[Row]:
        with self.session() as session:
            return session.query(statement, *values)

    def one(self, statement: str, *values: object) -> Row | None:
        return next(iter(self.query(statement, *values)), None)

    def execute(self, statement: str, *values: object) -> int:
        with self.session() as session:
            return session.execute(statement, *values)
