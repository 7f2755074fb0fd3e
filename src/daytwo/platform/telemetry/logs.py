"""The log store."""

from collections import deque
from dataclasses import dataclass

from daytwo.platform.clock import Clock, timestamp

KEPT_PER_SERVICE = 5000
LEVELS = ("debug", "info", "warn", "error")


@dataclass(frozen=True, slots=True)
class LogLine:
    time: float
    service: str
    namespace: str
    pod: str
    level: str
    text: str


class LogStore:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._lines: dict[str, deque[LogLine]] = {}

    def add(self, line: LogLine) -> None:
        self._lines.setdefault(line.service, deque(maxlen=KEPT_PER_SERVICE)).append(line)

    def say(self, service: str, namespace: str, level: str, text: str) -> None:
        """A line from a controller that is no pod."""
        now = self._clock.now
        self.add(LogLine(now, service, namespace, service, level, f"{timestamp(now)} level={level} {text}"))

    def services(self) -> list[str]:
        return sorted(self._lines)

    def lines(self) -> list[LogLine]:
        return [line for lines in self._lines.values() for line in lines]

    def search(
        self,
        service: str | None = None,
        text: str | None = None,
        level: str | None = None,
        since_s: float | None = None,
        limit: int | None = None,
    ) -> list[LogLine]:
        """The newest matches, oldest first. `level` is the least severe one wanted; case is ignored."""
        levels = LEVELS[LEVELS.index(level) :] if level in LEVELS else LEVELS
        since, wanted = self._clock.now - since_s if since_s else 0, (text or "").lower()
        found = [
            line
            for name, lines in self._lines.items()
            if service in (None, name)
            for line in lines
            if line.level in levels and line.time >= since and wanted in line.text.lower()
        ]
        found.sort(key=lambda line: (line.time, line.service))
        return found[-limit:] if limit else found
