"""The shape that every dialect is read into."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

Json = dict[str, Any]


@dataclass(frozen=True)
class Tokens:
    input: int
    """Cached tokens included."""
    output: int
    """Reasoning tokens included."""
    cache_read: int = 0
    cache_write: int = 0
    cache_write_1h: int = 0
    """The part of `cache_write` that is kept for an hour, at a higher price."""


@dataclass
class Answer:
    text: str = ""
    tool_calls: list[Json] = field(default_factory=list)
    tokens: Tokens | None = None
    """None when the provider did not say."""
    model: str | None = None
    error: str | None = None
    """A failure that came inside a stream, after the status line had said 200."""


@dataclass(frozen=True)
class Dialect:
    messages: Callable[[Json], list[Json]]
    """A request's conversation, in the transcript's form."""
    answer: Callable[[list[Json]], Answer]
    """Reads a stream's events, or the one body of a plain reply."""


def message(role: str, text: str, calls: list[Json] | None = None, call_id: str | None = None) -> Json:
    extras = {"tool_calls": calls, "tool_call_id": call_id}
    return {"role": role, "text": text} | {name: value for name, value in extras.items() if value}


def tool_call(call_id: str | None, name: str, arguments: object) -> Json:
    if isinstance(arguments, str):
        try:
            arguments = json.loads(arguments or "{}")
        except ValueError:
            arguments = {"input": arguments}
    return {
        "id": call_id or name,
        "name": name,
        "arguments": arguments if isinstance(arguments, dict) else {"input": arguments},
    }


def text_of(content: object) -> str:
    """The text of a string, or of a list of parts."""
    if isinstance(content, list):
        return "\n".join(part["text"] for part in content if isinstance(part, dict) and part.get("text"))
    return content if isinstance(content, str) else ""


def count(usage: Json | None, name: str) -> int:
    return max(0, int((usage or {}).get(name) or 0))


def error_of(event: Json) -> str | None:
    error = event.get("error")
    if not error:
        return None
    return str(error.get("message") or error) if isinstance(error, dict) else str(error)
