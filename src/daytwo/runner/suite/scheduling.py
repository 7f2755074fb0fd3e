"""Runs jobs into a run folder, several at once, and grades and seals each.

What only a candidate or a verdict needs is imported late, while the first world is already booting.
"""

import asyncio
import resource
from collections.abc import Awaitable, Callable, Iterable, Sequence
from pathlib import Path

from daytwo.llm.budget import Budget
from daytwo.record import folder as files
from daytwo.record.entries import Exit
from daytwo.record.scorecard import Scorecard
from daytwo.record.seal import seal
from daytwo.runner.episode.play import Attendant, LiveEpisode, Phase, play, unheeded
from daytwo.runner.host import machine as this_machine
from daytwo.runner.host.machine import Machine
from daytwo.runner.host.signing import signing_key
from daytwo.runner.planning.jobs import Job
from daytwo.runner.suite.pacing import Pacing
from daytwo.runner.suite.yardstick import oracle_job

FILES_AN_EPISODE = 64


class Watcher:
    """Hears how a suite is going. This one does nothing with it."""

    shows_progress = False

    def on_note(self, text: str) -> None:
        pass

    def on_start(self, run: Path, to_run: int, planned: int) -> None:
        pass

    def on_phase(self, job: Job, phase: Phase) -> None:
        pass

    def on_verdict(self, job: Job, card: Scorecard) -> None:
        pass


def conclude(folder: Path) -> Scorecard:
    """Grades a record and seals it. The seal is what marks an episode as finished."""
    from daytwo.grading import grade

    card = grade(files.read_record(folder))
    files.write(folder / files.SCORECARD, card)
    seal(folder, signing_key())
    return card


async def share_out(jobs: Iterable[Job], workers: int, work: Callable[[Job], Awaitable[None]]) -> None:
    """Works through the jobs in order. The first failure stops them all, and is raised as itself."""
    waiting = iter(jobs)

    async def worker() -> None:
        for job in waiting:
            await work(job)

    try:
        async with asyncio.TaskGroup() as group:
            for _ in range(workers):
                group.create_task(worker())
    except ExceptionGroup as failures:
        raise failures.exceptions[0] from None


def allow_open_files(count: int) -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(count, hard)), hard))


async def run_jobs(
    jobs: Sequence[Job],
    run_folder: Path,
    *,
    machine: Machine | None = None,
    at_once: int | None = None,
    budget: Budget | None = None,
    watcher: Watcher | None = None,
    private: Sequence[Path] = (),
    attend: Attendant | None = None,
) -> list[Scorecard]:
    """Returns the scorecards in the order of the jobs, which may each have a candidate of their own.

    `private` is what candidates must not see. `attend` takes the place of starting each job's command.
    """
    host, hears, money = machine or Machine.prepare(), watcher or Watcher(), budget or Budget()
    each = this_machine.world_bytes(job.id for job in jobs)
    pacing = Pacing(
        at_once or this_machine.default_jobs(each), this_machine.cores(), this_machine.room_for_worlds(each)
    )
    allow_open_files(pacing.worlds * FILES_AN_EPISODE)
    cards: dict[tuple[str, int], Scorecard] = {}

    async def start_candidate(episode: LiveEpisode) -> Exit:
        from daytwo.runner.episode.supervision import supervise

        return await supervise(episode, host, money, [run_folder, *private])

    async def run_one(job: Job) -> None:
        async def tell(phase: Phase) -> None:
            hears.on_phase(job, phase)

        folder, sealed = files.episode_folder(run_folder, job.id, job.round), host.unsealed_because is None
        async with pacing.turn(tell) as on_phase:
            await play(job, folder, host, attend or start_candidate, sealed, on_phase)
        if oracle := oracle_job(job, folder):
            await tell("oracle")
            async with pacing.turn(unheeded, is_scripted=True) as on_phase:
                await play(oracle, folder / files.ORACLE, host, start_candidate, sealed, on_phase)
        cards[job.id, job.round] = card = await asyncio.to_thread(conclude, folder)
        hears.on_verdict(job, card)

    await share_out(jobs, pacing.worlds, run_one)
    return [cards[job.id, job.round] for job in jobs]
