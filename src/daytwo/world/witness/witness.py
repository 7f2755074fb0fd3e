"""Records the world's state at the page and at the end, and what each write changed in between."""

import asyncio
import contextlib
import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import TYPE_CHECKING

from daytwo.record.state import AlertReplay, Edit, State, States
from daytwo.shop.worker import Worker
from daytwo.world import desired
from daytwo.world.refs import Ref
from daytwo.world.witness import fields, sources
from daytwo.world.witness.alert_replay import NO_RULES, AlertReplays
from daytwo.world.witness.books import Books
from daytwo.world.witness.parts import behind

if TYPE_CHECKING:
    from daytwo.world.world import World

ALERTS = f"file/{desired.ALERTS_FILE}"
_ALERT = re.compile(r"(?m)^[^#\n]*\balert\W+(\w+)")


@dataclass(frozen=True)
class Reach:
    """What one write can change, so that no more than that is read."""

    sources: Collection[str]
    objects: Collection[str]


class Witness:
    def __init__(self, world: "World", replays: AlertReplays) -> None:
        self._world, self._replays = world, replays
        self._states = States(at_page=State())

    async def at_page(self) -> States:
        world = self._world
        running, files = world.nodes.running(), world.repository.files()
        stores = {pod.workload for pod in running if pod.store}
        serving = {pod.workload for pod in running if pod.program and issubclass(pod.program, Worker)}
        serving |= world.proxy.served
        for service in world.cluster.objects("service"):
            if {pod.workload for pod in behind(service, running)} & (serving | stores):
                serving.add(Ref.of(service))
        defines = {f"file/{path}": sorted(defined) for path, defined in sources.defined_in(files).items()}
        if flags := world.cluster.find(desired.FLAGS):
            defines[str(desired.FLAGS)] = [
                name for name in fields.laid_out(flags) if name.startswith("flag/")
            ]
        defines[ALERTS] = [f"alert/{name}" for name in _ALERT.findall(files.get(desired.ALERTS_FILE, ""))]
        self._states = States(
            at_page=await self._everything(),
            defines=defines,
            stores=sorted(map(str, stores)),
            serving=sorted(map(str, serving)),
        )
        return self._states

    async def at_end(self) -> States:
        return self._states.model_copy(update={"at_end": await self._everything()})

    async def _everything(self) -> State:
        world = self._world
        read = sources.cluster(world.kube), sources.database(world.stores), sources.queues(world.stores)
        held = sources.repository(world.repository.files()), sources.payments(world.provider)
        return sources.joined([*await asyncio.gather(*read), *held])

    async def read(self, reach: Reach) -> State:
        world, states = self._world, []
        if {"kubernetes", "rotate"} & {*reach.sources}:
            states.append(await sources.cluster(world.kube, self._holders(reach.objects)))
        if "git" in reach.sources:
            states.append(sources.repository(world.repository.files()))
        if "postgres" in reach.sources:
            states.append(await sources.database(world.stores))
        if "valkey" in reach.sources:
            states.append(await sources.queues(world.stores))
        if {"refund", "revoke", "rotate"} & {*reach.sources}:
            states.append(sources.payments(world.provider))
        return sources.joined(states)

    @staticmethod
    def _holders(names: Collection[str]) -> set[Ref]:
        refs = {desired.FLAGS} if any(name.startswith("flag/") for name in names) else set()
        for name in names:
            with contextlib.suppress(ValueError):
                refs.add(Ref.parse(name))
        return refs

    async def changed(self, reach: Reach, before: State) -> tuple[list[Edit], list[AlertReplay]]:
        """Call it before the next tick, so that nothing but the write has moved."""
        world, after = self._world, await self.read(reach)
        books = Books(world.customers.accepted, world.blueprint.prices, world.provider, after)
        edits = books.weighed(fields.edits(before, after))
        if not any(edit.object == ALERTS for edit in edits):
            return edits, []
        texts = (state.git.get(ALERTS, {}).get("text", NO_RULES) for state in (self._states.at_page, after))
        return edits, await self._replays.of(*texts)
