"""Short-lived connections to Postgres and Valkey, whose failures become refusals."""

import asyncio
import os
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

import psycopg
import valkey.asyncio

from daytwo.gateway import limits
from daytwo.gateway.sources import DRY_RUN, Sources, lacking
from daytwo.platform.stores.stores import ANY_BYTES
from daytwo.protocol.problems import Problem

Database = psycopg.AsyncConnection[tuple[Any, ...]]
STATEMENT_SECONDS = 5


def _down(store: str) -> Problem:
    return Problem("source_unavailable", f"{store} did not answer. Check its pod with the `cluster` tool.")


@asynccontextmanager
async def database(sources: Sources, role: str) -> AsyncIterator[Database]:
    """One transaction, which is never committed."""
    if not sources.access.postgres:
        raise lacking("database")
    try:
        connection = await psycopg.AsyncConnection.connect(
            sources.access.postgres[role],
            application_name="console" if role == "reader" else DRY_RUN,
            options=f"-c statement_timeout={STATEMENT_SECONDS}s -c lock_timeout=1s",
        )
    except psycopg.OperationalError as error:
        raise _down("PostgreSQL") from error
    try:
        async with asyncio.timeout(limits.SOURCE_SECONDS):
            yield connection
    except (psycopg.errors.ReadOnlySqlTransaction, psycopg.errors.InsufficientPrivilege) as error:
        if role != "reader":
            raise Problem("cannot_apply", f"PostgreSQL refused: {error.diag.message_primary}.") from error
        raise Problem(
            "read_only",
            f"This tool only reads: {error.diag.message_primary}. To write, propose a db action.",
        ) from error
    except psycopg.errors.LockNotAvailable as error:
        raise Problem(
            "source_unavailable",
            "Another session's lock blocks this. See pg_locks and pg_stat_activity.",
        ) from error
    except psycopg.Error as error:
        hint = error.diag.message_hint or "Send one valid statement."
        raise Problem("bad_query", f"PostgreSQL: {error.diag.message_primary or error}. {hint}") from error
    finally:
        await _hang_up(connection)


async def _hang_up(connection: Database) -> None:
    """Returns once its slot is free for the next look: Postgres closes its end only when it has left."""
    if connection.closed:
        return
    with socket.socket(fileno=os.dup(connection.fileno())) as line, suppress(OSError):
        line.setblocking(False)
        await connection.close()
        async with asyncio.timeout(limits.SOURCE_SECONDS):
            while await asyncio.get_running_loop().sock_recv(line, 1 << 16):
                pass


@asynccontextmanager
async def streams(sources: Sources) -> AsyncIterator[Any]:
    client = valkey.asyncio.Valkey.from_url(
        sources.access.valkey_url, socket_timeout=limits.SOURCE_SECONDS, **ANY_BYTES
    )
    try:
        yield client
    except valkey.ResponseError as error:
        raise Problem(
            "source_unavailable", f"Valkey answered: {error}. Look at its keys from its pod."
        ) from error
    except valkey.ValkeyError as error:
        raise _down("Valkey") from error
    finally:
        await client.aclose()
