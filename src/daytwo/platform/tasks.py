"""Background work whose failure is never lost."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any

from daytwo.platform.errors import WorldError


class Tasks:
    def __init__(self) -> None:
        self._running: set[asyncio.Task[Any]] = set()
        self._failure: BaseException | None = None

    def spawn(self, work: Coroutine[Any, Any, Any]) -> asyncio.Task[Any]:
        task = asyncio.create_task(work)
        self._running.add(task)
        task.add_done_callback(self._finished)
        return task

    def repeat(self, work: Callable[[], Awaitable[object]], every_s: float) -> None:
        async def loop() -> None:
            while True:
                await asyncio.sleep(every_s)
                await work()

        self.spawn(loop())

    def _finished(self, task: asyncio.Task[Any]) -> None:
        self._running.discard(task)
        if not task.cancelled():
            self._failure = self._failure or task.exception()

    def check(self) -> None:
        if self._failure:
            raise WorldError(f"a part of the world failed: {self._failure!r}") from self._failure

    async def cancel(self) -> None:
        while self._running:
            for task in self._running:
                task.cancel()
            await asyncio.wait(self._running, timeout=0.1)
