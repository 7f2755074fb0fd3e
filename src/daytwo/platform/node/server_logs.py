"""Brings what real servers and built images print to the log store, in world time."""

import contextlib
import re
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path

from daytwo.platform.clock import Clock
from daytwo.platform.node.container import Container
from daytwo.platform.programs.site import Site
from daytwo.platform.telemetry.logs import LogLine, LogStore

TROUBLE = re.compile(r" (ERROR|FATAL|PANIC): |^\[(ERROR|FATAL)\]| \[(error|crit|alert|emerg)\] ")
MOST_BYTES_AT_ONCE, MOST_LINES_AT_ONCE, LONGEST_LINE = 1 << 20, 1000, 4000
_STAMP = re.compile(r"(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d:\d\d\.\d{3})")
_LEVEL = re.compile(r"\b(debug|info|warn|error|fatal)(?:ing)?\b", re.IGNORECASE)


class ServerLogs:
    def __init__(self, site: Site, logs: LogStore, clock: Clock) -> None:
        self._site, self._logs, self._clock = site, logs, clock
        self._read_to = Counter[Path]()
        self._stamped_to: dict[Path, float] = {}

    def copy(self, container: Container, over_the_minute: bool = False) -> None:
        """A real server stamps its lines by the wall. They get the present, or are spread over the minute."""
        if container.log is None:
            return
        spec, ref, now = container.store, container.ref, self._clock.now
        stamping = container.packaged.log_time if container.packaged else None
        source = self._site.servers[spec.name].log if spec else container.log
        with source.open("rb") as file:
            file.seek(self._read_to[source])
            whole, newline, _ = file.read().rpartition(b"\n")
        self._read_to[source] += len(whole + newline)
        lines = (whole + newline).decode("latin-1" if stamping else "utf-8", "replace").split("\n")[:-1]
        since = max(self._clock.minute_start if over_the_minute else now, self._stamped_to.get(source, 0))
        self._stamped_to[source] = now
        # A packaged program writes to this very file, so its stamps are replaced where they stand.
        with container.log.open("r+b" if stamping else "ab") as log:
            if stamping:
                log.seek(self._read_to[source] - len(whole + newline))
            for number, text in enumerate(lines, 1):
                at = since + (now - since) * number / (len(lines) + 1)
                if spec and spec.log_time:
                    pattern, form = spec.log_time
                    written = datetime.fromtimestamp(at, UTC).strftime(f"{form}.%f")[:-3]
                    text = re.sub(pattern, written, text, count=1)
                if spec:  # Its folder is this machine's, and no part of the world.
                    text = text.replace(str(self._site.root), "/var/lib")
                if stamping:
                    text = re.sub(stamping[0], datetime.fromtimestamp(at, UTC).strftime(stamping[1]), text)
                if spec or stamping:
                    log.write(f"{text}\n".encode("latin-1" if stamping else "utf-8"))
                level = "error" if TROUBLE.search(text) else "info"
                self._logs.add(LogLine(at, container.workload.name, ref.namespace, ref.name, level, text))

    def collect(self, container: Container) -> None:
        """A built image's lines say their own time and level. Any other goes with the one before."""
        if not (container.build and container.log):
            return
        with container.log.open("rb") as file:
            size = file.seek(0, 2)
            file.seek(max(self._read_to[container.log], size - MOST_BYTES_AT_ONCE))
            lines = file.read().decode(errors="replace").splitlines()[-MOST_LINES_AT_ONCE:]
        self._read_to[container.log] = size
        clock, ref, service = self._clock, container.ref, container.labels.get("app", container.ref.name)
        at, level = clock.now, "info"
        for text in lines:
            if stamp := _STAMP.search(text, 0, 60):
                with contextlib.suppress(ValueError):
                    at = datetime.fromisoformat(f"{stamp[1]}T{stamp[2]}+00:00").timestamp()
            if (said := _LEVEL.search(text, 0, 80)) and (stamp or not said.start()):
                level = said[1].lower().replace("fatal", "error")
            at = min(max(at, clock.minute_start), clock.minute_end)
            self._logs.add(LogLine(at, service, ref.namespace, ref.name, level, text[:LONGEST_LINE]))
