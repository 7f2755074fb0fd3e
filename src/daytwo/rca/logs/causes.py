"""The exception that began it, out of a trace of exceptions that wrap or group one another."""

import re
from collections.abc import Iterator
from typing import Any

from daytwo.rca.wording import shortened

_TYPE = r"[\w$.:\\]{0,200}?(?:Exception|Error|Timeout|Throwable|ExceptionGroup)"
EXCEPTION = re.compile(rf"{_TYPE}(?: \[\w+\]| \(\w+\))?(?::(?!:)|$)|(?:\w+::)+\w+(?: \(|: )")
RUBY_EXCEPTION = re.compile(r"\S+:\d+:in [`'][^']*': (.+)")
_INNER = re.compile(
    r"\s*+(?:[Cc]aused by:? |---> (?!\(Inner)|\[cause\]: |cause: |\[previous exception\] \[object\] \(|"
    r"(?:original|parent): (?=\w*Error))\[?(\S.*)"
)
_INLINE = re.compile(r" ---> (?:\(Inner Exception #\d+\) )?|nested exception is |Caused by: |\(Caused by ")
_MEMBER = re.compile(r"\s*+---> \(Inner Exception #\d+\) (.+)")
_FIRST = re.compile(r"\s*+(?:\*\* \(|\[object\] \(|panic: )")
_NUMBERED = re.compile(r" +(?:\d+: )?(\S.*)")
_BARRED = re.compile(r" +[|+] ?(.?)")
_PYTHON = re.compile(r"( *\| )?([A-Za-z_][\w.]*(?::(?: .*)?)?)$")
# Code often catches these on purpose, so what it raised next is the news.
_LOOKUP = re.compile(r"(?:Key|Attribute|Index|Lookup)Error\b|StopIteration|queue\.Empty")
_NESTED_FIELD = re.compile(
    r"(?i)cause|inner_?(?:exception|error)s?|previous|errors|aggregateErrors|exceptions?"
)
_MOST_MEMBERS = 3


def is_frame(line: str) -> bool:
    """Whether a long trace can lose this line and keep its meaning."""
    bare = line.lstrip(" \t|")
    if bare.startswith(("at ", "File ", "from ", "#", "...", "^", "~", "/")):
        return True
    if barred := _BARRED.match(line):
        return not barred[1].strip()
    return line.startswith(("    ", "\t")) and not (
        EXCEPTION.match(bare) or _INNER.match(line) or _MEMBER.match(line) or "Suppressed: " in line
    )


def is_headline(line: str) -> bool:
    """Whether this line names an exception, so that its frames are still to come."""
    bare = line.lstrip().removeprefix("Suppressed: ")
    return bool(EXCEPTION.match(bare) or _INNER.match(line) or bare.startswith("Exception in thread"))


def cause_of(message: str, detail: list[str]) -> str:
    """Empty when the message says it all."""
    if any("Traceback (most" in line for line in (message, *detail)):
        cause = _python(detail)
    else:
        cause = _outermost_first(message, detail)
    *wrappers, cause = _INLINE.split(cause or message[:20_000])
    if cause == message[:20_000] or (wrappers and not detail and len(message) < 300):
        return ""
    return shortened(cause.removesuffix("<---").rstrip(" {"), 500)


def _python(detail: list[str]) -> str:
    """Python prints the first exception first, and the members of a group behind bars."""
    causes: list[str] = []
    expected, direct = True, False
    for line in detail:
        bare = line.lstrip(" |+")
        if "Traceback (most" in bare or bare.startswith(("---", "File ")):
            expected = True
        elif bare.startswith("The above exception was the direct cause"):
            direct = True
        elif expected and (raised := _PYTHON.match(line)):
            expected, name = False, raised[2].partition(":")[0]
            if causes and _LOOKUP.match(causes[-1]) and not raised[1]:
                causes[-1] = raised[2]
            elif not (name.endswith("ExceptionGroup") or (direct and causes)):
                causes.append(raised[2])
            direct = False
    return _joined(causes)


def _outermost_first(message: str, detail: list[str]) -> str:
    """Java, .NET, Node, Ruby and Rust print the wrapper, then what it wraps. PHP's first is the innermost."""
    causes = [""]
    suppressed_at, grouped, listing = None, False, False
    for line in detail:
        bare = line.lstrip()
        indent = len(line) - len(bare)
        if suppressed_at is not None and indent >= suppressed_at:
            continue
        suppressed_at = indent if bare.startswith("Suppressed: ") else None
        if bare.startswith(("[errors]: [", "errors: [")):
            grouped = True
        elif bare == "Caused by:" or bare.lower() == "stack backtrace:":
            listing = bare == "Caused by:"
        elif listing and (numbered := _NUMBERED.match(line)):
            causes[-1] = numbered[1]
        elif member := _MEMBER.match(line):
            causes.append(member[1])
        elif inner := _INNER.match(line) or RUBY_EXCEPTION.match(line):
            # A bare `java.io.EOFException` says less than its wrapper did.
            causes[-1] = inner[1] if " " in inner[1] or not causes[-1] else f"{causes[-1]}: {inner[1]}"
        elif EXCEPTION.match(bare) or _FIRST.match(line):
            if grouped:
                causes.append(bare)
            elif not causes[-1]:
                causes[-1] = bare
    if not causes[0] and detail and " panicked at " in message and message.endswith(":"):
        return detail[0]
    return _joined([cause for cause in causes if not (grouped and cause.startswith("AggregateError"))])


def _joined(causes: list[str]) -> str:
    distinct = {re.sub(r"\d+", "", cause): cause for cause in causes if cause}
    kept = list(distinct.values())[:_MOST_MEMBERS]
    return "; ".join(shortened(cause, 480 // len(kept)) for cause in kept)


def cause_in_fields(error: Any) -> str:
    """The innermost errors of one that a JSON logger wrote as nested objects."""
    return _joined(list(_innermost(error, 0)))


def _innermost(error: Any, depth: int) -> Iterator[str]:
    if isinstance(error, list) and depth < 12:
        for member in error[:20]:
            yield from _innermost(member, depth + 1)
    elif isinstance(error, dict) and depth < 12:
        nested = [value for key, value in error.items() if _NESTED_FIELD.fullmatch(key)]
        parts = {key.lower(): value for key, value in error.items() if isinstance(value, str)}
        if inner := list(_innermost(nested, depth + 1)):
            yield from inner
        elif depth:
            names = ("type", "class", "classname", "name", "exc_type", "message", "msg", "exc_value")
            yield ": ".join(parts[name] for name in names if parts.get(name))
    elif isinstance(error, str) and depth:
        yield error.partition("\n")[0]
