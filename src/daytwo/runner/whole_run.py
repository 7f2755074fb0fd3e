"""A whole run, from the request to a finished run folder, on this machine or on a Ray cluster."""

import contextlib
import shutil
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from daytwo.errors import UsageError
from daytwo.llm.budget import Budget
from daytwo.record import folder as files
from daytwo.record import places
from daytwo.record.header import EpisodeHeader
from daytwo.runner.episode.play import Attendant
from daytwo.runner.host.machine import Machine, check_room, default_jobs, highest_level, world_bytes
from daytwo.runner.host.signing import key_note
from daytwo.runner.planning.jobs import Candidate, Job
from daytwo.runner.planning.request import Plan, RunRequest, make_plan
from daytwo.runner.suite import resume, run_folder, staircase
from daytwo.runner.suite.scheduling import Watcher, run_jobs

MOST_AT_ONCE = 10_000


@dataclass(frozen=True)
class Placement:
    """Where a run goes and how wide. None of it defines the work, so a resumed run may change it."""

    out: Path | None = None
    resume: Path | None = None
    jobs: int | None = None
    ray: str | None = None
    reports: Sequence[Path] = ()
    """Files that will hold results, which candidates must not read."""


def _give_notes(plan: Plan, watcher: Watcher) -> None:
    for name, reason in plan.left_out.items():
        watcher.on_note(f"Left out {name}: {reason}")
    if note := key_note():
        watcher.on_note(note)


def _check_sealing(run: Path, sealed: bool) -> None:
    for folder in files.episode_folders(run):
        with contextlib.suppress(files.DamagedRecordError):
            if files.read(folder / files.HEADER, EpisodeHeader).sealed != sealed:
                raise UsageError(
                    f"{run} was started {'unsealed' if sealed else 'sealed'}, and the two kinds of episode "
                    "are never blended. `daytwo doctor` says what this machine can do."
                )
            return


def plan_run(request: RunRequest, where: Placement, attendee: Candidate | None = None) -> Plan:
    """`attendee` stands for a candidate that daytwo does not start."""
    if where.jobs is not None and not 1 <= where.jobs <= MOST_AT_ONCE:
        raise UsageError(f"--jobs must be between 1 and {MOST_AT_ONCE:,}.")
    if where.resume is None:
        run_folder.check_new(where.out)
        return make_plan(request, attendee)
    if where.out and where.out.resolve() != where.resume.resolve():
        raise UsageError("a resumed run stays in its folder. Drop --out.")
    earlier = resume.read_header(where.resume)
    places.check_folder(where.resume)
    plan = make_plan(resume.completed(request, earlier), attendee)
    resume.check_unchanged(earlier, plan.header)
    return plan


async def _prepare_machine(plan: Plan, watcher: Watcher) -> Machine:
    machine = await Machine.prepare_in_task(progress=watcher.shows_progress, seal=not plan.request.no_sandbox)
    command = plan.jobs[0].candidate.command
    if command and machine.unsealed_because:
        watcher.on_note(f"The candidate is not sealed: {machine.unsealed_because.rstrip('.')}.")
    if command and not shutil.which(command[0]):
        watcher.on_note(f"{command[0]} is no program here, so every episode will fail.")
    return machine


async def perform_run(
    plan: Plan, where: Placement, watcher: Watcher, attend: Attendant | None = None
) -> Path:
    """Returns the run folder. Whatever is the user's to fix is raised before the folder is made."""
    _give_notes(plan, watcher)
    if plan.request.model or plan.request.budget_usd is not None:
        from daytwo.llm import preflight

        await preflight.check(plan.request.model, plan.request.budget_usd)
    with contextlib.ExitStack() as stack:
        if where.ray:
            from daytwo.runner.ray import connection, dispatch

            stack.enter_context(connection.connected(where.ray))
        if not where.ray:
            check_room(job.id for job in plan.jobs)
        machine = None if where.ray else await _prepare_machine(plan, watcher)
        run = where.resume or run_folder.create(where.out)
        stack.enter_context(run_folder.held(run))
        jobs = _open(run, plan, where, machine)
        budget = Budget(plan.request.budget_usd, resume.spent_usd(run))
        for step in _steps(run, plan, jobs, where, budget, watcher):
            if machine:
                # Other runs may start under runs/ while a candidate works.
                private = [*where.reports, *([] if where.out else [run_folder.RUNS])]
                await run_jobs(
                    step,
                    run,
                    machine=machine,
                    at_once=where.jobs,
                    budget=budget,
                    watcher=watcher,
                    private=private,
                    attend=attend,
                )
            else:
                await dispatch.run_jobs(step, run, where.jobs, budget, watcher, not plan.request.no_sandbox)
    return run


def _steps(
    run: Path, plan: Plan, jobs: list[Job], where: Placement, budget: Budget, watcher: Watcher
) -> Iterable[list[Job]]:
    """An ordinary run is one step."""
    if not (search := plan.header.search):
        watcher.on_start(run, len(jobs), len(plan.jobs))
        return [jobs]
    if not where.ray and (most := highest_level(search.highest)) < search.highest:
        watcher.on_note(
            f"This machine's memory holds no level above {most}, so the search stays within that."
        )
        search = search.model_copy(update={"highest": most})
    watcher.on_start(run, search.episodes - len(staircase.begun(run, plan)), search.episodes)
    fitting = staircase.AT_ONCE if where.ray else default_jobs(world_bytes([plan.jobs[0].id]))
    return staircase.steps(
        run, plan, search, jobs, where.jobs or min(fitting, staircase.AT_ONCE), budget, watcher
    )


def _open(run: Path, plan: Plan, where: Placement, machine: Machine | None) -> list[Job]:
    if not where.resume:
        files.write(run / files.RUN, plan.header)
        return [] if plan.header.search else plan.jobs
    if machine:
        _check_sealing(run, machine.unsealed_because is None)
    return resume.remaining(run, staircase.begun(run, plan) if plan.header.search else plan.jobs)
