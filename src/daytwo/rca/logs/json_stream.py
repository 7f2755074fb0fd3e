"""A cursor over JSON text of any size, which knows its line and holds about a megabyte at a time."""

import json
import re
from collections.abc import Iterator
from typing import IO, Any

from daytwo.rca.logs.record import FileSummary
from daytwo.rca.logs.sources import LINE_LIMIT
from daytwo.rca.logs.streams import plain_spaces

_SPACE = re.compile(r"[\s,\ufeff]*+")
_STRING_PART = re.compile(r'(?>(?:[^"\\]++|\\u[\da-fA-F]{4}|\\[^nu])*)')
_DECODER = json.JSONDecoder(strict=False)


class BrokenJson(Exception):
    pass


class JsonCursor:
    def __init__(self, stream: IO[str], head: str, summary: FileSummary, line: int = 1) -> None:
        self._stream, self._text, self._summary = stream, head, summary
        self._at = 0
        self._ended = False
        self.line = line

    def rest(self) -> str:
        """What was read from the stream and not used."""
        return self._text[self._at :]

    def move_to(self, end: int) -> None:
        self.line += self._text.count("\n", self._at, end)
        self._at = end

    def _fill(self) -> None:
        if not self._ended and len(self._text) - self._at < LINE_LIMIT:
            more = self._stream.read(LINE_LIMIT)
            self._text, self._at, self._ended = self.rest() + plain_spaces(more), 0, not more

    def peek(self) -> str:
        """The next character that matters; empty at the end."""
        while True:
            self._fill()
            space = _SPACE.match(self._text, self._at)
            assert space
            self.move_to(space.end())
            if self._at < len(self._text) or self._ended:
                return self._text[self._at : self._at + 1]

    def look(self) -> tuple[Any, int] | None:
        """The next value and its end, without moving. None when it is large or broken."""
        self.peek()
        try:
            return _DECODER.raw_decode(self._text, self._at)
        except (ValueError, RecursionError):
            return None

    def members(self) -> Iterator[str]:
        """Step through an object or array, yielding each key (or "") with the cursor at its value."""
        closing = "}" if self.peek() == "{" else "]"
        self._at += 1
        while (next_character := self.peek()) != closing:
            if not next_character:
                raise BrokenJson
            key = ""
            if closing == "}":
                if next_character != '"':
                    raise BrokenJson
                key = self.value()
                if self.peek() != ":":
                    raise BrokenJson
                self._at += 1
            yield key
        self._at += 1

    def string_lines(self) -> Iterator[str]:
        """The lines of the string at the cursor."""
        self._at += 1
        line = ""
        while True:
            self._fill()
            part = _STRING_PART.match(self._text, self._at)
            assert part
            try:
                line += _DECODER.decode(f'"{part[0]}"') if len(line) <= LINE_LIMIT else ""
            except ValueError:
                raise BrokenJson from None
            self.move_to(part.end())
            ending = next((end for end in ('"', "\\n") if self._text.startswith(end, self._at)), "")
            if not ending and part[0]:
                continue
            if len(line) > LINE_LIMIT:
                self._summary.notes["a line longer than 1 MiB was cut to that"] += 1
            yield line[:LINE_LIMIT]
            if not ending:
                raise BrokenJson
            self._at += len(ending)
            line = ""
            if ending == '"':
                return

    def value(self, depth: int = 0) -> Any:
        """Take the next value. Of a large one, only the start is kept."""
        if found := self.look():
            self.move_to(found[1])
            return found[0]
        opening = self.peek()
        if opening == '"':
            return "\n".join([line for index, line in enumerate(self.string_lines()) if index < 30])
        if opening not in ("{", "[") or depth > 20:
            raise BrokenJson
        members = ((key, self.value(depth + 1)) for key in self.members())
        kept = [member for index, member in enumerate(members) if index < 100]
        return dict(kept) if opening == "{" else [value for _, value in kept]
