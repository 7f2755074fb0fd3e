"""Reads files of any supported format, and accounts for what each held."""

import math
import os
import re
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, tzinfo
from itertools import chain
from pathlib import Path
from typing import IO

from daytwo.errors import UsageError
from daytwo.rca.logs import sources
from daytwo.rca.logs.documents import DocumentReader, holds_records
from daytwo.rca.logs.json_stream import BrokenJson, JsonCursor
from daytwo.rca.logs.lines import LineReader, parse_object
from daytwo.rca.logs.record import FileSummary, Record
from daytwo.rca.logs.skim import Skimmer, Tally
from daytwo.rca.logs.tables import find_header, read_table
from daytwo.rca.logs.times import Clock, DateOrder

_JSON_START = re.compile(r'\s*(?:\{\s*"|\[\s*[{"\]]|\[\s*\[\s*")')
_PREAMBLE = re.compile(r"(?:(?:```|//|#).*\n\s*)+(?=\{\s*\"|\[\s*[{\"])")

Take = Callable[[str, Record], Tally | None]
"""Given a file's name and a record. If it returns a tally, the record's repeats may be counted there."""


@dataclass(frozen=True)
class Window:
    """Which records to keep, and how to read times that leave something unsaid."""

    since: float = -math.inf
    until: float = math.inf
    zone: tzinfo = UTC
    date_order: DateOrder | None = None


def read_logs(
    names: Sequence[str], window: Window, take: Take, base: Path | None = None
) -> list[FileSummary]:
    """Pass each record in the window to `take`. File names are given from `base` on, if there is one."""
    files = sources.expand(names)
    near = next((edge for edge in (window.until, window.since) if math.isfinite(edge)), None)
    near = near or _a_full_date(files, window)
    summaries = []
    for file in files:
        name = Path(file).relative_to(base).as_posix() if base else file
        summary = FileSummary("stdin" if file == sources.STANDARD_INPUT else name)
        age = os.path.getmtime(file) if os.path.isfile(file) else time.time()
        clock = Clock(summary, window.zone, near or age, window.date_order)
        try:
            with sources.open_text(file, summary) as stream:
                _FileReader(summary, clock, sources.name_of_file(file, files), window, take).read(stream)
        except sources.NotText as problem:
            if len(files) == 1:
                raise UsageError(f"cannot read {summary.name}: {problem}.") from None
            summary.notes[f"left out: {problem}"] = 1
        summaries.append(summary)
    return summaries


class _FileReader:
    def __init__(self, summary: FileSummary, clock: Clock, name: str, window: Window, take: Take) -> None:
        self._summary, self._window, self._take = summary, window, take
        self._bounded = math.isfinite(window.since) or math.isfinite(window.until)
        self._lines = LineReader(clock, name, self._emit)
        self._skimmer = Skimmer(self._lines, summary)

    def read(self, stream: IO[str]) -> None:
        summary = self._summary
        head, start, header = stream.read(1 << 16), 1, None
        if preamble := _PREAMBLE.match(head):
            summary.notes["a comment or code fence above the JSON was left out"] = 1
            head, start = head[preamble.end() :], 1 + preamble[0].count("\n")
        if _is_document(head):
            cursor = JsonCursor(stream, head, summary, start)
            try:
                DocumentReader(cursor, self._lines, summary).read()
            except BrokenJson:
                summary.notes[
                    f"the JSON breaks off at line {cursor.line}; the rest was read line by line"
                ] = 1
            head, start = cursor.rest(), cursor.line
        else:
            header = find_header(head)
        blocks = sources.blocks_of_lines(stream, head, summary)
        if header:
            read_table(header, chain.from_iterable(blocks), self._lines, summary)
        else:
            self._skimmer.read(blocks, start)
        self._lines.flush()

    def _emit(self, record: Record) -> None:
        summary = self._summary
        if record.time is None:
            if self._bounded:
                summary.notes["a record with no time was kept despite --since or --until"] += 1
        elif self._window.since <= record.time <= self._window.until:
            summary.cover(record.time)
        else:
            summary.notes["a record outside --since and --until was left out"] += 1
            return
        summary.records += 1
        tally = self._take(summary.name, record)
        if tally and not self._bounded:  # A window needs the time of every line.
            self._skimmer.learn(record, tally)


def _a_full_date(files: Sequence[str], window: Window) -> float | None:
    """A time from the start of some file that states its year, for the files that do not."""
    for file in filter(os.path.isfile, files[:50]):
        summary = FileSummary(file)
        clock = Clock(summary, window.zone, time.time(), window.date_order)
        records: list[Record] = []
        lines = LineReader(clock, file, records.append)
        try:
            with sources.open_text(file, summary) as stream:
                for line in stream.read(8192).split("\n")[:10]:
                    lines.text(0, line)
        except sources.NotText:
            continue
        lines.flush()
        if not clock.guessed_date and (found := next((each.time for each in records if each.time), None)):
            return found + 3600
    return None


def _is_document(head: str) -> bool:
    if not _JSON_START.match(head):
        return False
    line, second, *_ = [*head.lstrip().split("\n", 2), ""]
    if first := parse_object(line):
        return holds_records(first) or "_source" in first
    # JSON lines whose first was cut, as `tail -c` and rotation do, are not one document.
    cut = line.startswith('{"') and not line.endswith(("[", "{", ",")) and parse_object(second)
    return not cut or holds_records(cut)
