"""One query's pass over the stored lines."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from daytwo.platform.telemetry.logql.entry import Entry, Stage
from daytwo.platform.telemetry.logql.limits import Budget
from daytwo.platform.telemetry.logs import LogLine
from daytwo.platform.telemetry.matchers import Matcher, all_hold

LEVEL = "detected_level"
"""Each entry has it. As in Loki, it is no part of the index, so a selector cannot use it."""


@dataclass(frozen=True)
class Logs:
    """A log query."""

    selector: tuple[Matcher, ...]
    stages: tuple[Stage, ...] = ()


def nanoseconds(line: LogLine) -> int:
    return round(line.time * 1e6) * 1000


def _labels(namespace: str, service: str, pod: str) -> dict[str, str]:
    names = dict.fromkeys(("app", "container", "service", "service_name"), service)
    return {**names, "job": f"{namespace}/{service}", "namespace": namespace, "pod": pod}


class Scan:
    def __init__(self, lines: Iterable[LogLine]) -> None:
        self._streams: dict[tuple[str, str, str], list[LogLine]] = defaultdict(list)
        for line in lines:
            self._streams[line.namespace, line.service, line.pod].append(line)
        self.budget = Budget()
        self.lines_read = self.bytes_read = 0

    def streams(
        self, selector: Sequence[Matcher], start_ns: int, end_ns: int
    ) -> Iterator[tuple[dict[str, str], list[LogLine]]]:
        """Those with a line from `start_ns` until just before `end_ns`."""
        for key in sorted(self._streams):
            if not all_hold(selector, labels := _labels(*key)):
                continue
            if lines := [line for line in self._streams[key] if start_ns <= nanoseconds(line) < end_ns]:
                yield labels, lines

    def entries(self, query: Logs, start_ns: int, end_ns: int, backward: bool = False) -> Iterator[Entry]:
        found: list[tuple[LogLine, dict[str, str]]] = []
        for labels, lines in self.streams(query.selector, start_ns, end_ns):
            by_level = {level: {**labels, LEVEL: level} for level in {line.level for line in lines}}
            found += [(line, by_level[line.level]) for line in lines]
        found.sort(key=lambda pair: pair[0].time)
        for line, stream in reversed(found) if backward else found:
            self.budget.spend()
            self.lines_read += 1
            self.bytes_read += len(line.text)
            entry = Entry(nanoseconds(line), line.text, stream, line.text, dict(stream))
            if all(stage(entry) for stage in query.stages):
                yield entry
