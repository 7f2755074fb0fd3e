"""Lines to records: peel off the wrappers of containers, and join what continues over several lines."""

import re
from collections.abc import Callable
from typing import Any

from pydantic_core import from_json

from daytwo.rca.logs import levels, traces
from daytwo.rca.logs.exports import unpacked
from daytwo.rca.logs.fields import layout_of, parse_logfmt, record_of
from daytwo.rca.logs.headers import read_header
from daytwo.rca.logs.record import LEVELS, QUIET_LEVELS, UNKNOWN, Record
from daytwo.rca.logs.sources import LINE_LIMIT, workload
from daytwo.rca.logs.streams import plain_spaces
from daytwo.rca.logs.times import Clock

ANSI = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\))")
PREFIX = re.compile(r"\[pod/([^/\]]+)/[^\]]+\] ?|(?:\d+\|)?([A-Za-z][\w.-]*+) +\|(?: |$)")
_CRI = re.compile(r" std(?:out|err) ([FP])(?: |$)")
# What Heroku, Fluentd and `aws logs tail` put between their own time and the program's line.
_TAG = re.compile(r" (?:app|heroku)\[[\w.-]+\]: |\t[\w.-]+\t(?=\{)| [\w.-]+/[\w./\[\]$-]+ (?=[{\[]|[A-Z]{4})")
_OWN_STAMP = re.compile(r" \d{4}-\d\d-\d\dT\S+ [\w.]+=")
_LOGFMT = re.compile(r" ?[\w.@-]++=")
_POSTGRES_DETAIL = re.compile(r".{0,80}?\b(?:DETAIL|HINT|STATEMENT|CONTEXT):  ")


class LineReader:
    """Reads the lines of one file. Each container's last record waits, in case the next line continues it."""

    def __init__(self, clock: Clock, name: str, emit: Callable[[Record], None]) -> None:
        self.clock, self._take = clock, emit
        self._name, self._service = name, workload(name)
        self._waiting: dict[str, Record] = {}
        self._partial: dict[str, str] = {}
        self._pinned = False
        self._line = 0
        self.catch_up: Callable[[], None] = lambda: None
        """Called before the previous record is consulted, in case the line that holds it was skipped."""

    def pin_service(self, name: str) -> None:
        """What follows is this service's, whatever its records say."""
        self.flush()
        self._name, self._service, self._pinned = name, workload(name.removesuffix(".previous")), True

    def flush(self) -> None:
        while self._partial:
            self.text(self._line, self._partial.popitem()[1])
        for record in self._waiting.values():
            self._emit(record)
        self._waiting.clear()

    def _emit(self, record: Record) -> None:
        traces.finish(record)
        self._take(record)

    def text(self, number: int, line: str, outer: Record | None = None, depth: int = 0) -> None:
        """Read one line. `outer` is what its wrapper said about it."""
        if not line.isprintable():
            line = _printable(line)
        if not line or line.isspace() or line == "```":
            return None
        if depth < 4:
            if line[0] == "{" and (fields := parse_object(line)) is not None:
                return self.fields(number, unpacked(fields), outer, depth + 1)
            if (prefix := PREFIX.match(line)) and (name := prefix[1] or prefix[2]) not in LEVELS:
                outer = Record(number, outer.time if outer else None, UNKNOWN, workload(name), name, "")
                return self.text(number, line[prefix.end() :], outer, depth + 1)
            if _LOGFMT.match(line) and (fields := parse_logfmt(line)):
                return self.fields(number, fields, outer, depth + 1)

        record = Record(number, None, UNKNOWN, "", "", line)
        stamp = self.clock.leading(line)
        if stamp is None:
            if not self._continues(line, outer):
                read_header(record, "", line)
                if outer and record.level != UNKNOWN and not (record.status or levels.is_stated(line)):
                    record.level = levels.worse(record.level, outer.level)
                if not self._forwards(record, outer, depth):
                    self._start(record, outer, line)
            return None
        record.time, start, end = stamp
        after = line[end:]
        stated = read_header(record, line[:start], after, line[start].isalpha())
        if start == 0 and depth < 4 and self._unwrap(record, stated, line[:end], after, outer, depth):
            return None
        if not stated and _POSTGRES_DETAIL.match(after):
            self.catch_up()
            if self._append(after.strip(), outer):
                return None
        if not (self._continues_in_syslog(record, line, outer) or self._forwards(record, outer, depth)):
            self._start(record, outer, record.message)
        return None

    def _forwards(self, record: Record, outer: Record | None, depth: int) -> bool:
        """Read on inside a message that is another program's line, if it is one."""
        if depth >= 4 or not (inner := levels.forwarded(record.level, record.message)):
            return False
        if inner[0] == "{" and parse_object(inner) is None:
            return False
        if outer:
            _inherit(record, outer)
        self.text(record.line, inner, record, depth + 1)
        return True

    def _continues_in_syslog(self, record: Record, whole: str, outer: Record | None) -> bool:
        """Syslog puts a header on each line of a trace."""
        line, stream = record.message, outer.instance if outer else ""
        if not (record.service and line.strip()):
            return False
        in_trace = stream in self._waiting and self._waiting[stream].detail
        if not (in_trace or traces.may_continue(line) or traces.starts_trace(line)):
            return False
        if not (line[0].isspace() or whole.removesuffix(line).endswith((": ", "- "))):
            return False  # A level stood before it.
        self.catch_up()
        previous = self._waiting.get(stream)
        if not previous or previous.level in QUIET_LEVELS or previous.service != record.service:
            return False
        return traces.continues(previous, line) and self._append(line, outer)

    def _unwrap(
        self, record: Record, stated: bool, stamp: str, after: str, outer: Record | None, depth: int
    ) -> bool:
        """Read on inside a line that a container runtime stamped. False if the program itself did."""
        inner = after[1:]
        if cri := _CRI.match(after):
            stream = outer.instance if outer else ""
            inner = self._partial.pop(stream, "") + after[cri.end() :]
            if cri[1] == "P":
                self._partial[stream], self._line = inner[:LINE_LIMIT], record.line
                return True
        elif tag := _TAG.match(after):
            inner = after[tag.end() :]
        elif _OWN_STAMP.match(after) and _is_wrapper(stamp, after):
            pass  # `kubectl logs --timestamps`, around a program that writes its own time.
        elif (stated and "=" not in inner[:8] and not inner.startswith("{")) or not (
            inner.startswith("{") or _LOGFMT.match(inner) or (not stated and _is_wrapper(stamp, after))
        ):
            return False
        service, instance = (outer.service, outer.instance) if outer else ("", "")
        self.text(
            record.line, inner, Record(record.line, record.time, UNKNOWN, service, instance, ""), depth + 1
        )
        return True

    def fields(
        self, number: int, fields: dict[str, Any], outer: Record | None = None, depth: int = 0
    ) -> None:
        """Read one structured record. Its message may be a line in turn, with a level of its own."""
        record = record_of(fields, number, self.clock)
        if fields.get("MESSAGE", "") is None:
            self.clock.summary.notes["journalctl left out a long message; export again with --all"] += 1
        rest = ""
        if "\n" in record.message:
            record.message, _, rest = record.message.strip("\n").partition("\n")
        if not record.message.isprintable():
            record.message = _printable(record.message)
        line = ""
        if record.fields:
            is_line = record.level == UNKNOWN or layout_of(tuple(record.fields)).collected
            line = record.message if is_line else levels.forwarded(record.level, record.message)
        if line:
            if outer:
                _inherit(record, outer)
            self.text(number, line, record, depth + 1)
            outer = record
        elif record.message or not record.fields:
            self._start(record, outer, "")
        for line in rest.splitlines() if rest else ():
            if line.strip() and not self._append(line, outer):
                self.text(number, line, outer, depth + 1)

    def _start(self, record: Record, outer: Record | None, text: str) -> None:
        stream = ""
        if outer:
            stream = outer.instance
            if record.level == UNKNOWN and outer.level in QUIET_LEVELS and traces.starts_trace(text):
                record.level = "error"
            _inherit(record, outer)
        if self._pinned or not record.service:
            record.service = self._service
            if not record.instance and self._name != self._service:
                record.instance = self._name
        if record.level == UNKNOWN:
            if record.status:
                record.level = "error" if record.status >= 500 else "info"
            elif traces.starts_trace(text):
                record.level = "error"
        if record.time is None:
            self.catch_up()
        if previous := self._waiting.get(stream):
            if record.time is None:
                record.time = previous.time
            self._emit(previous)
        elif len(self._waiting) > 200:
            self._emit(self._waiting.pop(next(iter(self._waiting))))
        self._waiting[stream] = record

    def _continues(self, line: str, outer: Record | None) -> bool:
        self.catch_up()
        previous = self._waiting.get(outer.instance if outer else "")
        if previous is None or (outer and not self._pinned and outer.service not in ("", previous.service)):
            return False
        return traces.continues(previous, line) and self._append(line, outer)

    def _append(self, line: str, outer: Record | None) -> bool:
        record = self._waiting.get(outer.instance if outer else "")
        if record:
            traces.extend(record, line)
        return record is not None


def _printable(line: str) -> str:
    return plain_spaces(ANSI.sub("", line)).replace("\0", "").rstrip()


def _is_wrapper(stamp: str, after: str) -> bool:
    return "T" in stamp and after.startswith(" ") and not _POSTGRES_DETAIL.match(after)


def _inherit(record: Record, outer: Record) -> None:
    # A wrapper's time always has its zone, so it wins.
    record.time = outer.time or record.time
    record.service = record.service or outer.service
    record.instance = outer.instance or record.instance
    record.status = record.status or outer.status
    record.fields = record.fields or outer.fields
    record.cause = record.cause or outer.cause
    if record.level == UNKNOWN:
        record.level = outer.level


def parse_object(line: str) -> dict[str, Any] | None:
    """The JSON object on a line, or as much of it as there is when the line was cut."""
    if line.endswith((",", ",}", ", }")):  # Copied out of an array, or written by hand.
        line = re.sub(r", ?\}$", "}", line.removesuffix(","))
    try:
        value = from_json(line, allow_partial="trailing-strings" if len(line) >= LINE_LIMIT else False)
    except (ValueError, TypeError):
        return None
    return value if isinstance(value, dict) and value else None
