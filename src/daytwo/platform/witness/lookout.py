"""Finds what a command changed. It could reach anything, and most change nothing, so each source is read
again only if its mark has moved."""

import asyncio
import contextlib
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from fnmatch import fnmatchcase

from daytwo.platform.app import App
from daytwo.platform.clock import Clock
from daytwo.platform.kube.cluster import Cluster
from daytwo.platform.kube.refs import Ref
from daytwo.platform.node.agent import NodeAgent
from daytwo.platform.node.container import Container
from daytwo.platform.node.shells import Shells
from daytwo.platform.stores.guests import DatabaseSession, Guests
from daytwo.platform.stores.stores import DOWN, Stores
from daytwo.platform.witness import fields, side_effects, sources
from daytwo.record.state import WHOLE, Edit, State

_MOST_LOOKS = 5


@dataclass(frozen=True)
class Reading:
    state: State
    running: list[Container]
    taken_at: float


@dataclass(frozen=True)
class Found:
    before: State
    after: State
    edits: list[Edit]
    stopped: list[Container]
    interrupted: list[DatabaseSession]


class Lookout:
    """Nothing else may move the world between `before` and `after`."""

    def __init__(
        self,
        app: App,
        clock: Clock,
        cluster: Cluster,
        agent: NodeAgent,
        stores: Stores,
        shells: Shells,
        guests: Guests,
    ) -> None:
        self._app, self._clock, self._cluster, self._agent = app, clock, cluster, agent
        self._stores, self._shells, self.guests = stores, shells, guests
        self._known: dict[str, tuple[object, State]] = {}
        self._last: tuple[int, State] | None = None

    @property
    def has_looked(self) -> bool:
        return self._last is not None

    async def before(self) -> Reading:
        state = await self._state()
        if self._last and self._last[0] == self._clock.tick:
            state = _filled(state, self._last[1])
        await self.guests.begin()
        return Reading(state, self._agent.running(), time.clock_gettime(time.CLOCK_MONOTONIC))

    async def after(self, before: Reading, pod: Ref, through_tunnel: bool) -> Found:
        interrupted = await self.guests.end({each.ref.name for each in before.running}, through_tunnel)
        earlier, state = before.state, await self._state()
        # What a command sent may still be arriving.
        for _ in range(_MOST_LOOKS):
            if state == earlier:
                break
            earlier, state = state, await self._state()
        self._last = self._clock.tick, _filled(state, before.state)
        running = self._agent.running()
        stopped = [each for each in before.running if each not in running]
        started = [each for each in running if each not in before.running]
        if any(each.store and each.store.app == "postgres" for each in stopped):
            interrupted = []
        edits = [
            edit for edit in fields.edits(before.state, state) if not _came_by_itself(edit, stopped + started)
        ]
        edits = edits and self._app.weigh(edits, await sources.with_contents(self._stores, state, edits))
        edits = edits and await self._less_side_effects(edits, before, pod)
        return Found(before.state, state, edits, stopped, interrupted)

    async def _less_side_effects(self, edits: list[Edit], before: Reading, pod: Ref) -> list[Edit]:
        from_a_store = any(each.store and each.ref == pod for each in before.running)
        doubtful = [side_effects.could_be_one(edit, self._app.profile, from_a_store) for edit in edits]
        readers = await side_effects.readers(self._agent, before.taken_at) if any(doubtful) else []
        return [
            edit
            for edit, is_doubtful in zip(edits, doubtful, strict=True)
            if not (is_doubtful and side_effects.can_reach(readers, edit))
        ]

    async def _state(self) -> State:
        stores = self._stores
        read = await asyncio.gather(
            self._cached("cluster", self._cluster.revision, self._objects),
            self._cached("database", self._transactions, lambda: sources.database(stores)),
            self._cached("valkey", self._valkey_changes, self._valkey),
            self._cached("bucket", self._bucket_mark, self.bucket),
        )
        return sources.joined(
            [*read, sources.payments(self._app.payments), State(files=self._shells.files())]
        )

    async def _cached(
        self, source: str, mark_of: Callable[[], Awaitable[object]], read: Callable[[], Awaitable[State]]
    ) -> State:
        mark = None
        with contextlib.suppress(*DOWN):
            mark = await mark_of()
        known = self._known.get(source)
        if known is None or mark is None or known[0] != mark or known[1].unread:
            known = self._known[source] = mark, await read()
        return known[1]

    async def _objects(self) -> State:
        # A pod that was deleted must be known as leaving.
        await self._cluster.refresh(rare_too=False)
        return await sources.cluster(self._app.profile, self._cluster.kube)

    async def _transactions(self) -> object:
        if not self._app.profile.database_roles:
            return None
        return await self._stores.sql("SELECT pg_current_snapshot()::text")

    async def _valkey_changes(self) -> object:
        if not self._app.profile.queues:
            return None
        info = await self._stores.queue.info("server", "persistence", "stats")
        return info["run_id"], info["rdb_changes_since_last_save"], info["expired_keys"]

    async def _valkey(self) -> State:
        return sources.joined([await sources.queues(self._stores), await sources.keyspace(self._stores)])

    async def _bucket_mark(self) -> object:
        return self._stores.bucket_mark() if self._app.profile.bucket else None

    async def bucket(self) -> State:
        known = self._known.get("bucket")
        return await sources.bucket(self._stores, known[1] if known else State())


def _filled(state: State, earlier: State) -> State:
    """A table that a tunnel's transaction has locked is still as it was when it was last read."""
    kept = {
        name: held
        for name, held in earlier.live.items()
        if name in state.unread and not any(fnmatchcase(name, pattern) for pattern in earlier.unread)
    }
    unread = [pattern for pattern in state.unread if pattern not in kept]
    return state.model_copy(update={"live": state.live | kept, "unread": unread})


def _came_by_itself(edit: Edit, come_or_gone: list[Container]) -> bool:
    if edit.in_files:
        # A container's own files come and go with it.
        return any(
            edit.object == str(each.workload) and edit.field.startswith(f"{each.ref.name}/{each.name}:")
            for each in come_or_gone
        )
    # These two end by the wall's clock.
    if edit.object.startswith("job/") and edit.field == WHOLE and edit.after is None:
        return bool(edit.before.get("status.finished"))
    is_key = edit.object.startswith((sources.KEYSPACE, "cache/"))
    return is_key and edit.after is None and sources.has_expired(edit.before)
