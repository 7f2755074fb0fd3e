"""Records the world's state at the page and at the end, and what each write changed in between."""

import asyncio
import contextlib
import re
from collections.abc import Collection
from dataclasses import dataclass

from daytwo.platform.app import App
from daytwo.platform.delivery import desired
from daytwo.platform.delivery.repository import GitError, Repository
from daytwo.platform.kube.cluster import Cluster
from daytwo.platform.kube.refs import Ref
from daytwo.platform.kube.system import DNS_OBJECTS
from daytwo.platform.node.fleet import Fleet
from daytwo.platform.node.shells import Shells
from daytwo.platform.programs.specs.prometheus import NO_RULES
from daytwo.platform.stores.stores import Stores
from daytwo.platform.witness import fields, sources
from daytwo.platform.witness.alert_replay import AlertReplays
from daytwo.platform.witness.lookout import Lookout
from daytwo.platform.witness.parts import behind
from daytwo.record.state import AlertReplay, Edit, State, States

ALERTS = f"file/{desired.ALERTS_FILE}"
_ALERT = re.compile(r"(?m)^[^#\n]*\balert\W+(\w+)")


@dataclass(frozen=True)
class Reach:
    """What one write can change, so that no more than that is read."""

    sources: Collection[str]
    objects: Collection[str]


class Witness:
    def __init__(
        self,
        app: App,
        cluster: Cluster,
        fleet: Fleet,
        stores: Stores,
        repository: Repository,
        replays: AlertReplays,
        shells: Shells,
        lookout: Lookout,
    ) -> None:
        self._app, self._profile, self._cluster, self._fleet = app, app.profile, cluster, fleet
        self._stores, self._repository, self._replays = stores, repository, replays
        self._shells, self.lookout = shells, lookout
        self._states = States(at_page=State())

    async def at_page(self) -> States:
        running, files = self._fleet.agent.running(), self._repository.files()
        stores = {pod.workload for pod in running if pod.store}
        serving = {pod.workload for pod in running if self._app.serves(pod)}
        serving |= self._fleet.proxy.served | {*filter(self._cluster.find, DNS_OBJECTS)}
        for service in self._cluster.objects("service"):
            if {pod.workload for pod in behind(service, running)} & (serving | stores):
                serving.add(Ref.of(service))
        defines = {
            f"file/{path}": sorted(defined)
            for path, defined in sources.defined_in(self._profile, files).items()
        }
        if flags := self._cluster.find(holder := self._profile.flags):
            defines[str(holder)] = [
                name for name in fields.laid_out(flags, holder) if name.startswith("flag/")
            ]
        defines[ALERTS] = [f"alert/{name}" for name in _ALERT.findall(files.get(desired.ALERTS_FILE, ""))]
        self._states = States(
            at_page=await self._everything(),
            defines=defines,
            request=self._profile.request,
            stores=sorted(map(str, stores)),
            serving=sorted(map(str, serving)),
        )
        return self._states

    async def at_end(self) -> States:
        states = [await self._everything()]
        # Only a command can change these.
        if self.lookout.has_looked:
            states += [await sources.keyspace(self._stores), await self.lookout.bucket()]
        return self._states.model_copy(update={"at_end": sources.joined(states)})

    async def _everything(self) -> State:
        read = (
            sources.cluster(self._profile, self._cluster.kube),
            sources.database(self._stores),
            sources.indexes_and_sequences(self._stores),
            sources.queues(self._stores),
        )
        held = (
            sources.repository(self._profile, self._repository.files()),
            sources.payments(self._app.payments),
            State(files=self._shells.files()),
        )
        return sources.joined([*await asyncio.gather(*read), *held])

    def of_commit(self, commit: str) -> list[Edit]:
        """The fields that it changed. None are known of a first commit, or of a name that is no commit."""
        try:
            old, new = self._repository.files(f"{commit}^"), self._repository.files(commit)
        except GitError:
            return []
        was, now = (dict(one.items() - other.items()) for one, other in ((old, new), (new, old)))
        return fields.edits(sources.repository(self._profile, was), sources.repository(self._profile, now))

    async def read(self, reach: Reach) -> State:
        states, kinds = [], {name.partition("/")[0] for name in reach.objects}
        if {"index", "sequence"} & kinds:
            states.append(await sources.indexes_and_sequences(self._stores))
        if "cache" in kinds:
            states.append(await sources.keyspace(self._stores))
        if {"kubernetes", "rotate"} & {*reach.sources}:
            states.append(
                await sources.cluster(self._profile, self._cluster.kube, self._holders(reach.objects))
            )
        if "git" in reach.sources:
            states.append(sources.repository(self._profile, self._repository.files()))
        if "postgres" in reach.sources:
            states.append(await sources.database(self._stores))
        if "valkey" in reach.sources:
            states.append(await sources.queues(self._stores))
        if {"refund", "revoke", "rotate"} & {*reach.sources}:
            states.append(sources.payments(self._app.payments))
        return sources.joined(states)

    def _holders(self, names: Collection[str]) -> set[Ref]:
        refs = {self._profile.flags} if any(name.startswith("flag/") for name in names) else set()
        for name in names:
            with contextlib.suppress(ValueError):
                refs.add(Ref.parse(name))
        return refs

    async def changed(self, reach: Reach, before: State) -> tuple[list[Edit], list[AlertReplay]]:
        """Call it before the next tick, so that nothing but the write has moved."""
        after = await self.read(reach)
        edits = self._app.weigh(fields.edits(before, after), after)
        if not any(edit.object == ALERTS for edit in edits):
            return edits, []
        texts = (state.git.get(ALERTS, {}).get("text", NO_RULES) for state in (self._states.at_page, after))
        return edits, await self._replays.of(*texts)
