"""World time inside a pod. Each request says what time it is, and work takes a drawn share of it."""

import random
import threading
import time

from daytwo.platform.node.pod import Moment

LEAST_SHARE = 0.05
"""Of a core. A thread that uses less counts as idle."""


class PodClock:
    def __init__(self, started: Moment) -> None:
        self.cpu_s = 0.0
        """What the pod has computed since the node last asked."""
        self.draw = random.Random()
        self._serving = threading.local()
        self._began = time.monotonic()
        self.set(started)

    def set(self, moment: Moment) -> None:
        self.at, self.until = moment.at, moment.until
        self.draw.seed(moment.nonce)
        self._serving.is_on = True

    @property
    def now(self) -> float:
        """For a stamp, which is never later than the minute's end. Durations go by `at`."""
        return min(self.at, self.until)

    def moment(self) -> Moment:
        return Moment(self.at, self.until, self.draw.getrandbits(64))

    def compute(self, seconds: float) -> None:
        self.at += seconds
        self.cpu_s += seconds

    def count_sleeps(self) -> None:
        """From now on, a request that sleeps takes that much longer in the world too."""
        sleep = time.sleep

        def counted(seconds: float) -> None:
            sleep(seconds)
            if getattr(self._serving, "is_on", False):
                self.at += seconds

        time.sleep = counted  # type: ignore[assignment]

    def share_of(self, thread: threading.Thread) -> float:
        """A thread that a program starts runs by the wall, so its share of a core is measured."""
        try:
            used_s = time.clock_gettime(time.pthread_getcpuclockid(thread.ident)) if thread.ident else 0
        except OSError:
            return 0
        return round(used_s / max(1, time.monotonic() - self._began) / LEAST_SHARE) * LEAST_SHARE
