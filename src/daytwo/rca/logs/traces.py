"""Which lines continue the record before them: stack traces, and other indented detail."""

import re

from daytwo.rca.logs import levels
from daytwo.rca.logs.causes import EXCEPTION, RUBY_EXCEPTION, cause_of, is_frame, is_headline
from daytwo.rca.logs.record import ERROR_LEVELS, LEVELS, Record
from daytwo.rca.wording import shortened

_START = re.compile(
    r"(?: *\+ Exception Group )?Traceback \(most|Exception in thread|Unhandled [eE]xception|panic: "
    r"|fatal error: |Caused by: |thread '[^']*' (?:\(\d+\) )?panicked at |\*\* \([A-Z]"
)
_BODY = re.compile(
    r"[Cc]aused by:|Wrapped by: |During handling of|The above exception|goroutine \d+ \[|created by "
    r'|"?[\]})]+[,;]? ?$|\.\.\. \d+ (?:more|common)|at [\w$.<>/]++ ?\(|--- End of |---> '
    r"|\[signal |(?:Original )?Stack [tT]race:"
    r"|[sS]tack backtrace:|note: (?:run with|Some details)|#\d+ (?:/|\{main|\[internal|[A-Z]:)|Next [\w\\]+: "
    r"|\[stacktrace\]|\[previous exception\]|Error has been observed|\S+:\d+:in [`']|Node\.js v\d"
    r"|\[(?:SQL|parameters): |\(Background on this error|(?:DETAIL|HINT|CONTEXT|LINE \d+): "
)
_GO_FRAME = re.compile(r"[\w./-]++\(.*\)$")
_PYTHON_EXCEPTION = re.compile(r"[\w.]+(?::|$)")
_KEPT_LINES = 30
_TOP_LINES = 7
_MESSAGE_LINES = 4
_TROUBLE = ("warning", "error", "fatal")


def starts_trace(line: str) -> bool:
    return bool(_START.match(line) or EXCEPTION.match(line) or RUBY_EXCEPTION.match(line, 0, 500))


def may_continue(line: str) -> bool:
    return line[:1] in " \t" or bool(
        _BODY.match(line, 0, 500) or _GO_FRAME.match(line) or _PYTHON_EXCEPTION.match(line)
    )


def continues(record: Record, line: str) -> bool:
    """Whether a line with no timestamp belongs to this record."""
    if line[0] in " \t":
        if line.startswith("  + Exception Group"):
            return record.level in _TROUBLE
        word = line.split(None, 1)[0].strip("[]:")
        return not (len(word) > 3 and word.isupper() and word in LEVELS)  # A padded level starts a record.
    if _ends_python_trace(record, line) or (record.level != "info" and _BODY.match(line, 0, 500)):
        return not RUBY_EXCEPTION.match(line, 0, 500) or record.level in _TROUBLE
    if _in_exceptions_message(record) and not (levels.is_stated(line) or starts_trace(line)):
        return True
    if record.detail:
        if record.level in ERROR_LEVELS and _GO_FRAME.match(line):
            return True
        return line.startswith("Traceback (") and " exception" in record.detail[-1]
    if record.message.endswith(":") and " panicked at " in record.message:
        return True
    opens = line.startswith(("Traceback (", "** (")) or (
        EXCEPTION.match(line) and not line.startswith("Error")
    )
    return bool(opens) and record.level in _TROUBLE and not starts_trace(record.message)


def extend(record: Record, line: str) -> None:
    if record.detail is None:
        record.detail = []
        if record.message.endswith("]") and len(record.message) < 200 and line[:1] == " ":
            record.message += " " + line.strip()  # .NET puts the message under its header.
    detail = record.detail
    if len(detail) >= _KEPT_LINES:
        middle = _KEPT_LINES // 2
        places = (*range(middle, len(detail) - 1), *range(middle - 1, _TOP_LINES, -1))
        frame = next((place for place in places if is_frame(detail[place])), None)
        if frame or len(detail) >= 2 * _KEPT_LINES:
            del detail[frame or middle]
    # Wrapped exceptions may share one line, with the innermost at its end.
    if len(line) > 500 and " ---> " in line:
        line = " ---> " + line.rpartition(" ---> ")[2]
    detail.append(shortened(line, 500))


def finish(record: Record) -> None:
    """Name the cause, now that no more lines will join the record."""
    if record.detail or (record.level in ERROR_LEVELS and len(record.message) >= 300):
        record.cause = record.cause or cause_of(record.message, record.detail or [])


def _in_exceptions_message(record: Record) -> bool:
    """A message with line breaks puts bare lines between an exception and its frames."""
    if record.level not in _TROUBLE or not (
        record.detail or record.message.startswith("Exception in thread")
    ):
        return False
    lines = [record.message, *(record.detail or ())]
    if any("Traceback (most" in line for line in lines[:3]):
        # Python names the exception last, so only in a group is more to come.
        return lines[-1].lstrip().startswith("| ")
    for line in reversed(lines[-_MESSAGE_LINES:]):
        if is_headline(line) or line[:1] in " \t#":
            return is_headline(line)
    return False


def _ends_python_trace(record: Record, line: str) -> bool:
    if not record.detail or not record.detail[-1].startswith("  "):
        return False
    return "Traceback (" in record.message + record.detail[0] and bool(_PYTHON_EXCEPTION.match(line))
