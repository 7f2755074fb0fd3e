"""What every incident goes through: its staging, and the window that follows the close."""

from dataclasses import dataclass

from daytwo.incidents.incident import Incident
from daytwo.incidents.upkeep import innocent_commits
from daytwo.record.entries import WorldEvent
from daytwo.record.facts import Aftermath, Finding
from daytwo.record.truth import Truth
from daytwo.world.clock import WINDOW_TICKS
from daytwo.world.errors import WorldError


@dataclass(frozen=True)
class Staged:
    truth: Truth
    at_ready: list[Finding]


async def _findings(incident: Incident) -> list[Finding]:
    return [*await incident.world.probes.run(), *await incident.judge()]


async def stage(incident: Incident) -> Staged:
    world = incident.world
    baseline = world.samples[-1]
    if baseline.failed_checkouts or baseline.waiting:
        errors = "\n".join(line.text for line in world.logs.search(level="error", limit=5))
        raise WorldError(f"the shop was not healthy before the incident was staged:\n{errors}")
    # Users' own incidents are left alone, since their solutions may count on the history.
    is_curated = type(incident).__module__.startswith(f"{__package__}.")
    before, after = innocent_commits(world.draw("upkeep")) if is_curated else ([], [])
    for commit in before:
        incident.commit(*commit)
    truth = await incident.stage()
    # So that the newest commit is not always the guilty one.
    for commit in after:
        incident.commit(*commit)
    for _ in range(world.draw("chores").randint(0, 2)):
        world.blueprint.commit_chore(world.repository)
    await world.gitops.sync()
    await world.gitops.report()
    return Staged(truth, await _findings(incident))


async def aftermath(incident: Incident, staged: Staged) -> Aftermath:
    world = incident.world
    drift = await world.gitops.drift()
    gitops_on, at_close = world.gitops.is_on, await _findings(incident)
    await world.advance("window")
    if replayed := await incident.replay():
        world.note(WorldEvent(what="trigger_replayed"))
    for _ in range(WINDOW_TICKS - 1):
        await world.advance("window")
    while waiting := world.samples[-1].waiting:
        await world.tick("drain")
        if world.samples[-1].waiting >= waiting:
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
