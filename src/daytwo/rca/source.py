"""An input that is not a log: where in it something stands, and a safe way through its parsed content."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache

from daytwo.rca.logs.fields import plain_name
from daytwo.rca.logs.record import FileSummary
from daytwo.rca.logs.times import Clock


@dataclass(frozen=True, slots=True)
class Place:
    file: str
    line: int


@lru_cache(maxsize=2048)
def _keys_named(keys: tuple[object, ...], names: str) -> list[object]:
    by_name = {plain_name(str(key)): key for key in keys}
    return [by_name[name] for name in names.split() if name in by_name]


class Tree:
    """Parsed JSON or YAML. What is missing or of another type reads as empty, and crashes no reader."""

    __slots__ = ("value",)

    def __init__(self, value: object) -> None:
        self.value = value

    def __bool__(self) -> bool:
        return self.value not in (None, "", [], {})

    def __getitem__(self, key: str) -> "Tree":
        return Tree(self.value.get(key) if isinstance(self.value, dict) else None)

    def __contains__(self, key: str) -> bool:
        return isinstance(self.value, dict) and key in self.value

    def __iter__(self) -> Iterator["Tree"]:
        return map(Tree, self.value if isinstance(self.value, list) else ())

    @property
    def first(self) -> "Tree":
        return next(iter(self), Tree(None))

    def members(self) -> dict[str, "Tree"]:
        pairs = self.value.items() if isinstance(self.value, dict) else ()
        return {str(key): Tree(value) for key, value in pairs}

    def named(self, names: str) -> "Tree":
        """The first member that has one of these names, whatever its case and punctuation."""
        if not isinstance(self.value, dict):
            return Tree(None)
        found = (Tree(self.value[key]) for key in _keys_named(tuple(self.value), names))
        return next(filter(None, found), Tree(None))

    @property
    def text(self) -> str:
        return "" if self.value is None or isinstance(self.value, list | dict) else str(self.value).strip()

    @property
    def texts(self) -> dict[str, str]:
        return {key: value.text for key, value in self.members().items()}

    @property
    def number(self) -> float | None:
        try:
            number = float(self.text)
        except ValueError:
            return None
        return number if math.isfinite(number) else None


class Source:
    """One file, or the part of it that begins at `first_line`."""

    def __init__(self, summary: FileSummary, clock: Clock, text: str = "", first_line: int = 1) -> None:
        self.summary, self._clock, self.text = summary, clock, text
        self._position, self._line = 0, first_line

    def part(self, text: str, first_line: int) -> "Source":
        return Source(self.summary, self._clock, text, first_line)

    def at(self, line: int) -> Place:
        return Place(self.summary.name, line)

    def find(self, needle: str) -> Place:
        """Where this next stands. Parsers give no lines, but they give things in the order of the text."""
        found = self.text.find(needle, self._position, self._position + 200_000) if needle else -1
        if found >= 0:
            self._line += self.text.count("\n", self._position, found)
            self._position = found + len(needle)
        return self.at(self._line)

    def time(self, value: Tree | str) -> float | None:
        held = value.value if isinstance(value, Tree) else value
        if isinstance(held, datetime):
            return held.replace(tzinfo=held.tzinfo or UTC).timestamp()
        return self._clock.value(held) if held else None

    def note(self, text: str) -> None:
        self.summary.notes[text] += 1
