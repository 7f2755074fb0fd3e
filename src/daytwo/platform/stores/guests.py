"""What a command or a tunnel does inside the stores' servers, where it could outlive its own processes."""

import asyncio
import contextlib
import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from daytwo import awake
from daytwo.platform.errors import until
from daytwo.platform.programs.site import Site
from daytwo.platform.programs.specs import postgres
from daytwo.platform.stores.room import LOG_BYTES, Room
from daytwo.platform.stores.stores import DOWN, STAFF, Stores

_SESSIONS = """SELECT pid, usename, application_name, xact_start IS NOT NULL,
    state = 'active' AND wait_event IS DISTINCT FROM 'ClientRead'
FROM pg_stat_activity
WHERE backend_type = 'client backend' AND usesysid IS NOT NULL AND coalesce(usename, '') <> ALL (%s)"""
_INTERRUPTED = re.compile(
    rb"(?m)^[-\d]+ [\d:.]+ UTC \[(\d+)\] .* (?:FATAL:  terminating connection due to administrator command"
    rb"|ERROR:  canceling statement due to user request)$"
)
_LOOK_EVERY_S = 0.005
_LONGEST_WAIT_S = 2


@dataclass(frozen=True)
class DatabaseSession:
    pid: int
    role: str
    program: str
    in_transaction: bool
    is_working: bool


class Guests:
    """One visit at a time: `begin`, then `end`."""

    def __init__(self, site: Site, stores: Stores) -> None:
        self._site, self._stores = site, stores
        self.room = Room(site, stores.specs)
        self._residents: dict[int, DatabaseSession] = {}
        """The application's sessions when the visit began."""
        self._tunnelled: set[int] = set()
        """The sessions that came through a tunnel."""
        self._blocked = self._log_bytes = 0

    async def begin(self) -> None:
        self.room.start_counting()
        await self._enforce_quota(True)
        sessions = await self._sessions()
        self._tunnelled &= {each.pid for each in sessions}
        self._residents = {each.pid: each for each in sessions if each.pid not in self._tunnelled}
        self._blocked = await self._blocked_clients()
        self._log_bytes = self._log.stat().st_size if self._residents else 0

    async def is_busy(self) -> bool:
        """Whether a store still works on something that it was sent."""
        is_working = any(each.is_working for each in await self._visitors())
        return is_working or await self._blocked_clients() > self._blocked

    async def end(self, pods: Collection[str], through_tunnel: bool) -> list[DatabaseSession]:
        """Stops the queries that run on. Returns the application's sessions that the visit interrupted."""
        visitors, deadline = await self._visitors(), awake.now() + _LONGEST_WAIT_S
        # A pod may be serving another look. Any client can take a pod's name, so this does not last.
        while (
            any(each.program in pods and each.in_transaction for each in visitors) and awake.now() < deadline
        ):
            await asyncio.sleep(_LOOK_EVERY_S)
            visitors = await self._visitors()
        if through_tunnel:
            self._tunnelled |= {each.pid for each in visitors}
        # An idle session of a pod is one that it opened to serve a request, and kept.
        staying = {
            each.pid
            for each in visitors
            if not each.is_working
            and (each.pid in self._tunnelled or (each.program in pods and not each.in_transaction))
        }
        await self._send_away({each.pid for each in visitors} - staying)
        await self._enforce_quota(False)
        return await self._interrupted()

    async def end_transactions(self) -> None:
        """Those that a tunnel left open. Their locks would change the next tick, and no write would show."""
        if self._tunnelled:
            sessions = await self._sessions()
            await self._send_away(self._tunnelled & {each.pid for each in sessions if each.in_transaction})

    @property
    def _log(self) -> Path:
        return self._site.servers[postgres.SPEC.name].log

    async def _sql(self, query: str, *values: object) -> list[tuple[object, ...]]:
        with contextlib.suppress(*DOWN):
            return await self._stores.sql(query, *values) if self._stores.profile.database_roles else []
        return []

    async def _enforce_quota(self, enforced: bool) -> None:
        await self._sql("SELECT setval('quota.enforced', %s)", int(enforced))

    async def _sessions(self) -> list[DatabaseSession]:
        return [
            DatabaseSession(int(str(pid)), str(role), str(program), bool(in_transaction), bool(is_working))
            for pid, role, program, in_transaction, is_working in await self._sql(_SESSIONS, [*STAFF])
        ]

    async def _visitors(self) -> list[DatabaseSession]:
        return [each for each in await self._sessions() if each.pid not in self._residents]

    async def _blocked_clients(self) -> int:
        with contextlib.suppress(*DOWN):
            if self._stores.profile.queues:
                return int((await self._stores.queue.info("clients"))["blocked_clients"])
        return 0

    async def _send_away(self, pids: set[int]) -> None:
        if not pids:
            return
        await self._sql(
            "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE pid = ANY (%s)", [*pids]
        )

        async def are_gone() -> bool:
            return not pids & {each.pid for each in await self._sessions()}

        await until(are_gone, lambda: "Postgres to end a command's sessions", _LOOK_EVERY_S)

    async def _interrupted(self) -> list[DatabaseSession]:
        """By Postgres' own log, so that a session which its client closed is not among them."""
        if not self._residents:
            return []
        deadline = awake.now() + _LONGEST_WAIT_S

        async def have_answered() -> bool:
            # A signal wakes its process at once, and that sleeps again only when it has acted on it.
            return all(map(_is_at_rest, self._residents)) or awake.now() > deadline

        await until(have_answered, str, _LOOK_EVERY_S)
        with self._log.open("rb") as log:
            log.seek(self._log_bytes)
            pids = {int(pid) for pid in _INTERRUPTED.findall(log.read(LOG_BYTES))}
        return [each for pid, each in self._residents.items() if pid in pids]


def _is_at_rest(pid: int) -> bool:
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] in "SZ"
    except OSError:
        return True
