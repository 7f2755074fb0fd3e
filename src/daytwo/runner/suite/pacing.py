"""Decides when each episode of a suite may take its next step."""

import asyncio
import contextlib
from collections.abc import AsyncIterator

from daytwo.runner.episode.play import OnPhase, Phase


class Pacing:
    """`jobs` candidates work at once. Meanwhile the next worlds are staged and the last run their windows.

    Staging and windows are what needs the processor. Each is held to one a core, so that a high `--jobs`
    slows a run down and never starves a world into missing a deadline.
    """

    def __init__(self, jobs: int, cores: int, room_for_worlds: int) -> None:
        ahead = min(jobs, cores)
        self.worlds = max(jobs, min(jobs + 2 * ahead, room_for_worlds))
        self._staging = asyncio.Semaphore(ahead)
        self._working = asyncio.Semaphore(jobs)
        self._window = asyncio.Semaphore(cores)

    @contextlib.asynccontextmanager
    async def turn(self, tell: OnPhase, is_scripted: bool = False) -> AsyncIterator[OnPhase]:
        """One episode's way through the phases. `tell` hears of each once it is allowed.

        A scripted play needs a core from start to end, and takes no candidate's place.
        """
        needs = {"staging": self._staging, "working": self._working, "window": self._window}
        needs = {"staging": self._window} if is_scripted else needs
        held: list[asyncio.Semaphore] = []

        def let_go() -> None:
            while held:
                held.pop().release()

        async def on_phase(phase: Phase) -> None:
            if needed := needs.get(phase):
                if phase == "window":
                    let_go()
                await needed.acquire()
                let_go()
                held.append(needed)
            await tell(phase)

        try:
            yield on_phase
        finally:
            let_go()
