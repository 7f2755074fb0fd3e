"""How an incident moves a running world, and reads it."""

import contextlib
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, Literal

from daytwo.incidents.foundations import rendered
from daytwo.platform.kube.refs import Ref
from daytwo.platform.node.health import HealthEvent
from daytwo.platform.stores.stores import DOWN
from daytwo.platform.telemetry.prometheus import series
from daytwo.platform.world import World
from daytwo.platform.yaml_files import documents
from daytwo.quantities import amount
from daytwo.record.entries import WorldEvent
from daytwo.record.facts import Sample


@dataclass(frozen=True)
class RunningPod:
    name: str
    restarts: int
    node: str
    env: dict[str, str]
    container: dict[str, Any]
    """As its manifest has it."""


def ref(world: World, name: str) -> Ref:
    return Ref.parse(name, world.app.profile.name)


class Controls:
    world: World

    # Time.

    def tick(self) -> int:
        return self.world.clock.tick

    async def roll_out(self) -> None:
        """One tick, and as many more as a canary needs."""
        await self.world.advance("staging")

    def each_tick(self, hook: Callable[[], Awaitable[None]]) -> None:
        """It runs when a tick's customers have come, before pods do their own work."""
        self.world.ticker.after_customers.append(hook)

    # Paging.

    def assign(self, text: str, *, is_page: bool = True) -> None:
        """Hands the candidate an assignment that no alert raised: a page from a person, or a watch."""
        self.world.desk.assignment = text
        if is_page:
            self.world.note(WorldEvent(what="page"))

    def repeat_first_alert(self) -> None:
        """The monitor delivers its first event again, as after a restart."""
        self.world.telemetry.monitor.replay()

    # Breaking.

    async def sql(self, query: str, *values: object) -> list[tuple[Any, ...]]:
        """Runs as the superuser. It gives no rows while Postgres is down."""
        with contextlib.suppress(*DOWN):
            return await self.world.stores.sql(query, *values)
        return []

    async def publish(self, queue: str, body: str) -> None:
        """It is lost while Valkey is down or full."""
        with contextlib.suppress(*DOWN):
            await self.world.stores.queue.xadd(queue, {"body": body})

    async def create(self, template: str, **values: object) -> None:
        """Makes the objects of a manifest by hand, outside git."""
        cluster = self.world.cluster
        for obj in documents(template, rendered(self, self.world, template, **values)):
            cluster.keep(await cluster.kube.create(obj))

    async def request(self, method: str, url: str) -> int:
        """The status that a Service answers with, or 502 when it cannot be reached."""
        try:
            return (await self.world.fleet.proxy.send(method, url))[0]
        except ConnectionError:
            return 502

    def miss_last_run(self, cronjob: str) -> None:
        """As after an outage of its controller: the next tick finds that the last run never started."""
        self.world.delivery.schedules.miss_last_run(ref(self.world, cronjob))

    def stop_node(self, node: str) -> None:
        """From the next tick it is unreachable, and all that ran on it is dead."""
        self.world.fleet.agent.down_nodes.add(node)

    def start_node(self, node: str) -> None:
        self.world.fleet.agent.down_nodes.discard(node)

    def squeeze_node(self, node: str, resource: Literal["memory", "ephemeral-storage"], left: str) -> None:
        """Something outside the pods takes all but this much, such as 100Mi."""
        self.world.fleet.conditions.room[node, resource] = amount(left)

    def break_gpu(self, node: str) -> None:
        self.world.fleet.health.broken[node] = self.world.clock.tick

    async def report_node_fault(self, node: str, check: str, code: str, message: str) -> None:
        """A health event, true or not, for the controller that quarantines nodes."""
        await self.world.fleet.health.receive(HealthEvent(node, check, code, message))

    def report_log(self, service: str, level: str, text: str) -> None:
        """A line from a tool that runs outside the cluster."""
        self.world.telemetry.logs.say(service, "platform", level, text)

    def report_metric(self, name: str, value: float, /, **labels: str) -> None:
        """A gauge from such a tool. It keeps its value until it is reported again."""
        self.world.telemetry.metrics.reported[series(name, **labels)] = value

    # Reading.

    def pods(self, workload: str) -> list[RunningPod]:
        return [
            RunningPod(each.ref.name, each.restarts, each.node, each.env, each.spec)
            for each in self.world.fleet.agent.running(ref(self.world, workload))
            if each.name == each.pod["spec"]["containers"][0]["name"]
        ]

    def live(self, name: str) -> dict[str, Any]:
        """A workload, Service, ConfigMap or node as Kubernetes has it. Empty when there is none."""
        return self.world.cluster.find(ref(self.world, name)) or {}

    def share_used(self, claim: str) -> float:
        """Of its volume, from 0 to 1. A claim that is not bound has no room."""
        used, total = self.world.fleet.agent.volumes.usage().get(ref(self.world, claim), (1, 1))
        return used / total

    async def messages(self, queue: str) -> list[str]:
        """Their bodies. There are none while Valkey is down."""
        with contextlib.suppress(*DOWN):
            return await self.world.stores.messages(queue)
        return []

    def last_log_levels(self, service: str) -> dict[str, str]:
        """By pod: the level of its newest line."""
        return {line.pod: line.level for line in self.world.telemetry.logs.search(service)}

    def samples(self) -> list[Sample]:
        """How customers fared, one for each tick so far."""
        return self.world.probes.samples

    def version_of(self, name: str) -> str:
        """Of the image that the application started with, or of its latest release."""
        return self.world.blueprint.versions[name]

    def commit_of(self, message: str) -> str:
        """The newest commit with this subject."""
        for line in self.world.repository.run("log", "--format=%H %s").splitlines():
            commit, _, subject = line.partition(" ")
            if subject == message:
                return commit
        raise LookupError(f"no commit has the subject {message!r}")
