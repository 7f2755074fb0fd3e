"""The stated limits, and how requests and replies are held to them."""

import json
from collections.abc import Iterator
from typing import Any

import pydantic_core

from daytwo.platform.stores import room
from daytwo.platform.telemetry import query_cost
from daytwo.protocol.problems import Problem

BODY_BYTES = 1_000_000
DEPTH = 32
REPLY_CHARACTERS = 24_000
NATIVE_REPLY_BYTES = 4_000_000
SHOWN_BYTES = 64_000_000
CALLS = 3000
TICKS = 120
SOURCE_SECONDS = 20
OBJECT_BYTES = 250_000
REPOSITORY_BYTES = 5_000_000
TABLE_ROWS = room.TABLE_ROWS
TABLE_BYTES = room.TABLE_BYTES
TABLE_INDEXES = 8
QUEUE_MESSAGES = 5000
QUEUE_CHARACTERS = 4_000_000
STREAM_BYTES = 4_000_000
"""Of a command's input, and of one connection through a tunnel."""
SESSIONS = 32
TUNNELS = 32
TUNNELLED_BYTES = 64_000_000
LOOKS_AT_ONCE = 8
SQL_LOOKS_AT_ONCE = 3
"""Postgres reserves five connections for the responder, and a write needs one."""
LOGQL_AT_ONCE = 1
"""It runs in the world's own process, which must have time left for its ticks."""

TOO_LARGE = f"The body is over {BODY_BYTES:,} bytes. Send less in each call."
TOO_DEEP = f"The body is nested more than {DEPTH} levels deep. Flatten it."


def parse_body(body: bytes) -> Any:
    try:
        return pydantic_core.from_json(
            body.removeprefix(b"\xef\xbb\xbf").strip() or b"{}", allow_inf_nan=False
        )
    except ValueError as error:
        if "recursion" in str(error):
            raise Problem("too_large", TOO_DEEP) from error
        raise Problem("bad_json", f"The body is not UTF-8 JSON: {error}. Send one JSON object.") from error


def check_arguments(arguments: Any) -> None:
    """Refuses what could not be stored in the ledger or handed to a program."""
    if not isinstance(arguments, dict):
        raise Problem("bad_json", "The arguments must be one JSON object, such as {}.")
    if any(isinstance(value, str) and "\0" in value for level in _levels(arguments) for value in level):
        raise Problem("bad_json", "A string holds a NUL character. Remove it.")


def check_depth(document: Any) -> None:
    for _ in _levels(document):
        pass


def _levels(document: Any) -> Iterator[list[Any]]:
    level = [document]
    for _ in range(DEPTH + 1):
        yield level
        below: list[Any] = []
        for value in level:
            if isinstance(value, dict):
                below += [*value, *value.values()]
            elif isinstance(value, list):
                below += value
        if not (level := below):
            return
    raise Problem("too_large", TOO_DEEP)


def check_query(expression: str, span_s: float = 0) -> None:
    if problem := query_cost.of_query(expression, span_s):
        raise Problem("too_large", f"The query costs too much: {problem}.")


def as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=str)


def shorten(result: dict[str, Any]) -> str | None:
    """Cuts the largest parts of `result` until it fits, and says what went. Log lines lose their oldest."""
    cuts: dict[str, str] = {}
    lengths: dict[str, int] = {}
    while (excess := len(as_json(result)) - REPLY_CHARACTERS) > 0:
        parts = [(len(as_json(holder[key])), name, holder, key) for name, holder, key in _parts(result, "")]
        if all(part[0] < 200 for part in parts):
            result.clear()
            return "everything, since the reply was too large. Ask for less."
        size, name, holder, key = max(parts, key=lambda part: part[0])
        value = holder[key]
        keep = max(1, min(len(value) - 1, len(value) * (size - excess) // size), len(value) // 4)
        newest = key == "lines" and "services" not in result
        holder[key] = value[-keep:] if newest else value[:keep]
        unit = "characters" if isinstance(value, str) else "items"
        total = lengths.setdefault(name, len(value))
        cuts[name] = f"{name}: kept the {'last' if newest else 'first'} {keep} of {total} {unit}"
    return "; ".join(cuts.values()) + ". Ask for less." if cuts else None


def _parts(holder: Any, prefix: str) -> Iterator[tuple[str, Any, Any]]:
    for key, value in holder.items() if isinstance(holder, dict) else enumerate(holder):
        if isinstance(value, str | list) and len(value) > 1:
            yield f"{prefix}{key}", holder, key
        elif isinstance(value, dict | list):
            yield from _parts(value, f"{prefix}{key}.")
