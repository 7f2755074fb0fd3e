"""Reads files of any supported format, and accounts for what each held."""

import math
import re
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, tzinfo
from itertools import chain, islice
from pathlib import Path
from typing import IO

from daytwo.errors import UsageError
from daytwo.rca.logs import sources
from daytwo.rca.logs.documents import DocumentReader, holds_records
from daytwo.rca.logs.json_stream import BrokenJson, JsonCursor
from daytwo.rca.logs.lines import LineReader, parse_object
from daytwo.rca.logs.paragraphs import find_paragraphs, read_paragraphs
from daytwo.rca.logs.preview import Preview
from daytwo.rca.logs.record import NO_LEVELS, NOT_UNDERSTOOD, UNKNOWN, FileSummary, Record
from daytwo.rca.logs.skim import Skimmer, Tally
from daytwo.rca.logs.streams import margin_of, plain_spaces
from daytwo.rca.logs.tables import find_header, read_table
from daytwo.rca.logs.times import Clock, DateOrder

_JSON_START = re.compile(r'\s*(?:\{\s*"|\[\s*[{"\]]|\[\s*\[\s*")')
_PREAMBLE = re.compile(r"(?:(?:```|//|#).*\n\s*)+(?=\{\s*\"|\[\s*[{\"])")

Take = Callable[[str, Record], Tally | None]
"""Given a file's name and a record. If it returns a tally, the record's repeats may be counted there."""
ReadLog = Callable[[Iterable[str], int, str], None]
"""Given a log that stands inside another input: its lines, the number of the first, and its pod if known."""
Claim = Callable[[str, IO[str], FileSummary, Clock, ReadLog], bool]
"""Given the start of a file and the rest. If it is not a log, it reads the file and returns true."""


@dataclass(frozen=True)
class Window:
    """Which records to keep, and how to read times that leave something unsaid."""

    since: float = -math.inf
    until: float = math.inf
    zone: tzinfo = UTC
    date_order: DateOrder | None = None


def read_logs(
    names: Sequence[str], window: Window, take: Take, base: Path | None = None, claim: Claim | None = None
) -> list[FileSummary]:
    """Pass each record in the window to `take`. File names are given from `base` on, if there is one."""
    files = sources.expand(names)
    preview = Preview(files, window.zone, window.date_order)
    near = next((edge for edge in (window.until, window.since) if math.isfinite(edge)), None) or preview.date
    summaries, problems = [], []
    for file in files:
        shown = Path(file).relative_to(base).as_posix() if base else file
        for text in sources.texts_in(file, "stdin" if file == sources.STANDARD_INPUT else shown):
            summary = text.summary
            summaries.append(summary)
            if isinstance(text.stream, sources.NotText):
                problems.append(f"cannot read {summary.name}: {text.stream}.")
                summary.notes[f"left out: {text.stream}"] = 1
                continue
            clock = Clock(summary, window.zone, near or text.modified or time.time(), window.date_order)
            name = sources.name_of_file(file, files, text.member)
            if name in sources.WEB_LOGS:
                name = preview.web_server(file, text.member) or name
            reader, head = (
                _FileReader(summary, clock, name, window, take),
                plain_spaces(text.stream.read(1 << 16)),
            )
            if not (claim and claim(head, text.stream, summary, clock, reader.read_part)):
                reader.read(head, text.stream)
    if problems and len(problems) == len(summaries):
        raise UsageError(problems[0])
    return summaries


class _FileReader:
    def __init__(self, summary: FileSummary, clock: Clock, name: str, window: Window, take: Take) -> None:
        self._summary, self._window, self._take = summary, window, take
        self._name = name
        self._bounded = math.isfinite(window.since) or math.isfinite(window.until)
        self._lines = LineReader(clock, name, self._emit)
        self._skimmer = Skimmer(self._lines, summary)
        self._bare = 0
        self._has_levels = False

    def read_part(self, lines: Iterable[str], start: int, pod: str) -> None:
        part = _FileReader(self._summary, self._lines.clock, pod or self._name, self._window, self._take)
        rest = iter(lines)
        part._skimmer.read(iter(lambda: list(islice(rest, 500)), []), start)
        part._lines.flush()

    def read(self, head: str, stream: IO[str]) -> None:
        summary, start, header = self._summary, 1, None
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
        if margin := margin_of(head):
            blocks = ([line.removeprefix(margin) for line in block] for block in blocks)
        if header:
            read_table(header, chain.from_iterable(blocks), self._lines, summary)
        elif paragraphs := find_paragraphs(head):
            read_paragraphs(paragraphs, chain.from_iterable(blocks), self._lines)
        else:
            self._skimmer.read(blocks, start)
        self._lines.flush()
        if self._bare > summary.records / 2:
            summary.notes[NOT_UNDERSTOOD] = 1
        elif summary.records and not self._has_levels:
            summary.notes[NO_LEVELS] = 1

    def _emit(self, record: Record) -> None:
        summary = self._summary
        if record.level != UNKNOWN:
            self._has_levels = True
        if record.time is None:
            self._bare += record.level == UNKNOWN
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


def _is_document(head: str) -> bool:
    if not _JSON_START.match(head):
        return False
    line, second, *_ = [*head.lstrip().split("\n", 2), ""]
    if first := parse_object(line):
        return holds_records(first) or "_source" in first
    # JSON lines whose first was cut, as `tail -c` and rotation do, are not one document.
    cut = line.startswith('{"') and not line.endswith(("[", "{", ",")) and parse_object(second)
    return not cut or holds_records(cut)
