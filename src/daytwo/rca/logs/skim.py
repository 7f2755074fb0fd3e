"""Counts the repeats in a long log without parsing them.

A line's shape is what is left when its digits and hex letters are deleted, which is done to a whole block at
once. A shape that was parsed twice gets a route to its pattern. The route also lists text that the line must
hold, since a status, a level or a name can differ in digits alone. The last line of each pattern is held back
and parsed in full: at the end of the file, or when the next line may continue it.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Protocol

from daytwo.rca.logs import traces
from daytwo.rca.logs.fields import layout_of
from daytwo.rca.logs.lines import PREFIX, LineReader
from daytwo.rca.logs.record import QUIET_LEVELS, UNKNOWN, FileSummary, Record

FIRST_LINES = 3000
"""Parsed in full, so that a short log owes nothing to skimming."""
_MOST_SHAPES = 60_000
_MOST_ROUTES_A_SHAPE = 12
_VARYING = b"0123456789abcdef"
_BYTES = re.compile(r"\[ ?(?:\d+, ?){4}")  # A message of journald's, all of whose words are digits.
_NUMBER_OR_ID = re.compile(r"[\da-f-]*\d[\da-f-]*")


class Tally(Protocol):
    """What skimming needs of a pattern. Only every `stride`-th line is noted; others add to `count`."""

    count: int
    stride: int
    status: int
    last: float
    instances: set[str]

    def note(self, time: float, text: str) -> "Tally":
        """Count a line and note its time. Returns the tally that later lines go to."""


@dataclass(slots=True)
class _Held:
    tally: Tally
    line: str = ""
    number: int = 0
    counted: str = ""
    """The line that was held before this one."""


@dataclass(slots=True)
class _Route:
    needles: tuple[str, ...]
    held: _Held
    next: "_Route | None"
    depth: int


class Skimmer:
    def __init__(self, lines: LineReader, summary: FileSummary) -> None:
        self._lines, self._summary = lines, summary
        self._routes: dict[bytes, _Route] = {}
        self._seen: set[int] = set()
        self._to_learn: dict[int, tuple[bytes, str]] = {}
        self._held: dict[int, _Held] = {}
        self._previous: _Held | None = None
        lines.catch_up = self._parse_previous

    def read(self, blocks: Iterable[list[str]], start: int) -> None:
        number = start
        for block in blocks:
            self._read_block(block, number)
            number += len(block)
        for held in sorted(self._held.values(), key=lambda held: held.number):
            self._previous = held
            self._parse_previous()

    def _read_block(self, block: list[str], start: int) -> None:
        shapes = "\n".join(block).encode("utf-8", "replace").translate(None, _VARYING).split(b"\n")
        route_of, time_in, summary = self._routes.get, self._lines.clock.anywhere, self._summary
        previous, skipped = self._previous, 0
        for number, (line, shape) in enumerate(zip(block, shapes, strict=False), start):
            route = route_of(shape)
            while route:
                for needle in route.needles:
                    if needle not in line:
                        route = route.next
                        break
                else:
                    break
            if route is None:
                self._previous, previous = previous, None
                self._parse(number, line, shape)
                self._previous = None
                continue
            previous = route.held
            earlier, previous.line, previous.number = previous.line, line, number
            if earlier:
                skipped += 1
                tally, previous.counted = previous.tally, earlier
                if tally.count % tally.stride or (time := time_in(earlier)) is None:
                    tally.count += 1
                else:
                    previous.tally = tally.note(time, earlier)
                    summary.cover(time)
        self._previous = previous
        summary.records += skipped

    def _parse(self, number: int, line: str, shape: bytes) -> None:
        if number > FIRST_LINES and len(line) < 2000:
            if len(self._seen) > 4 * _MOST_SHAPES:
                self._seen.clear()
            if len(self._to_learn) > 500:
                self._to_learn.clear()
            if hash(shape) in self._seen:
                self._to_learn[number] = shape, line
            else:
                self._seen.add(hash(shape))
        self._lines.text(number, line)

    def _parse_previous(self) -> None:
        held, self._previous = self._previous, None
        if held and held.line:
            line, held.line = held.line, ""
            # With what follows it, the held line may turn out to be of another pattern.
            held.tally.last = max(held.tally.last, self._lines.clock.anywhere(held.counted) or 0.0)
            self._lines.text(held.number, line)

    def learn(self, record: Record, tally: Tally) -> None:
        """Called with each record that was parsed in full, and the pattern that it joined."""
        shape, line = self._to_learn.pop(record.line, (b"", ""))
        if not line or tally.count < 8 or not _stands_alone(record, line):
            return
        others = self._routes.get(shape)
        if (others and others.depth >= _MOST_ROUTES_A_SHAPE) or self._lines.clock.anywhere(
            line
        ) != record.time:
            return
        needles = tuple(_needles(record, line, tally))
        if all(needles):
            if len(self._routes) > _MOST_SHAPES:
                self._routes.clear()
            held = self._held.setdefault(id(tally), _Held(tally))
            self._routes[shape] = _Route(needles, held, others, others.depth + 1 if others else 1)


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


def _needles(record: Record, line: str, tally: Tally) -> Iterator[str]:
    """Text that a line of the same shape must hold to mean the same. Empty when no text can show that."""
    yield max(_NUMBER_OR_ID.split(line), key=len)
    for name in (record.service, record.instance if len(tally.instances) < 3 else ""):
        if name and (at := line.find(name)) >= 0:
            yield line[at : at + len(name) + 1]
    if line.startswith("<"):
        yield line.partition(">")[0] + ">"
    levels = [record.fields[key] for key in layout_of(tuple(record.fields)).level] if record.fields else []
    for number in {str(each) for each in (tally.status or "", *levels) if str(each).isdigit()}:
        yield _in_its_place(number, line)


def _in_its_place(number: str, line: str) -> str:
    """The number with the text around it, provided that no other number in the line could be taken for it."""
    pieces = re.split(r"([\da-f]*\d[\da-f]*)", line)
    places = [index for index in range(1, len(pieces), 2) if pieces[index] == number]
    if len(places) != 1:
        return ""
    before, after = pieces[places[0] - 1], pieces[places[0] + 1]
    alike = sum(
        pieces[index - 1].endswith(before) and pieces[index + 1].startswith(after)
        for index in range(1, len(pieces), 2)
    )
    return before + number + after if alike == 1 and before else ""
