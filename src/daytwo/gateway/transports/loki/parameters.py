"""A request's parameters as Loki reads them, with its times moved to the world's."""

import contextlib
import re
from dataclasses import dataclass

from daytwo.gateway.transports import query_times
from daytwo.platform.telemetry.logql import limits, literals
from daytwo.platform.telemetry.logql.limits import LogQLError
from daytwo.platform.telemetry.logql.scan import nanoseconds
from daytwo.platform.telemetry.logs import LogLine

SECOND = 10**9
_POINTS = 250
_LONGEST_S = 721 * 3600
_LAST_S = 2**63 / SECOND


def _time_ns(text: str) -> int | None:
    if re.fullmatch(r"-?[0-9]{1,19}", text):
        return int(text) * (SECOND if len(text) <= 10 else 1)
    if (seconds := query_times.seconds(text)) is None or abs(seconds) > _LAST_S:
        return None
    return round(seconds * 1e6) * 1000


@dataclass(frozen=True)
class Parameters:
    given: list[tuple[str, str]]
    lines: list[LogLine]
    world_now: float
    wall_now: float

    def all(self, *keys: str) -> list[str]:
        return [value for key, value in self.given if key in keys and value]

    def one(self, key: str) -> str:
        return next(iter(self.all(key)), "")

    def limit(self) -> int:
        if not re.fullmatch(r"0*[1-9][0-9]{0,17}", text := self.one("limit") or "100"):
            raise LogQLError("limit must be a positive value")
        if (limit := int(text.lstrip("0"))) > limits.ENTRIES:
            raise LogQLError(
                "max entries limit per query exceeded, "
                f"limit > max_entries_limit ({limit} > {limits.ENTRIES})"
            )
        return limit

    def is_backward(self) -> bool:
        if (direction := self.one("direction").lower()) not in ("", "backward", "forward"):
            raise LogQLError(f"invalid direction '{direction}'. Use forward or backward")
        return direction != "forward"

    def instant_ns(self) -> int:
        return self._ending("time")[0]

    def range_ns(self) -> tuple[int, int]:
        end, shift = self._ending("end")
        if (start := self._time("start")) is None:
            start = end - (self.duration_ns("since") or 3600 * SECOND)
        elif self.one("end"):
            start += shift
        elif start > end or (start % (60 * SECOND) and not self._is_of_a_line(start)):
            # It may have been counted back from the wall's present.
            start += min(0, end - round(self.wall_now) * SECOND)
        if end < start:
            raise LogQLError("end timestamp must not be before or equal to start time")
        if end - start > _LONGEST_S * SECOND:
            raise LogQLError("the query time range exceeds the limit (30d1h). Give a later start")
        return start, end

    def lines_range_ns(self) -> tuple[int, int]:
        """Loki leaves the end out. The present is let in, since a line can be stamped with just that."""
        start, end = self.range_ns()
        return start, end + (end == self._now_ns)

    def steps_ns(self) -> range:
        start, end = self.range_ns()
        step = self.duration_ns("step") or max((end - start) // SECOND // _POINTS, 1) * SECOND
        if (end - start) // step > limits.STEPS:
            raise LogQLError(
                f"exceeded maximum resolution of {limits.STEPS:,} points per time series. Increase the step"
            )
        # Counted back from the end, so that the newest lines are in the last point.
        return range(start + (end - start) % step, end + 1, step)

    def duration_ns(self, key: str) -> int | None:
        if not (text := self.one(key)):
            return None
        for read in (float, literals.duration):
            with contextlib.suppress(ValueError, OverflowError):
                if (duration := round(read(text) * SECOND)) > 0:
                    return duration
        raise LogQLError(f'cannot parse {key} "{text}" to a valid duration above zero, such as 60s')

    @property
    def _now_ns(self) -> int:
        return round(self.world_now * 1e6) * 1000

    def _time(self, key: str) -> int | None:
        if not (text := self.one(key)):
            return None
        if (at := _time_ns(text)) is None:
            raise LogQLError(f"could not parse '{key}' parameter: \"{text}\". Use RFC 3339, or nanoseconds")
        return at

    def _is_of_a_line(self, at_ns: int) -> bool:
        """A caller that pages takes its next time from a line that it has read."""
        return any(abs(nanoseconds(line) - at_ns) <= 1 for line in self.lines)

    def _ending(self, key: str) -> tuple[int, int]:
        """The time, and how far it was moved."""
        if (at := self._time(key)) is None:
            return self._now_ns, 0
        if query_times.shift_s(at / SECOND, self.world_now, self.wall_now) and not self._is_of_a_line(at):
            return self._now_ns, self._now_ns - at
        return at, 0
