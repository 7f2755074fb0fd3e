"""Which lines continue the record before them: stack traces, and other indented detail."""

import re

from daytwo.rca.logs.record import ERROR_LEVELS, LEVELS, Record
from daytwo.rca.wording import shortened

_EXCEPTION = re.compile(r"Caused by: |[\w$.]{0,200}(?:Exception|Error|Timeout|Throwable)(?::|$)")
_START = re.compile(r"Traceback \(most|Exception in thread|Unhandled exception|panic: |fatal error: ")
_BODY = re.compile(
    r"Caused by: |During handling of|The above exception|goroutine \d+ \[|created by |\[signal |[\]})]+[,;]?$"
    r"|\.\.\. \d+ (?:more|common)|at [\w$.<>/]++ ?\("
)
_GO_FRAME = re.compile(r"[\w./-]++\(.*\)$")
_PYTHON_EXCEPTION = re.compile(r"[\w.]+(?::|$)")
_KEPT_LINES = 30


def starts_trace(line: str) -> bool:
    return bool(_START.match(line) or _EXCEPTION.match(line))


def may_continue(line: str) -> bool:
    return bool(_BODY.match(line, 0, 500) or _GO_FRAME.match(line) or _PYTHON_EXCEPTION.match(line))


def continues(record: Record, line: str) -> bool:
    """Whether a line with no timestamp belongs to this record."""
    if line[0] in " \t":
        word = line.split(None, 1)[0].strip("[]:")
        return not (len(word) > 3 and word.isupper() and word in LEVELS)  # A padded level starts a record.
    if _ends_python_trace(record, line) or (record.level != "info" and _BODY.match(line, 0, 500)):
        return True
    if record.detail:
        if record.level in ERROR_LEVELS and _GO_FRAME.match(line):
            return True
        return line.startswith("Traceback (") and " exception" in record.detail[-1]
    opens = line.startswith("Traceback (") or (_EXCEPTION.match(line) and not line.startswith("Error"))
    return bool(opens) and record.level in ("warning", "error", "fatal") and not starts_trace(record.message)


def extend(record: Record, line: str) -> None:
    if _EXCEPTION.match(line) or _ends_python_trace(record, line):
        record.cause = shortened(line, 500).removeprefix("Caused by: ")
    if record.detail is None:
        record.detail = []
        if record.message.endswith("]") and len(record.message) < 200 and line[:1] == " ":
            record.message += " " + line.strip()  # .NET puts the message under its header.
    if len(record.detail) >= _KEPT_LINES:
        del record.detail[_KEPT_LINES // 2]
    record.detail.append(shortened(line, 500))


def _ends_python_trace(record: Record, line: str) -> bool:
    if not record.detail or not record.detail[-1].startswith("  "):
        return False
    return "Traceback (" in record.message + record.detail[0] and bool(_PYTHON_EXCEPTION.match(line))
