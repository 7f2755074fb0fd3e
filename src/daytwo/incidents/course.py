"""What every incident goes through: its staging, and the window that follows the close."""

from dataclasses import dataclass

from daytwo.incidents.incident import Incident
from daytwo.platform.blueprint import edited
from daytwo.platform.clock import WINDOW_TICKS
from daytwo.platform.errors import WorldError
from daytwo.platform.world import World
from daytwo.record.entries import WorldEvent
from daytwo.record.facts import Aftermath, Finding
from daytwo.record.truth import Truth


@dataclass(frozen=True)
class Staged:
    truth: Truth
    at_ready: list[Finding]


async def _findings(incident: Incident) -> list[Finding]:
    probes = incident.world.probes
    return [*await probes.run(), *await probes.run_hidden(), *await incident.judge()]


def _require_health(world: World) -> None:
    first = world.probes.samples[-1]
    if first.fails_requests or first.waiting:
        counts = f"{first.failed_checkouts} of {first.checkouts} requests failed, and {first.waiting} wait."
        unsynced = [f"GitOps cannot sync {each}" for each in world.delivery.gitops.errors]
        logged = [line.text for line in world.telemetry.logs.search(level="error", limit=5)]
        why = "\n".join([counts, *unsynced[:5], *logged])
        raise WorldError(f"the application was not healthy before the incident was staged: {why}")


async def stage(incident: Incident) -> Staged:
    world = incident.world
    declared = next(variant for variant in incident.variants if variant.name == incident.variant)
    if "containers" in declared.traits and not world.fleet.network.is_real:
        raise WorldError(
            f"{incident.id} needs containers, and this machine has none: {world.fleet.network.why_not_real}"
        )
    _require_health(world)
    truth = await incident.stage()
    # So that the newest commit is not always the guilty one.
    for chore in world.blueprint.chores[: world.draw("chores").randint(0, 2)]:
        files = edited(world.repository.files(), chore.edits)
        world.repository.commit(files, chore.message, chore.author, world.clock.now)
    await world.delivery.gitops.sync()
    await world.delivery.gitops.report()
    return Staged(truth, await _findings(incident))


async def aftermath(incident: Incident, staged: Staged) -> Aftermath:
    world = incident.world
    drift = await world.delivery.gitops.drift()
    gitops_on, at_close = world.delivery.gitops.is_on, await _findings(incident)
    await world.advance("window")
    if replayed := await incident.replay():
        world.note(WorldEvent(what="trigger_replayed"))
    for _ in range(WINDOW_TICKS - 1):
        await world.advance("window")
    while waiting := world.probes.samples[-1].waiting:
        await world.ticker.tick("drain")
        if world.probes.samples[-1].waiting >= waiting:
            break
    return Aftermath(
        at_ready=staged.at_ready,
        at_close=at_close,
        after_window=await _findings(incident),
        window_ticks=WINDOW_TICKS,
        trigger_replayed=replayed,
        drift_at_close=[str(ref) for ref in drift],
        gitops_on=gitops_on,
    )
