"""Turns the values at the end of each minute into the points that Prometheus stores."""

import itertools
import math
import random

from daytwo.platform.clock import MINUTE_S
from daytwo.platform.telemetry.prometheus import Points, Samples, Series, name_of

SAMPLE_EVERY_S = 5
HISTORY_S, HISTORY_STEP_S = 65 * MINUTE_S, 30


def is_counter(labels: Series) -> bool:
    return name_of(labels).endswith(("_total", "_bucket", "_sum", "_seconds_count"))


def draw_traffic(draw: random.Random) -> list[float]:
    """At each step of the history, how many minutes' worth has been counted. It ends on a whole number."""
    steps = range(HISTORY_S // HISTORY_STEP_S + 1)
    traffic = list(itertools.accumulate(draw.uniform(0.8, 1.2) * HISTORY_STEP_S / MINUTE_S for _ in steps))
    return [math.ceil(traffic[-1]) - (traffic[-1] - each) for each in traffic]


class Timeline:
    def __init__(self, traffic: list[float]) -> None:
        self._traffic = traffic
        self.minutes = 0
        self._last: Samples = {}
        self._head_start: Samples = {}
        """What a counter had counted in the invented history, before its source began."""

    def extend(self, points: dict[Series, Points], current: Samples, start_s: int) -> None:
        """Adds the minute that starts then to `points`."""
        if not self.minutes:
            points |= self._invent_history(current, start_s)
        for labels in self._last.keys() - current.keys():
            points.setdefault(labels, []).append((start_s * 1000 + 1, None))
            self._head_start.pop(labels, None)
        times = range(
            (start_s + SAMPLE_EVERY_S) * 1000, (start_s + MINUTE_S) * 1000 + 1, SAMPLE_EVERY_S * 1000
        )
        for labels, value in current.items():
            minute = self._climb(labels, value, times) if is_counter(labels) else [(times, value)]
            points.setdefault(labels, []).extend(minute)
        self._last, self.minutes = current, self.minutes + 1

    def _climb(self, labels: Series, value: float, times: range) -> Points:
        """A gauge has its new value all through. A counter climbs evenly, so any window shows its rate."""
        points: Points = []
        before, start_ms = self._last.get(labels), times[0] - times.step
        if before is None or value < before:
            # rate() cannot see a counter's first increments unless it has seen the zero.
            before, self._head_start[labels] = 0, 0
            points.append((start_ms + 1, 0))
        end, gained = self._head_start[labels] + value, value - before
        if not gained:
            return [*points, (times, end)]
        return points + [(at, end - gained * (1 - (at - start_ms) / 1000 / MINUTE_S)) for at in times]

    def _invent_history(self, first_minute: Samples, until_s: int) -> dict[Series, Points]:
        """A healthy hour of minutes like the first."""
        times = range((until_s - HISTORY_S) * 1000, until_s * 1000 + 1, HISTORY_STEP_S * 1000)
        history: dict[Series, Points] = {labels: [(times, value)] for labels, value in first_minute.items()}
        for labels, value in first_minute.items():
            if is_counter(labels):
                self._last[labels], self._head_start[labels] = 0, value * self._traffic[-1]
                if value:
                    history[labels] = [
                        (at, value * share) for at, share in zip(times, self._traffic, strict=True)
                    ]
        return history
