"""Real servers write their logs by the wall. Their pods, and the log store, show the lines in world time."""

import re
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path

from daytwo.platform.clock import Clock
from daytwo.platform.node.container import Container
from daytwo.platform.programs.site import Site
from daytwo.platform.telemetry.logs import LogLine, LogStore

TROUBLE = re.compile(r" (ERROR|FATAL|PANIC): |^\[(ERROR|FATAL)\]")


class ServerLogs:
    def __init__(self, site: Site, logs: LogStore, clock: Clock) -> None:
        self._site, self._logs, self._clock = site, logs, clock
        self._read_to = Counter[Path]()
        self._stamped_to: dict[Path, float] = {}

    def copy(self, container: Container, over_the_minute: bool = False) -> None:
        """New lines are stamped now, or spread evenly over this minute."""
        if container.log is None:
            return
        spec, ref, now = container.store, container.ref, self._clock.now
        source = self._site.servers[spec.name].log if spec else container.log
        with source.open("rb") as file:
            file.seek(self._read_to[source])
            whole, newline, _ = file.read().rpartition(b"\n")
        self._read_to[source] += len(whole + newline)
        lines = whole.decode(errors="replace").splitlines()
        since = max(self._clock.minute_start if over_the_minute else now, self._stamped_to.get(source, 0))
        self._stamped_to[source] = now
        with container.log.open("a") as log:
            for number, text in enumerate(lines, 1):
                at = since + (now - since) * number / (len(lines) + 1)
                if spec and spec.log_time:
                    pattern, form = spec.log_time
                    written = datetime.fromtimestamp(at, UTC).strftime(f"{form}.%f")[:-3]
                    text = re.sub(pattern, written, text, count=1)
                if spec:
                    log.write(f"{text}\n")
                level = "error" if TROUBLE.search(text) else "info"
                self._logs.add(LogLine(at, container.workload.name, ref.namespace, ref.name, level, text))
