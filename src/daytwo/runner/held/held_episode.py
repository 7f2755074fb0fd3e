"""An episode held open for a candidate that daytwo does not start: a person, or the caller's code."""

import asyncio
import dataclasses
import functools
import os
import random
import shutil
from dataclasses import dataclass
from pathlib import Path

from daytwo import awake
from daytwo.llm.budget import Budget
from daytwo.platform.host import scratch
from daytwo.record import folder as files
from daytwo.record.entries import Exit, Usage
from daytwo.record.playing import being_played
from daytwo.record.scorecard import Scorecard
from daytwo.runner.episode.play import Attendant, LiveEpisode, play
from daytwo.runner.host.machine import Machine, check_room
from daytwo.runner.planning.jobs import Candidate
from daytwo.runner.planning.request import Plan, RunRequest, make_plan
from daytwo.runner.sandbox.kit import Kit
from daytwo.runner.suite.scheduling import conclude
from daytwo.runner.suite.yardstick import oracle_job

UNMETERED = Usage(cost_usd=None)


@dataclass(frozen=True)
class Seat:
    """What the candidate is given."""

    brief: str
    environment: dict[str, str]


def plan_one(request: RunRequest, name: str) -> Plan:
    """A run of one episode, drawn from those that match."""
    plan = make_plan(dataclasses.replace(request, oracle=bool(request.oracle)), Candidate(name))
    job = random.Random(plan.header.seed).choice(plan.jobs)
    check_room([job.id])
    header = plan.header.model_copy(update={"planned": [job.id], "settings": {}})
    return dataclasses.replace(plan, header=header, jobs=[job])


async def take_seat(episode: LiveEpisode, machine: Machine) -> Seat:
    kit = Kit(episode.doors.kit_folder, machine.programs)
    kit.allow_rca()
    brief = await episode.begin()
    admission = await episode.admit()
    kit.write_kubeconfig(admission.kubeconfig)
    return Seat(brief, admission.environment | kit.variables(kit.root, os.environ))


async def wait_for_the_end(episode: LiveEpisode, left: asyncio.Event, timeout_s: float | None) -> Exit:
    """Until the close, a limit, or `left`. A fault that would crash the candidate has nothing to kill."""
    stage, deadline = episode.stage, timeout_s and awake.now() + timeout_s
    while True:
        stops = (left, stage.closed, stage.exhausted, stage.crash_wanted)
        await episode.wait(*stops, timeout_s=deadline and max(0, deadline - awake.now()))
        if not stage.crash_wanted.is_set():
            break
        stage.confirm_crash()
    if stage.closed.is_set():
        return Exit(reason="closed", usage=UNMETERED)
    if stage.exhausted.is_set():
        return Exit(reason="limit", detail=stage.limit_reason, usage=UNMETERED)
    if left.is_set():
        return Exit(reason="exited", usage=UNMETERED)
    return Exit(
        reason="timeout", detail=f"it had not closed after {timeout_s:g} s (--timeout).", usage=UNMETERED
    )


async def play_out_of_sight(
    plan: Plan, run: Path, machine: Machine, attend: Attendant
) -> tuple[Path, Scorecard]:
    """The record names the variant, so it stays in scratch until the end."""
    job = plan.jobs[0]
    with being_played(run), scratch.claim() as place:
        await play(job, place / "record", machine, attend, sealed=False)
        if oracle := oracle_job(job, place / "record"):
            from daytwo.runner.episode.supervision import supervise

            start = functools.partial(supervise, machine=machine, budget=Budget())
            await play(oracle, place / "record" / files.ORACLE, machine, start, sealed=False)
        files.write(run / files.RUN, plan.header)
        folder = files.episode_folder(run, job.id, job.round)
        shutil.move(place / "record", folder)
    return folder, conclude(folder)
