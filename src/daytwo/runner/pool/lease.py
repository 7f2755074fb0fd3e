"""One world of a pool, from its staging to its verdict. One task owns it, and does what is asked."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from daytwo.platform.host import scratch
from daytwo.protocol.client import Refused, Unreachable
from daytwo.record.entries import Exit
from daytwo.record.scorecard import Scorecard
from daytwo.runner.episode.play import LiveEpisode, Phase, failure_in, play
from daytwo.runner.held.blocking import HarnessFailure
from daytwo.runner.held.held_episode import wait_for_the_end
from daytwo.runner.host.machine import Machine
from daytwo.runner.pool.controls import Controls, refusal
from daytwo.runner.pool.forecast import Row
from daytwo.runner.pool.rows import Rows
from daytwo.runner.stage.failures import StageError
from daytwo.runner.suite.scheduling import conclude

T = TypeVar("T")
Errand = tuple[Callable[[Controls], Awaitable[Any]], asyncio.Future[Any]]


@dataclass(frozen=True)
class Terms:
    """What all the worlds of a pool share."""

    machine: Machine
    rows: Rows
    idle_s: float
    windows: asyncio.Semaphore
    on_change: Callable[[], None]


def _over() -> Refused:
    return refusal(409, "closed", "The episode is over. Nothing more is needed.")


class Lease:
    def __init__(self, row: Row, terms: Terms) -> None:
        self.row, self.job, self._terms = row, terms.rows.job(row), terms
        self.is_staged = self.is_dropped = self.is_over = False
        self.claimed, self.begun = asyncio.Event(), asyncio.Event()
        self.brief = ""
        self.folder: Path | None = None
        self._errands: asyncio.Queue[Errand | None] = asyncio.Queue()
        self._abandoned = asyncio.Event()
        self.verdict = asyncio.create_task(self._play())
        self.verdict.add_done_callback(self._ended)

    async def do(self, work: Callable[[Controls], Awaitable[T]]) -> T:
        """In turn. A caller that is cancelled leaves nothing half done."""
        if self.is_over:
            raise _over()
        answer: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        self._errands.put_nowait((work, answer))
        return await answer

    def leave(self) -> None:
        """The policy's time ends, once what it has asked for is done."""
        self._errands.put_nowait(None)

    def drop(self) -> None:
        """Frees the world. If its policy was still at work, the episode is an `error`."""
        if self.begun.is_set():
            self._abandoned.set()
        elif not self.is_dropped:
            self.verdict.cancel()
        self.is_dropped = True

    def _ended(self, verdict: asyncio.Task[Scorecard]) -> None:
        if not verdict.cancelled():
            verdict.exception()  # Nobody need ask how a spare world failed.
        self._terms.on_change()

    async def _play(self) -> Scorecard:
        terms = self._terms
        with scratch.claim() as place:
            record = place / "record"
            async with contextlib.AsyncExitStack() as self._turn:
                await play(self.job, record, terms.machine, self._attend, True, self._on_phase)
            if not self.begun.is_set():
                raise HarnessFailure(failure_in(record))
            kept = terms.rows.keep(record)
            self.folder = terms.rows.out and kept
            return await asyncio.to_thread(conclude, kept)

    async def _on_phase(self, phase: Phase) -> None:
        if phase == "ready":
            self.is_staged = True
            self._terms.on_change()
            try:
                await self._live.wait(self.claimed, self._live.stage.exhausted)
            finally:
                self.is_dropped |= not self.claimed.is_set()  # A spare that dies is replaced.
            if self._live.stage.exhausted.is_set():
                raise StageError("the world failed while it waited", recorded=True)
        elif phase == "window":
            await self._turn.enter_async_context(self._terms.windows)

    async def _attend(self, episode: LiveEpisode) -> Exit:
        self._live, terms, left = episode, self._terms, asyncio.Event()
        self.brief = await episode.begin()
        private = [terms.rows.out] if terms.rows.out else []
        controls = Controls(episode, await episode.admit(), terms.machine, private)
        self.begun.set()
        ending = asyncio.create_task(wait_for_the_end(episode, left, None))
        serving = asyncio.create_task(self._serve(controls))
        abandonment = asyncio.create_task(self._abandoned.wait())
        tasks: list[asyncio.Task[Any]] = [ending, serving, abandonment]
        try:
            await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            if not (ending.done() or serving.done() or episode.stage.closed.is_set()):
                raise StageError("the trainer let the episode go before it was finished")
            episode.stage.check()
            self.leave()
            await serving
            left.set()
            return await ending
        finally:
            self.is_over = True
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
            while not self._errands.empty():
                if (errand := self._errands.get_nowait()) and not errand[1].done():
                    errand[1].set_exception(_over())

    async def _serve(self, controls: Controls) -> None:
        idle_s = self._terms.idle_s
        while not self.is_over:
            try:
                async with asyncio.timeout(idle_s):
                    errand = await self._errands.get()
            except TimeoutError:
                raise StageError(f"the trainer asked nothing of the episode for {idle_s:g} s") from None
            if errand is None:
                return
            await self._run(controls, *errand)

    async def _run(
        self, controls: Controls, work: Callable[[Controls], Awaitable[Any]], answer: asyncio.Future[Any]
    ) -> None:
        result: Any = None
        failure: Exception | None = _over()
        is_over = True
        try:
            try:
                result, failure = await work(controls), None
            except (Refused, Unreachable) as error:
                failure = error
            # Asked, so that whoever gets this answer already knows whether it was the last.
            page = await self._live.stage.open_page()
            self.brief, is_over = page or self.brief, page is None
        finally:
            self.is_over = is_over
            if not answer.done():
                answer.set_exception(failure) if failure else answer.set_result(result)
