"""Postgres, Valkey and S3: their life behind the store pods, and the harness's own way in to them."""

import asyncio
import contextlib
import json
from importlib.resources import files
from typing import Any

import aiohttp
import obstore
import psycopg
import valkey.asyncio
from obstore.store import S3Store

from daytwo.shop.worker import S3_TIMEOUT
from daytwo.world.access import S3Settings
from daytwo.world.errors import DEADLINE_S, log_tail, until
from daytwo.world.layout import DATABASE_ROLES, Port
from daytwo.world.site import Site

MOST_CONNECTIONS = 200
DOWN = (psycopg.OperationalError, valkey.ConnectionError, obstore.exceptions.BaseError, OSError)
"""What a store that has been stopped raises."""


def _postgres_settings(env: dict[str, str]) -> list[str]:
    if not (limit := env.get("MAX_CONNECTIONS", "")[:40]):
        return []
    # In quotes, whatever is no plain number is refused by Postgres itself, in the pod's log.
    return [
        f"--max_connections={min(int(limit), MOST_CONNECTIONS) if limit.isdecimal() else json.dumps(limit)}"
    ]


class Stores:
    def __init__(self, site: Site, http: aiohttp.ClientSession) -> None:
        self._site, self._http = site, http
        self.valkey_url = f"redis://:{site.passwords['valkey']}@{site.host}:{Port.VALKEY}"
        self.queue: Any = valkey.asyncio.Valkey.from_url(
            self.valkey_url, decode_responses=True, socket_timeout=DEADLINE_S
        )
        self.s3 = S3Settings(site.url(Port.S3), "shop", site.passwords["s3"])
        self._bucket = S3Store(
            self.s3.bucket,
            endpoint=self.s3.endpoint,
            region=self.s3.region,
            access_key_id=self.s3.access_key,
            secret_access_key=self.s3.secret_key,
            # The user's HTTP_PROXY must not be asked for a loopback address.
            client_options={"allow_http": True, "timeout": S3_TIMEOUT, "proxy_url": self.s3.endpoint},
            retry_config={"max_retries": 0},
        )
        self._admin: psycopg.AsyncConnection[tuple[Any, ...]] | None = None
        self._connecting = asyncio.Lock()

    def dsn(self, role: str) -> str:
        return (
            f"host={self._site.host} port={Port.POSTGRES} dbname=shop user={role} "
            f"password={self._site.passwords[role]} sslmode=disable gssencmode=disable"
        )

    async def prepare(self, tenants: list[str], prices: dict[str, int]) -> None:
        for name in ("postgres", "valkey-server", "minio"):
            if not await self._await_ready(name):
                self._site.servers[name].check()
        async with await self._local_connection() as database:
            await database.execute((files("daytwo.shop") / "schema.sql").read_bytes())
            passwords = self._site.passwords
            await database.execute(
                "".join(
                    f"ALTER ROLE {role} PASSWORD '{passwords[role]}';" for role in DATABASE_ROLES
                ).encode()
            )
        await self.sql("INSERT INTO tenants SELECT unnest(%s::text[])", tenants)
        await self.sql(
            "INSERT INTO products SELECT * FROM unnest(%s::text[], %s::int[])", [*prices], [*prices.values()]
        )
        for stream in ("orders", "orders-dead"):
            await self.queue.xgroup_create(stream, "workers", id="0", mkstream=True)

    async def sql(self, query: str, *values: object) -> list[tuple[Any, ...]]:
        """Runs as the superuser, on a reserved connection. Raises one of DOWN when Postgres is stopped."""
        async with self._connecting:
            if self._admin is None or self._admin.closed:
                self._admin = await psycopg.AsyncConnection.connect(
                    self.dsn("admin"),
                    autocommit=True,
                    application_name="postgres-exporter",
                    prepare_threshold=None,
                )
            cursor = await self._admin.execute(query.encode(), values or None)
            return await cursor.fetchall() if cursor.description else []

    async def receipts(self) -> set[str]:
        async with asyncio.timeout(DEADLINE_S):
            return {item["path"] for item in await obstore.list(self._bucket).collect_async()}

    async def ensure_running(self, name: str, env: dict[str, str]) -> bool:
        server = self._site.servers[name]
        if not server.running:
            server.check()
            settings = _postgres_settings(env) if name == "postgres" else []
            server.may_exit = bool(settings)
            server.start(*settings)
        if is_ready := await self._await_ready(name):
            server.may_exit = False
        return is_ready

    async def stop(self, name: str) -> None:
        server = self._site.servers[name]
        server.ask_to_stop()

        async def stopped() -> bool:
            return not server.running

        await until(stopped, lambda: f"{name} to stop. Its log ends:\n{log_tail(server.log)}")
        if name == "postgres":
            async with self._connecting:
                if self._admin:
                    await self._admin.close()
        if name == "valkey-server":
            # One that an exporter is using finds out by itself; closing it would fail that reader.
            await self.queue.connection_pool.disconnect(inuse_connections=False)

    async def close(self) -> None:
        if self._admin:
            await self._admin.close()
        await self.queue.aclose()

    async def _local_connection(self) -> psycopg.AsyncConnection[tuple[Any, ...]]:
        folder = str(self._site.folder("postgres"))
        return await psycopg.AsyncConnection.connect(
            host=folder, port=int(Port.POSTGRES), dbname="shop", user="admin", autocommit=True
        )

    async def _await_ready(self, name: str) -> bool:
        server = self._site.servers[name]

        async def decided() -> bool:
            with contextlib.suppress(*DOWN, valkey.BusyLoadingError, aiohttp.ClientError):
                if not server.running:
                    return True
                if name == "postgres":
                    await (await self._local_connection()).close()
                elif name == "valkey-server":
                    await self.queue.ping()
                else:
                    async with self._http.get(f"{self.s3.endpoint}/minio/health/cluster") as reply:
                        return reply.ok
                return True
            return False

        await until(decided, lambda: f"{name} to answer. Its log ends:\n{log_tail(server.log)}", every=0.05)
        return server.running
