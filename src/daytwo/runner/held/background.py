"""Runs a coroutine on a thread of its own, for blocking callers with or without an event loop."""

import asyncio
import contextlib
import functools
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from typing import Any, Generic, ParamSpec, Self, TypeVar

from daytwo import awake

T = TypeVar("T")
P = ParamSpec("P")


class Background(Generic[T]):
    def __init__(self, work: Coroutine[Any, Any, T]) -> None:
        self.outcome: Future[T] = Future()
        self._runner = asyncio.Runner(loop_factory=awake.Loop)
        self._loop = self._runner.get_loop()
        self._task = self._loop.create_task(work)
        self._thread = threading.Thread(target=self._run, name="daytwo", daemon=True)
        self._thread.start()

    def _run(self) -> None:
        with self._runner:
            try:
                self.outcome.set_result(self._loop.run_until_complete(self._task))
            except BaseException as error:
                self.outcome.set_exception(error)

    def soon(self, callback: Callable[[], object]) -> None:
        with contextlib.suppress(RuntimeError):  # The work has ended, and its loop with it.
            self._loop.call_soon_threadsafe(callback)

    def stop(self) -> None:
        """Cancels the work if it still runs, and waits while it cleans up."""
        self.soon(self._task.cancel)
        self._thread.join()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()


def blocking(work: Callable[P, Coroutine[Any, Any, T]], name: str) -> Callable[P, T]:
    """The same function, with the same arguments, for callers that do not await."""

    @functools.wraps(work)
    def wait_for_it(*args: P.args, **kwargs: P.kwargs) -> T:
        with Background(work(*args, **kwargs)) as background:
            return background.outcome.result()

    wait_for_it.__name__ = wait_for_it.__qualname__ = name
    return wait_for_it
