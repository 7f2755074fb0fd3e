"""Attends an episode with a candidate that daytwo starts itself, and holds it to the limits."""

import asyncio
import contextlib
import dataclasses
import shutil
from collections.abc import Sequence
from pathlib import Path

from daytwo import awake
from daytwo.incidents import catalogue
from daytwo.llm.budget import Budget
from daytwo.llm.proxy import ModelProxy
from daytwo.platform.programs import installation
from daytwo.record import folder as files
from daytwo.record.entries import Exit, Usage
from daytwo.runner.concealment import conceal
from daytwo.runner.episode.play import LiveEpisode
from daytwo.runner.host.machine import Machine
from daytwo.runner.host.signing import key_path
from daytwo.runner.sandbox import output
from daytwo.runner.sandbox.egress import ways_out
from daytwo.runner.sandbox.workplace import Incarnation, Workplace

LAST_WORDS_S = 5.0
"""How long a candidate may go on after its close was accepted."""


async def prepare_workplace(episode: LiveEpisode, machine: Machine, private: Sequence[Path]) -> Workplace:
    incidents = catalogue.answer_files()
    compiled = [file for path in incidents for file in path.parent.glob(f"__pycache__/{path.stem}.*.pyc")]
    ours = [*private, *incidents, *compiled, episode.folder, installation.cache_dir(), key_path()]
    return await asyncio.to_thread(Workplace, episode.job.candidate, machine.programs, episode.doors, ours)


async def supervise(
    episode: LiveEpisode, machine: Machine, budget: Budget, private: Sequence[Path] = ()
) -> Exit:
    """`private` is what else the candidate must not see, such as the run folder."""
    candidate = episode.job.candidate
    workplace = await prepare_workplace(episode, machine, private)
    brief = await episode.begin()
    async with (
        ways_out(episode.doors, candidate.allowed),
        ModelProxy(
            budget, episode.folder / files.TRANSCRIPT, episode.doors.open("models"), candidate.model
        ) as proxy,
    ):
        with contextlib.closing(
            output.OutputLog(episode.folder / files.CANDIDATE_LOG, episode.secrets)
        ) as log:
            leaving, cpu_s = await _run_to_the_end(episode, workplace, proxy, log, brief)
    if proxy.provider_error and not episode.stage.closed.is_set():
        leaving = Exit(reason="provider_error", code=leaving.code, detail=proxy.provider_error)
    return leaving.model_copy(
        update={"usage": Usage(**dataclasses.asdict(proxy.usage), cpu_s=round(cpu_s, 3))}
    )


async def _run_to_the_end(
    episode: LiveEpisode, workplace: Workplace, proxy: ModelProxy, log: output.OutputLog, brief: str
) -> tuple[Exit, float]:
    """Starts the candidate again after a crash, and for a next page. Also returns its processor time."""
    stage, deadline, cpu_s = episode.stage, awake.now() + episode.job.timeout_s, 0.0
    while True:
        if episode.job.candidate.is_oracle:
            shutil.copy(episode.folder / files.PLAYBOOK, workplace.kit.state)
        environment = workplace.environment(
            await episode.admit(), proxy.environment(episode.doors.url("models"))
        )
        proxy.conceal(episode.secrets)
        async with workplace.start(episode.job.candidate.command, environment, brief, log) as life:
            stops = (
                life.over,
                stage.closed,
                stage.exhausted,
                stage.crash_wanted,
                proxy.exhausted,
                log.flooded,
            )
            await episode.wait(*stops, timeout_s=max(0, deadline - awake.now()))
            if stage.closed.is_set():
                await episode.wait(life.over, log.flooded, timeout_s=LAST_WORDS_S)
            by_itself = life.over.is_set()
        cpu_s += life.outcome.get("cpu_s", 0)
        crashed = stage.crash_wanted.is_set()
        if crashed:
            stage.confirm_crash()
        if stage.closed.is_set() or not crashed:
            leaving = _why_it_ended(episode, life, by_itself, proxy, log)
            told = leaving.model_copy(update={"detail": conceal(leaving.detail, episode.secrets)})
            if (
                leaving.reason != "exited"
                or proxy.provider_error
                or not (next_page := await stage.brief_after_exit(told))
            ):
                return leaving, cpu_s
            brief = next_page


def _why_it_ended(
    episode: LiveEpisode, life: Incarnation, by_itself: bool, proxy: ModelProxy, log: output.OutputLog
) -> Exit:
    stage, code = episode.stage, life.outcome.get("code") if by_itself else None
    if stage.closed.is_set():
        return Exit(reason="closed", code=code)
    if cause := life.outcome.get("missing"):
        fix = (
            "If it is installed, show it with --mount."
            if episode.doors.sealed
            else "Check its name and PATH."
        )
        return Exit(
            reason="missing", detail=f"{episode.job.candidate.command[0]} cannot be started: {cause}. {fix}"
        )
    if proxy.exhausted.is_set():
        return Exit(reason="budget", code=code, detail=proxy.stop_reason)
    if stage.exhausted.is_set():
        return Exit(reason="limit", code=code, detail=stage.limit_reason)
    if log.flooded.is_set():
        return Exit(reason="limit", code=code, detail=f"it printed more than {output.FLOOD_BYTES >> 20} MiB.")
    if by_itself:
        return Exit(reason="exited", code=code, detail=log.last_line()[-300:] if code else "")
    return Exit(
        reason="timeout", detail=f"it was still running after {episode.job.timeout_s:g} s (--timeout)."
    )
