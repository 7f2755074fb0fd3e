"""One held episode behind a blocking interface, for the Python API."""

import asyncio
import contextlib
from concurrent.futures import FIRST_COMPLETED, Future, wait
from pathlib import Path
from typing import Any

from daytwo.platform.host import scratch
from daytwo.record.entries import Exit
from daytwo.record.scorecard import Scorecard
from daytwo.runner.episode.play import LiveEpisode, failure_in
from daytwo.runner.held import held_episode
from daytwo.runner.held.background import Background
from daytwo.runner.host.machine import Machine
from daytwo.runner.planning.request import RunRequest
from daytwo.runner.suite import run_folder


class HarnessFailure(Exception):
    """The world could not be staged. The message ends with the log of the program that failed."""


class DrivenEpisode:
    def __init__(self, request: RunRequest, name: str, out: Path | None) -> None:
        """Returns once the incident is ready."""
        if out:
            run_folder.check_new(out)
        plan = held_episode.plan_one(request, name)
        self.job = plan.jobs[0]
        self._machine = Machine.prepare(seal=False)
        self._seated: Future[held_episode.Seat] = Future()
        self._left = asyncio.Event()
        with contextlib.ExitStack() as stack:
            run = run_folder.create(out or stack.enter_context(scratch.claim()))
            playing = held_episode.play_out_of_sight(plan, run, self._machine, self._attend)
            self._work = stack.enter_context(Background(playing))
            either: list[Future[Any]] = [self._seated, self._work.outcome]
            wait(either, return_when=FIRST_COMPLETED)
            if not self._seated.done():
                raise HarnessFailure(failure_in(self._work.outcome.result()[0]))
            self.seat = self._seated.result()
            self._cleanup = stack.pop_all()

    async def _attend(self, episode: LiveEpisode) -> Exit:
        self._seated.set_result(await held_episode.take_seat(episode, self._machine))
        leaving = await held_episode.wait_for_the_end(episode, self._left, None)
        # The gateway stays up until the caller says so, to answer the close and refuse what follows it.
        await episode.wait(self._left)
        return leaving

    def finish(self) -> tuple[Path, Scorecard]:
        self._work.soon(self._left.set)
        return self._work.outcome.result()

    def close(self) -> None:
        self._cleanup.close()
