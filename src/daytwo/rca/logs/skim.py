"""Counts the repeats in a long log without parsing them.

Shapes are made for a whole block at once, and routes lead from them to patterns. The last line of each
pattern is held back and parsed in full: at the end of the file, or when the next line may continue it.
"""

import re
from collections.abc import Iterable
from itertools import count
from operator import attrgetter

from daytwo.rca.logs import traces
from daytwo.rca.logs.lines import PREFIX, LineReader
from daytwo.rca.logs.record import QUIET_LEVELS, UNKNOWN, FileSummary, Record
from daytwo.rca.logs.routes import MOST_SHAPES, VARYING, Held, Routes
from daytwo.rca.logs.routes import Tally as Tally

FIRST_LINES = 3000
"""Parsed in full, so that a short log owes nothing to skimming."""
_BYTES = re.compile(r"\[ ?(?:\d+, ?){4}")  # A message of journald's, all of whose words are digits.


class Skimmer:
    def __init__(self, lines: LineReader, summary: FileSummary) -> None:
        self._lines, self._summary = lines, summary
        self._routes = Routes()
        self._seen: set[int] = set()
        self._to_learn: dict[int, tuple[bytes, str, bool]] = {}
        self._previous: Held | None = None
        self._block: list[str] = []
        self._start = 0
        lines.catch_up = self._parse_previous

    def read(self, blocks: Iterable[list[str]], start: int) -> None:
        number = start
        for block in blocks:
            self._read_block(block, number)
            number += len(block)
        for held in sorted(self._routes.held.values(), key=lambda held: held.number):
            self._previous = held
            self._parse_previous()

    def _read_block(self, block: list[str], start: int) -> None:
        self._block, self._start = block, start
        shapes = "\n".join(block).encode("utf-8", "replace").translate(None, VARYING).split(b"\n")
        routes = map(self._routes.by_shape.get, shapes)
        previous = self._previous
        # Most of a long log's time goes on this loop, so `Route.fits` is spelled out in it.
        for place, line, route in zip(count(), block, routes):
            while route is not None:
                if route.text in line:
                    for needle in route.needles:
                        if needle not in line:
                            break
                    else:
                        previous = route.held
                        previous.waiting.append(place)
                        break
                route = route.next
            else:
                self._previous = previous
                previous = self._routes.with_open_places(line, shapes[place])
                if previous:
                    previous.waiting.append(place)
                else:
                    self._parse(start + place, line, shapes[place])
        self._previous = previous
        for held in filter(attrgetter("waiting"), self._routes.held.values()):
            self._count(held)

    def _count(self, held: Held) -> None:
        """Count all but the last of the lines that wait, and note the time of each `stride`-th."""
        lines = [held.line] if held.line else []
        lines += map(self._block.__getitem__, held.waiting)
        held.line, held.number = lines.pop(), self._start + held.waiting[-1]
        held.waiting.clear()
        if not lines:
            return
        tally, done = held.tally, 0
        while (noted := done + -tally.count % tally.stride) < len(lines):
            tally.count += noted - done
            done = noted + 1
            if (time := self._lines.clock.anywhere(lines[noted])) is None:
                tally.count += 1
            else:
                tally = tally.note(time, lines[noted])
                self._summary.cover(time)
        tally.count += len(lines) - done
        held.tally, held.counted = tally, lines[-1]
        self._summary.records += len(lines)

    def _parse(self, number: int, line: str, shape: bytes) -> None:
        if number > FIRST_LINES and len(line) < 2000:
            if len(self._seen) > 4 * MOST_SHAPES:
                self._seen.clear()
            if len(self._to_learn) > 500:
                self._to_learn.clear()
            self._to_learn[number] = shape, line, hash(shape) in self._seen
            self._seen.add(hash(shape))
        self._lines.text(number, line)

    def _parse_previous(self) -> None:
        held, self._previous = self._previous, None
        if held and held.waiting:
            self._count(held)
        if held and held.line:
            line, held.line = held.line, ""
            # With what follows it, the held line may turn out to be of another pattern.
            held.tally.last = max(held.tally.last, self._lines.clock.anywhere(held.counted) or 0.0)
            self._lines.text(held.number, line)

    def learn(self, record: Record, tally: Tally) -> None:
        """Called with each record that was parsed in full, and the pattern that it joined."""
        shape, line, seen = self._to_learn.pop(record.line, (b"", "", False))
        if not line or tally.count < 8 or not _stands_alone(record, line):
            return
        if self._lines.clock.anywhere(line) == record.time:
            (self._routes.add if seen else self._routes.add_open)(record, line, shape, tally)


def _stands_alone(record: Record, line: str) -> bool:
    """Whether such a line is a whole record wherever it stands."""
    if record.time is None or record.detail or traces.starts_trace(record.message) or " stdout P " in line:
        return False
    if _BYTES.search(line):
        return False
    if record.level == UNKNOWN and (len(record.message) < 8 or traces.may_continue(record.message)):
        return False
    # Where containers interleave, the trace under an error may come several lines later.
    return record.level in QUIET_LEVELS or not PREFIX.match(line)
