"""Time that stands still while this process is stopped, so that a pause runs down no deadline."""

import asyncio
import time
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

T = TypeVar("T")
HEARTBEAT_S = 0.5
LONGEST_GAP_S = 1.0
"""The most that passes between two readings. The heartbeat takes one more often, unless it is stopped."""


class Loop(asyncio.SelectorEventLoop):
    """Every timeout of asyncio and of aiohttp reads the loop's clock, so all of them follow this one."""

    def __init__(self, wall: Callable[[], float] = time.monotonic) -> None:
        self._wall, self._last_reading = wall, wall()
        self.stopped_s = 0.0
        super().__init__()
        self._beat()

    def time(self) -> float:
        reading = self._wall()
        self.stopped_s += max(0.0, reading - self._last_reading - LONGEST_GAP_S)
        self._last_reading = reading
        return reading - self.stopped_s

    def _beat(self) -> None:
        self.call_later(HEARTBEAT_S, self._beat)


def now() -> float:
    """For deadlines. Call it inside the event loop."""
    return asyncio.get_running_loop().time()


def stopped_s() -> float:
    """How long this process has been stopped, in all."""
    loop = asyncio.get_running_loop()
    return loop.stopped_s if isinstance(loop, Loop) else 0.0


def run(work: Coroutine[Any, Any, T]) -> T:
    with asyncio.Runner(loop_factory=Loop) as runner:
        return runner.run(work)
