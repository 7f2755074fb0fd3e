"""The world's clock. Whatever can change the right answer moves by its ticks, never by the wall."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime

from daytwo.record.entries import Tick, WorldEvent

MINUTE_S = 60
BACK_DATED_S = 5 * MINUTE_S
"""About as long as staging takes, so that the page comes near the wall's present."""
WINDOW_TICKS = 6
"""How long the world is watched after the close."""
LATE_TICKS = 2
"""The longest that an external effect takes to land."""
HEAL_TICKS = 3
"""GitOps undoes drift on the third tick that sees it."""
OPENING_MINUTE = 14 * 60
"""To schedules, tick 0 is 14:00, whenever the run takes place."""

Note = Callable[[Tick | WorldEvent], object]


def timestamp(seconds: float | None = None) -> str:
    """By default the wall's, which Kubernetes objects are stored in."""
    return f"{datetime.fromtimestamp(seconds or time.time(), UTC):%Y-%m-%dT%H:%M:%SZ}"


@dataclass
class Clock:
    tick: int = 0
    minutes: int = 0
    """One for each tick, and for each minute of browsing alone that staging added."""
    origin: int = field(default_factory=lambda: int(time.time()) // MINUTE_S * MINUTE_S - BACK_DATED_S)
    _left_s: float = 0

    @property
    def minute_end(self) -> int:
        """Of the minute under way. Between ticks it is the world's present."""
        return self.origin + self.minutes * MINUTE_S

    @property
    def minute_start(self) -> int:
        return self.minute_end - MINUTE_S

    @property
    def now(self) -> float:
        return self.minute_end - self._left_s

    def begin_minute(self) -> None:
        self.minutes += 1
        self._left_s = MINUTE_S

    def pass_to(self, second: float) -> None:
        """Of this minute. The clock never goes back, nor past the minute's end."""
        self._left_s = max(0, min(self._left_s, MINUTE_S - second))
