"""The log store."""

import re
import time
from collections import deque
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

KEPT_PER_SERVICE = 5000
LEVELS = ("debug", "info", "warn", "error")
POSTGRES_TROUBLE = re.compile(r" (ERROR|FATAL|PANIC): ")


@dataclass(frozen=True, slots=True)
class LogLine:
    time: float
    service: str
    namespace: str
    pod: str
    level: str
    text: str


class LogStore:
    def __init__(self) -> None:
        self._lines: dict[str, deque[LogLine]] = {}
        self._read_to: dict[Path, int] = {}

    def add(self, line: LogLine) -> None:
        self._lines.setdefault(line.service, deque(maxlen=KEPT_PER_SERVICE)).append(line)

    def say(self, service: str, namespace: str, level: str, text: str) -> None:
        """A line from a controller that is no pod."""
        now = datetime.now(UTC)
        line = f"{now:%Y-%m-%dT%H:%M:%S}Z level={level} {text}"
        self.add(LogLine(now.timestamp(), service, namespace, service, level, line))

    def tail(self, log: Path, service: str, namespace: str, pod: str) -> None:
        """Takes in what a program that knows no OTLP has added to its log."""
        with log.open("rb") as file:
            file.seek(self._read_to.get(log, 0))
            whole, newline, _ = file.read().rpartition(b"\n")
        self._read_to[log] = self._read_to.get(log, 0) + len(whole + newline)
        for text in whole.decode(errors="replace").splitlines():
            level = "error" if POSTGRES_TROUBLE.search(text) else "info"
            self.add(LogLine(time.time(), service, namespace, pod, level, text))

    def services(self) -> list[str]:
        return sorted(self._lines)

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
        since, wanted = time.time() - since_s if since_s else 0, (text or "").lower()
        found = [
            line
            for name, lines in self._lines.items()
            if service in (None, name)
            for line in lines
            if line.level in levels and line.time >= since and wanted in line.text.lower()
        ]
        found.sort(key=lambda line: line.time)
        return found[-limit:] if limit else found
