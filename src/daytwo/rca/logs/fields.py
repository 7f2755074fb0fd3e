"""A record from the fields of a JSON object, a logfmt line or a table's row."""

import json
import re
from typing import Any

from daytwo.rca.logs import levels, proxies
from daytwo.rca.logs.causes import cause_in_fields
from daytwo.rca.logs.layouts import layout_of as layout_of
from daytwo.rca.logs.layouts import plain_name as plain_name
from daytwo.rca.logs.record import LEVELS, UNKNOWN, Record
from daytwo.rca.logs.sources import workload
from daytwo.rca.logs.times import Clock

_PAIR = re.compile(r'([\w.@/-]++)=(?:"([^"\\]*+(?>(?:\\.[^"\\]*+)*))"|(\S*+(?>(?: (?![\w.@/-]++=)\S++)*)))')
_ERRORS = ("err", "error", "exception", "Exception", "thrown", "context")


def flatten(fields: dict[str, Any], prefix: str = "", depth: int = 0) -> dict[str, Any]:
    flat = {}
    for key, value in fields.items():
        if isinstance(value, dict) and depth < 5:
            flat.update(flatten(value, f"{prefix}{key}.", depth + 1))
        else:
            flat[prefix + key] = value
    return flat


def parse_logfmt(text: str) -> dict[str, Any] | None:
    """The pairs of a line that is made of them. An unquoted value may hold spaces."""
    fields = {key: bare or quoted for key, quoted, bare in _PAIR.findall(text)}
    if "\\" in text:
        fields = {key: value.replace('\\"', '"').replace("\\n", "\n") for key, value in fields.items()}
    layout = layout_of(tuple(fields))
    return fields if len(fields) > 1 and (layout.is_record or layout.level) else None


def as_pairs(fields: dict[str, Any], keys: tuple[str, ...]) -> str:
    pairs = []
    for key in keys:
        value = fields[key]
        if value is not None and value != "":
            bare = isinstance(value, str) and " " not in value
            pairs.append(f"{key}={value if bare else json.dumps(value, ensure_ascii=False)}")
    return " ".join(pairs)


def record_of(fields: dict[str, Any], line: int, clock: Clock) -> Record:
    """The record that these fields hold. Its service is empty when none of them names one."""
    cause = ""
    kinds = set(map(type, fields.values()))
    if dict in kinds or list in kinds:
        errors = (fields[key] for key in _ERRORS if isinstance(fields.get(key), dict | list))
        cause = next(filter(None, map(cause_in_fields, errors)), "")
        fields = flatten(fields)
    layout = layout_of(tuple(fields))
    record = Record(line, None, _level(fields, layout.level), "", "", "", 0, fields, None, cause)
    for key in layout.time:
        if (time := clock.value(fields[key])) is not None:
            record.time = time
            break
    for key in layout.service:
        if (value := fields[key]) and isinstance(value, str) and not value.removesuffix("ms").isdigit():
            record.service = (
                value.strip().removesuffix(".service") if key == "_SYSTEMD_UNIT" else value.strip()
            )
            break
    for key in layout.pod + layout.instance:
        if (value := fields[key]) and isinstance(value, str):
            record.instance = value
            record.service = record.service or (workload(value) if key in layout.pod else "")
            break
    for key in layout.group if not record.service else ():
        if (value := fields[key]) and isinstance(value, str):
            record.service = value.rstrip("/").rpartition("/")[2]
    for key in layout.status:
        if len(value := str(fields[key])) == 3 and value.isdecimal() and "1" <= value[0] <= "5":
            record.status = int(value)
            break
    for key in layout.message:
        if value := fields[key]:
            record.message = (value if isinstance(value, str) else _text_of(value)).rstrip()
            break
    # A runtime passes on blank lines too, and one of them may stand inside a trace.
    if not record.message and not any(
        isinstance(fields.get(key), str) for key in ("log", "MESSAGE", "textPayload")
    ):
        record.message, record.fields = as_pairs(fields, layout.other), None
    if layout.stack or layout.telling:
        _add_errors(record, fields, layout.stack, layout.telling)
    if layout.flags:
        proxies.explain_fields(record, fields, str(fields[layout.flags[0]]))
    return record


def _level(fields: dict[str, Any], keys: tuple[str, ...]) -> str:
    """A name comes before a number, since loggers agree on names and not on numbers."""
    for key in keys:
        if isinstance(value := fields[key], str) and (level := LEVELS.get(value.strip())):
            return level
    numbered = (levels.numbered(plain_name(key), fields[key]) for key in keys)
    return next((level for level in numbered if level != UNKNOWN), UNKNOWN)


def _text_of(value: Any) -> str:
    """journald gives a message that is not printable as a list of bytes, and one set twice as a list."""
    if isinstance(value, dict):
        return json.dumps(value, ensure_ascii=False)
    if not isinstance(value, list):
        return str(value)
    if all(type(each) is int and 0 <= each < 256 for each in value):
        return bytes(value).decode("utf-8", "daytwo-latin")
    return " ".join(map(_text_of, value))


def _add_errors(
    record: Record, fields: dict[str, Any], stack: tuple[str, ...], telling: tuple[str, ...]
) -> None:
    trace = ""
    for value in (fields[key] for key in stack if fields[key]):
        trace += "\n" + ("\n".join(map(str, value)) if isinstance(value, list) else str(value))
    for key in telling:
        if (value := fields[key]) and value is not True and not (record.cause and isinstance(value, list)):
            first, _, rest = str(value).partition("\n")
            if "\n" in record.message or first.startswith(("Traceback (", "  + Exception Group")):
                trace += f"\n{first}"
            else:
                record.message += f" {key}={first}"
            trace += rest and f"\n{rest}"
    record.message += trace
