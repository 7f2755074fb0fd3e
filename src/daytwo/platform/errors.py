"""The harness's own failures, and waiting without sleeping blind."""

import asyncio
from collections.abc import Awaitable, Callable
from pathlib import Path

from daytwo import awake

DEADLINE_S = 180.0
"""Far beyond any honest wait, so that overload slows an episode and does not fail it."""


class WorldError(Exception):
    """The world failed by no doing of the candidate's. The episode's outcome is `error`."""


def log_tail(log: Path, lines: int = 12) -> str:
    try:
        return "\n".join(line[:400] for line in log.read_text(errors="replace").splitlines()[-lines:])
    except OSError:
        return "(it left no log)"


async def until(
    condition: Callable[[], Awaitable[bool]], awaited: Callable[[], str], every: float = 0.04
) -> None:
    deadline = awake.now() + DEADLINE_S
    while not await condition():
        if awake.now() > deadline:
            raise WorldError(f"waited {DEADLINE_S:.0f} s in vain for {awaited()}")
        await asyncio.sleep(every)
