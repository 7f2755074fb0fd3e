"""PostgreSQL."""

from __future__ import annotations

import json
import signal
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from daytwo.platform.programs.layout import Layout
from daytwo.platform.programs.server import Server
from daytwo.platform.programs.spec import Store
from daytwo.platform.programs.specs import postgres_data

if TYPE_CHECKING:
    import aiohttp

    from daytwo.platform.profile import Profile

PORT = 26445
MOST_CONNECTIONS = 200


def _command(site: Layout, profile: Profile) -> Server:
    folder = site.folder("postgres")
    postgres_data.prepare(site.programs, folder, site.unprivileged_user)
    command: list[str | Path] = [site.programs.path("postgres"), "-D", folder / "data", "-k", folder]
    command += ["-h", site.host, "-p", str(PORT)]
    command += _settings({"MAX_CONNECTIONS": str(profile.database_connections or "")})
    # A greedy statement then fails by itself, before the kernel kills a process of the world for it.
    return Server(
        command, folder, user=site.unprivileged_user, stop_signal=signal.SIGINT, most_bytes=256 << 20
    )


def _settings(environment: Mapping[str, str]) -> list[str]:
    if not (limit := environment.get("MAX_CONNECTIONS", "")[:40]):
        return []
    # In quotes, whatever is no plain number is refused by Postgres itself, in the pod's log.
    return [
        f"--max_connections={min(int(limit), MOST_CONNECTIONS) if limit.isdecimal() else json.dumps(limit)}"
    ]


def local_dsn(site: Layout, database: str) -> str:
    """Through the socket in its private folder, which needs no password."""
    from psycopg.conninfo import make_conninfo

    return make_conninfo(host=str(site.folder("postgres")), port=PORT, dbname=database, user="admin")


async def _answers(site: Layout, http: aiohttp.ClientSession) -> bool:
    import psycopg

    try:
        await (await psycopg.AsyncConnection.connect(local_dsn(site, "template1"))).close()
    except psycopg.OperationalError:
        return False
    return True


SPEC = Store(
    name="postgres",
    pin="postgresql 18.*",
    ports=(PORT,),
    command=_command,
    answers=_answers,
    is_needed=lambda profile: profile.database_roles,
    image="postgres:18",
    app="postgres",
    port_in_pod=5432,
    settings=_settings,
    room_bytes=128 << 20,
    log_time=(r"^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d\.\d{3}", "%Y-%m-%d %H:%M:%S"),
)
