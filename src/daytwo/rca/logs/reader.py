"""Reads files of any supported format, and accounts for what each held."""

import math
import os
import re
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, tzinfo
from pathlib import Path
from typing import IO

from daytwo.errors import UsageError
from daytwo.rca.logs import sources
from daytwo.rca.logs.documents import DocumentReader, holds_records
from daytwo.rca.logs.json_stream import BrokenJson, JsonCursor
from daytwo.rca.logs.lines import LineReader, parse_object
from daytwo.rca.logs.record import FileSummary, Record
from daytwo.rca.logs.tables import find_header, read_table
from daytwo.rca.logs.times import Clock, DateOrder

_JSON_START = re.compile(r'\s*(?:\{\s*"|\[\s*[{"\]]|\[\s*\[\s*")')


@dataclass(frozen=True)
class Window:
    """Which records to keep, and how to read times that leave something unsaid."""

    since: float = -math.inf
    until: float = math.inf
    zone: tzinfo = UTC
    date_order: DateOrder | None = None


def read_logs(
    names: Sequence[str], window: Window, take: Callable[[str, Record], None], base: Path | None = None
) -> list[FileSummary]:
    """Pass each record in the window to `take`, with the name of its file."""
    files = sources.expand(names)
    near = next((edge for edge in (window.until, window.since) if math.isfinite(edge)), None)
    near = near or _a_full_date(files, window)
    summaries = []
    for file in files:
        name = Path(file).relative_to(base).as_posix() if base else file
        summary = FileSummary("stdin" if file == sources.STANDARD_INPUT else name)
        age = os.path.getmtime(file) if os.path.isfile(file) else time.time()
        clock = Clock(summary, window.zone, near or age, window.date_order)
        lines = LineReader(clock, sources.name_of_file(file, files), _counting(summary, window, take))
        try:
            with sources.open_text(file, summary) as stream:
                _read(stream, lines, summary)
        except sources.NotText as problem:
            if len(files) == 1:
                raise UsageError(f"cannot read {summary.name}: {problem}.") from None
            summary.notes[f"left out: {problem}"] = 1
        summaries.append(summary)
    return summaries


def _counting(
    summary: FileSummary, window: Window, take: Callable[[str, Record], None]
) -> Callable[[Record], None]:
    since, until, name = window.since, window.until, summary.name
    bounded = math.isfinite(since) or math.isfinite(until)

    def count(record: Record) -> None:
        moment = record.time
        if moment is None:
            if bounded:
                summary.notes["a record with no time was kept despite --since or --until"] += 1
        elif not since <= moment <= until:
            summary.notes["a record outside --since and --until was left out"] += 1
            return
        else:
            if summary.last is None or moment > summary.last:
                summary.last = moment
            if summary.first is None or moment < summary.first:
                summary.first = moment
        summary.records += 1
        take(name, record)

    return count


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
    first = parse_object(head.lstrip().partition("\n")[0])
    return first is None or holds_records(first) or bool(first.keys() & {"_source", "labels"})


def _read(stream: IO[str], lines: LineReader, summary: FileSummary) -> None:
    head, start = stream.read(1 << 16), 1
    header = None
    if _is_document(head):
        cursor = JsonCursor(stream, head, summary)
        try:
            DocumentReader(cursor, lines, summary).read()
        except BrokenJson:
            summary.notes[f"the JSON breaks off at line {cursor.line}; the rest was read line by line"] = 1
        head, start = cursor.rest(), cursor.line
    else:
        header = find_header(head)
    text = sources.bounded_lines(stream, head, summary)
    if header:
        read_table(header, text, lines, summary)
    else:
        read_line = lines.text
        for number, line in enumerate(text, start):
            read_line(number, line)
    lines.flush()
