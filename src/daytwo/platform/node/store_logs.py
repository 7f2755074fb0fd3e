"""The stores write their logs by the wall. Their pods show the same lines in world time."""

import re
from collections import Counter
from datetime import UTC, datetime

from daytwo.platform.clock import Clock
from daytwo.platform.node.container import Container
from daytwo.platform.programs.site import Site
from daytwo.platform.telemetry.logs import LogLine, LogStore

TROUBLE = re.compile(r" (ERROR|FATAL|PANIC): ")


class StoreLogs:
    def __init__(self, site: Site, logs: LogStore, clock: Clock) -> None:
        self._site, self._logs, self._clock = site, logs, clock
        self._read_to = Counter[str]()
        self._stamped_to: dict[str, float] = {}

    def copy(self, container: Container, since: float) -> None:
        """New lines go to the pod's log and the log store, spread evenly from `since` until now."""
        assert container.store and container.log
        spec, ref, now = container.store, container.ref, self._clock.now
        with self._site.servers[spec.name].log.open("rb") as file:
            file.seek(self._read_to[spec.name])
            whole, newline, _ = file.read().rpartition(b"\n")
        self._read_to[spec.name] += len(whole + newline)
        lines = whole.decode(errors="replace").splitlines()
        since, self._stamped_to[spec.name] = max(since, self._stamped_to.get(spec.name, 0)), now
        with container.log.open("a") as log:
            for number, text in enumerate(lines, 1):
                at = since + (now - since) * number / (len(lines) + 1)
                if spec.log_time:
                    pattern, form = spec.log_time
                    written = datetime.fromtimestamp(at, UTC).strftime(f"{form}.%f")[:-3]
                    text = re.sub(pattern, written, text, count=1)
                log.write(f"{text}\n")
                level = "error" if TROUBLE.search(text) else "info"
                self._logs.add(LogLine(at, container.workload.name, ref.namespace, ref.name, level, text))
