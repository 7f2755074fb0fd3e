"""The logical clock. Whatever can change the right answer moves by its ticks, never by the wall."""

from collections.abc import Callable
from dataclasses import dataclass

from daytwo.record.entries import Tick, WorldEvent

WINDOW_TICKS = 6
"""How long the world is watched after the close."""
LATE_TICKS = 2
"""The longest that an external effect takes to land."""
HEAL_TICKS = 3
"""GitOps undoes drift on the third tick that sees it."""
OPENING_MINUTE = 14 * 60
"""To schedules a tick is a minute, and tick 0 is 14:00."""

Note = Callable[[Tick | WorldEvent], object]


@dataclass
class Clock:
    tick: int = 0
