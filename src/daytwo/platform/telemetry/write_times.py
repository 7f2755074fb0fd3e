"""Kubernetes stamps objects and events by the wall. This tells when each was written in the world."""

import bisect
import time

from daytwo.platform.clock import Clock


class WriteTimes:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._revisions: list[int] = []
        self._walls: list[float] = []
        self._times = [clock.origin]

    def mark(self, revision: int) -> None:
        """Whatever is written after this revision of etcd's, and before the next mark, is written now."""
        self._revisions.append(revision)
        self._walls.append(time.time())
        self._times.append(self._clock.minute_end)

    def by_revision(self, resource_version: int) -> int:
        return self._times[bisect.bisect_left(self._revisions, resource_version)]

    def by_wall(self, seconds: float) -> int:
        """Coarser, since several ticks may pass in the second that a timestamp names."""
        return self._times[bisect.bisect_left(self._walls, seconds)]
