"""The host side of one episode: start its stage, let a candidate attend, and always leave a record."""

import asyncio
import contextlib
import errno
import os
import socket
import time
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Literal

from daytwo import __version__
from daytwo.errors import UsageError
from daytwo.platform.host import scratch
from daytwo.record import folder as files
from daytwo.record.entries import Exit, HarnessError
from daytwo.record.header import EpisodeHeader, Timings
from daytwo.record.ledger import Ledger
from daytwo.runner.concealment import conceal, secrets_in, without_credentials
from daytwo.runner.host.machine import Machine
from daytwo.runner.planning.jobs import Job
from daytwo.runner.sandbox.doors import Doors
from daytwo.runner.stage.failures import StageError, described
from daytwo.runner.stage.handle import Admission, StageHandle, start_stage
from daytwo.runner.stage.order import Order

Phase = Literal["staging", "ready", "working", "window", "oracle"]
OnPhase = Callable[[Phase], Awaitable[None]]
"""Told of each phase as it starts. It may hold the episode back, as a suite does until a job is free."""
OUT_OF_SPACE = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


async def unheeded(phase: Phase) -> None:
    return None


class LiveEpisode:
    """An episode whose stage has started, as its attendant sees it."""

    def __init__(
        self, job: Job, folder: Path, place: Path, stage: StageHandle, doors: Doors, on_phase: OnPhase
    ) -> None:
        self.job, self.folder, self.stage, self.doors = job, folder, stage, doors
        self.scratch = place
        self.secrets = secrets_in(os.environ) | secrets_in(job.candidate.environment)
        """All that must stay out of the record."""
        self._on_phase = on_phase
        self._started = time.monotonic()
        self._ready_s: float | None = None
        self._held_s = 0.0

    async def begin(self) -> str:
        """Waits until the alert is firing and it is this episode's turn. Returns the brief."""
        await self.stage.ready()
        ready = time.monotonic()
        self._ready_s = round(ready - self._started, 3)
        self.secrets |= self.stage.secrets
        await self._on_phase("ready")
        await self._on_phase("working")
        self._held_s = time.monotonic() - ready
        return await self.stage.begin()

    async def admit(self) -> Admission:
        """Credentials for a new incarnation of the candidate. They fence the one before."""
        admission = await self.stage.admit(self.doors.url("gateway"), self.doors.url("cluster", "https"))
        self.secrets |= secrets_in(admission.environment)
        return admission

    async def wait(self, *events: asyncio.Event, timeout_s: float | None = None) -> None:
        """Until one of the events is set or the time is up. Raises if the stage fails meanwhile."""
        waits = [asyncio.create_task(event.wait()) for event in (*events, self.stage.gone)]
        try:
            await asyncio.wait(waits, timeout=timeout_s, return_when=asyncio.FIRST_COMPLETED)
        finally:
            for waiting in waits:
                waiting.cancel()
        self.stage.check()

    def timings(self) -> Timings:
        total = time.monotonic() - self._started - self._held_s
        return Timings(ready_s=self._ready_s, total_s=round(total, 3))


Attendant = Callable[[LiveEpisode], Awaitable[Exit]]
"""Plays the candidate's part: calls `begin` and `admit`, and returns when the candidate's time is over."""


def header_for(job: Job, machine: Machine | None, sealed: bool) -> EpisodeHeader:
    candidate = job.candidate
    return EpisodeHeader(
        id=job.id,
        incident=job.incident,
        variant=job.variant,
        faults=job.faults,
        seed=job.seed,
        round=job.round,
        protocol=candidate.protocol,
        write_back=candidate.write_back,
        sealed=sealed,
        candidate=candidate.name,
        model=candidate.model and without_credentials(candidate.model),
        daytwo_version=__version__,
        programs=machine.programs.builds if machine else {},
    )


def record_error(folder: Path, message: str) -> None:
    """For when no stage is left to write the ledger."""
    with contextlib.closing(Ledger.reopen(folder / files.LEDGER)) as ledger:
        ledger.append("runner", HarnessError(message=message))


def failure_in(folder: Path) -> str:
    entries, _ = files.read_ledger(folder / files.LEDGER)
    return "\n".join(entry.body.message for entry in entries if isinstance(entry.body, HarnessError))


def _order(
    job: Job, folder: Path, place: Path, machine: Machine, doors: list[socket.socket], line: int
) -> Order:
    return Order(
        incident=job.incident,
        variant=job.variant,
        faults=job.faults,
        seed=job.seed,
        protocol=job.candidate.protocol,
        write_back=job.candidate.write_back,
        folder=str(folder.resolve()),
        scratch=str(place),
        programs=str(machine.programs.prefix),
        namespaces=machine.namespaces,
        channel_fd=line,
        http_fd=doors[0].fileno(),
        tls_fd=doors[1].fileno(),
        secrets=sorted(secrets_in(job.candidate.environment)),
    )


async def play(
    job: Job, folder: Path, machine: Machine, attend: Attendant, sealed: bool, on_phase: OnPhase = unheeded
) -> None:
    """Writes the episode's record into `folder`, ungraded. A harness failure is recorded, not raised."""
    header = header_for(job, machine, sealed)
    await on_phase("staging")
    folder.mkdir(parents=True)
    files.write(folder / files.HEADER, header)
    episode: LiveEpisode | None = None
    try:
        async with contextlib.AsyncExitStack() as stack:
            place = stack.enter_context(scratch.claim())
            doors = stack.enter_context(contextlib.closing(Doors(place / "candidate", sealed)))
            listeners = [doors.open("gateway"), doors.open("cluster")]
            stage = await stack.enter_async_context(
                start_stage(
                    lambda line: _order(job, folder, place, machine, listeners, line), place / "stage.log"
                )
            )
            for listener in listeners:
                listener.close()
            episode = LiveEpisode(job, folder, place, stage, doors, on_phase)
            leaving = await attend(episode)
            await on_phase("window")
            await stage.finish(
                leaving.model_copy(update={"detail": conceal(leaving.detail, episode.secrets)})
            )
    except UsageError:
        raise
    except Exception as error:
        if isinstance(error, OSError) and error.errno in OUT_OF_SPACE:
            raise
        if not (isinstance(error, StageError) and error.recorded):
            record_error(folder, conceal(described(error), episode.secrets if episode else ()))
    if episode:
        files.write(folder / files.HEADER, header.model_copy(update={"timings": episode.timings()}))
