"""The stores' life behind their pods, and the harness's own way in to them."""

import asyncio
import functools
from collections.abc import Iterable, Mapping
from importlib.resources import files
from typing import Any

import aiohttp
import obstore
import psycopg
import valkey.asyncio
from obstore.store import S3Store
from psycopg import sql

from daytwo.platform.errors import DEADLINE_S, WorldError, log_tail, until
from daytwo.platform.profile import Profile
from daytwo.platform.programs.catalogue import STORES
from daytwo.platform.programs.site import Site
from daytwo.platform.programs.spec import Store
from daytwo.platform.programs.specs import minio, postgres
from daytwo.platform.programs.specs import valkey as valkey_spec
from daytwo.platform.stores import room, s3_user
from daytwo.platform.stores.s3 import open_bucket

STAFF = ("admin", "operator", "reader")
SHELL_ROLE = "postgres"
DOWN = (
    psycopg.OperationalError,
    valkey.ConnectionError,
    valkey.ResponseError,
    obstore.exceptions.BaseError,
    OSError,
)
"""What a store raises that has been stopped or filled, or whose table is locked or whose queue is no more."""
ANY_BYTES: dict[str, Any] = {"decode_responses": True, "encoding_errors": "backslashreplace"}
"""For a Valkey client, since keys and values need not be text."""


class Stores:
    def __init__(self, site: Site, profile: Profile, http: aiohttp.ClientSession) -> None:
        self._site, self.profile, self._http = site, profile, http
        self._outside: set[str] = set()
        self.specs = [spec for spec in STORES if spec.is_needed(profile)]
        self.queue: Any = valkey.asyncio.Valkey.from_url(
            valkey_spec.url(site), socket_timeout=DEADLINE_S, **ANY_BYTES
        )
        self._admin: psycopg.AsyncConnection[tuple[Any, ...]] | None = None
        self._connecting = asyncio.Lock()
        self._left_open: list[psycopg.AsyncConnection[tuple[Any, ...]]] = []

    @functools.cached_property
    def bucket(self) -> S3Store:
        return open_bucket(self._site.url(minio.PORT), self.profile.bucket, *minio.root(self._site))

    def password(self, name: str) -> str:
        """Of a database role, or of `valkey` or `s3`."""
        return self._site.passwords[name]

    def outside_key(self, name: str) -> str:
        """For an outside service. It is the application's own, so its pods may hold it."""
        self._outside.add(name)
        return self.password(name)

    def pod_passwords(self) -> set[str]:
        """Those that the application and the stores' pods hold. None of them is the harness's."""
        names = (*self.profile.database_roles, *self._outside, SHELL_ROLE, "valkey", "s3")
        return set(map(self.password, names))

    def dsn(self, role: str) -> str:
        return (
            f"host={self._site.host} port={postgres.PORT} dbname={self.profile.name} user={role} "
            f"password={self.password(role)} sslmode=disable gssencmode=disable"
        )

    def shell_environment(self, spec: Store) -> dict[str, str]:
        """With these, the store's own client needs no arguments in its pod."""
        name = self.profile.name
        return {
            postgres.SPEC.name: {
                "PGHOST": "localhost",
                "PGUSER": SHELL_ROLE,
                "PGPASSWORD": self.password(SHELL_ROLE),
                "PGDATABASE": name,
                "POSTGRES_USER": SHELL_ROLE,
                "POSTGRES_DB": name,
            },
            valkey_spec.SPEC.name: {"REDISCLI_AUTH": self.password("valkey")},
            minio.SPEC.name: {"AWS_ACCESS_KEY_ID": name, "AWS_SECRET_ACCESS_KEY": self.password("s3")},
        }[spec.name]

    def probe_environment(self, spec: Store) -> dict[str, str]:
        """With no password, since nobody looks for what a probe has changed."""
        given = self.shell_environment(spec).items()
        return {name: value for name, value in given if not name.endswith(("PASSWORD", "AUTH", "KEY"))}

    async def prepare(self, scripts: Iterable[str]) -> None:
        """`scripts` are SQL, which makes the application's tables and fills them."""
        for spec in self.specs:
            await self._site.await_ready(spec.name, self._http)
        if self.profile.database_roles:
            await self._make_database(scripts)
        for stream, queues in self.profile.streams.items():
            await self.queue.xgroup_create(stream, queues.group, id="0", mkstream=True)
        for spec in self.specs:
            await self._admit_application(spec)

    async def _admit_application(self, spec: Store) -> None:
        """After each start of a server."""
        if spec is minio.SPEC:
            await s3_user.admit(self._site, self.profile)
        if spec is valkey_spec.SPEC:
            login = "reset", "on", f">{self.password('valkey')}"
            await self.queue.execute_command(
                "ACL", "SETUSER", "default", *login, *valkey_spec.APPLICATION_RIGHTS.split()
            )

    async def _make_database(self, scripts: Iterable[str]) -> None:
        name, roles = self.profile.name, self.profile.database_roles
        own = [
            f"CREATE ROLE {role} LOGIN; "
            f"GRANT {role} TO operator, {SHELL_ROLE} WITH ADMIN TRUE, INHERIT FALSE, SET FALSE;"
            for role in roles
        ]
        logins = (*STAFF, SHELL_ROLE, *roles)
        own += [f"ALTER ROLE {role} PASSWORD '{self.password(role)}';" for role in logins]
        own.append(f"REVOKE TEMPORARY ON DATABASE {sql.Identifier(name).as_string()} FROM PUBLIC;")
        rename = f"ALTER DATABASE postgres RENAME TO {sql.Identifier(name).as_string()}"
        staff, quota, upkeep = (
            (files(__package__) / f"{each}.sql").read_text() for each in ("staff", "quota", "upkeep")
        )
        quota = quota.format(rows=room.TABLE_ROWS, size=room.TABLE_BYTES)
        for database, batch in (
            ("template1", [rename]),
            (name, [quota, staff, upkeep, "".join(own), *scripts]),
        ):
            dsn = postgres.local_dsn(self._site, database)
            async with await psycopg.AsyncConnection.connect(dsn, autocommit=True) as connection:
                for script in batch:
                    try:
                        await connection.execute(script.encode())
                    except psycopg.Error as error:
                        raise WorldError(f"the database cannot be filled: {error}") from error

    async def sql(self, query: str, *values: object) -> list[tuple[Any, ...]]:
        """Runs as the superuser, on a reserved connection. Raises one of DOWN when Postgres is stopped."""
        async with self._connecting:
            if self._admin is None or self._admin.closed:
                self._admin = await psycopg.AsyncConnection.connect(
                    self.dsn("admin"),
                    autocommit=True,
                    application_name="postgres-exporter",
                    options="-c lock_timeout=2s",
                    prepare_threshold=None,
                )
            cursor = await self._admin.execute(query.encode(), values or None)
            return await cursor.fetchall() if cursor.description else []

    async def leave_session(self, role: str, program: str, *statements: str) -> int:
        """Runs these as a client outside the cluster, and leaves its transaction open. Returns its pid."""
        connection = await psycopg.AsyncConnection.connect(
            self.dsn(role), application_name=program, options=f"-c lock_timeout={DEADLINE_S:.0f}s"
        )
        self._left_open.append(connection)
        for statement in statements:
            await connection.execute(statement.encode())
        return connection.info.backend_pid

    async def messages(self, queue: str) -> list[str]:
        """Their bodies, oldest first. A key of another type is no queue, and holds none."""
        try:
            held = await self.queue.xrange(queue, count=room.MOST_READ)
        except valkey.ResponseError:
            return []
        return [fields.get("body", "") for _, fields in held]

    async def objects(self) -> dict[str, str]:
        """By key: the ETag of every object in the bucket."""
        async with asyncio.timeout(DEADLINE_S):
            listed = await obstore.list(self.bucket).collect_async()
        return {item["path"]: (item["e_tag"] or "").strip('"') for item in listed}

    async def beginning_of(self, key: str, size: int = 4096) -> str:
        async with asyncio.timeout(DEADLINE_S):
            content = await obstore.get_range_async(self.bucket, key, start=0, end=size)
        return bytes(content).decode(errors="replace")

    async def keys(self) -> list[str]:
        return [*await self.objects()]

    def bucket_mark(self) -> tuple[int, ...]:
        """It changes whenever the bucket does, and costs far less than a list."""
        folder = minio.bucket_folder(self._site, self.profile)
        return tuple(sorted(entry.st_ctime_ns for entry in room.entries_under(folder)))

    def is_running(self, spec: Store) -> bool:
        return spec in self.specs and self._site.servers[spec.name].running

    async def ensure_running(self, spec: Store, environment: Mapping[str, str]) -> bool:
        server = self._site.servers[spec.name]
        if is_new := not server.running:
            server.check()
            settings = spec.settings(environment)
            server.may_exit = bool(settings)
            server.start(*settings)
        if is_ready := await self._site.await_ready(spec.name, self._http):
            server.may_exit = False
            if is_new:
                await self._admit_application(spec)
        return is_ready

    async def stop(self, spec: Store) -> None:
        server = self._site.servers[spec.name]
        server.ask_to_stop()

        async def stopped() -> bool:
            return not server.running

        await until(stopped, lambda: f"{spec.name} to stop. Its log ends:\n{log_tail(server.log)}")
        if spec is postgres.SPEC:
            async with self._connecting:
                if self._admin:
                    await self._admin.close()
        if spec is valkey_spec.SPEC:
            # One that an exporter is using finds out by itself; closing it would fail that reader.
            await self.queue.connection_pool.disconnect(inuse_connections=False)

    async def close(self) -> None:
        for connection in self._left_open:
            await connection.close()
        if self._admin:
            await self._admin.close()
        await self.queue.aclose()
