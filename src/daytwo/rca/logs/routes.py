"""Which pattern a line belongs to, learned from the lines that were parsed in full.

A line's shape is what is left when its digits and hex letters are deleted. A shape that was parsed twice gets
a route to its pattern. The route also lists text that the line must hold, since a status, a level or a name
can differ in digits alone. Where lines of one pattern differ in whole words, such as a user's name, a route
leaves those places open to the words that were seen there.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Protocol

from daytwo.rca.logs.fields import layout_of
from daytwo.rca.logs.record import Record

VARYING = b"0123456789abcdef"
MOST_SHAPES = 60_000
_MOST_ROUTES_A_SHAPE = 12
_MOST_OPEN_PLACES = 6
_MOST_WORDS = 200_000
_TO_SPACES = bytes.maketrans(b'"=/', b"   ")
_NUMBER_OR_ID = re.compile(r"[\da-f-]*\d[\da-f-]*")

_Places = tuple[int, ...]


class Tally(Protocol):
    """What skimming needs of a pattern. Only every `stride`-th line is noted; others add to `count`."""

    count: int
    stride: int
    status: int
    template: str
    last: float
    instances: set[str]

    def note(self, time: float, text: str) -> "Tally":
        """Count a line and note its time. Returns the tally that later lines go to."""


@dataclass(slots=True)
class Held:
    """A pattern's lines that are not counted yet."""

    tally: Tally
    waiting: list[int] = field(default_factory=list)
    """Places in the block that is being read."""
    line: str = ""
    """The last one, which is kept back when the others are counted."""
    number: int = 0
    counted: str = ""
    """The line that was held before this one."""


@dataclass(slots=True)
class Route:
    text: str
    needles: tuple[str, ...]
    """More text that a line must hold."""
    held: Held
    next: "Route | None"
    depth: int
    words: dict[int, set[bytes]] = field(default_factory=dict)
    """For each open place, the words that were seen there."""

    def fits(self, line: str) -> bool:
        return self.text in line and all(map(line.__contains__, self.needles))


class Routes:
    def __init__(self) -> None:
        self.by_shape: dict[bytes, Route] = {}
        self.held: dict[int, Held] = {}
        self._open: dict[bytes, Route] = {}
        self._places: dict[int, list[_Places]] = {}
        self._examples: dict[tuple[int, int], tuple[list[bytes], _Places]] = {}
        self._sightings: dict[int, int] = {}
        self._seen_at: dict[tuple[str, str, int, int], set[bytes]] = {}
        self._words = self._hits = 0

    def with_open_places(self, line: str, shape: bytes) -> Held | None:
        words = _split(line.encode("utf-8", "replace")) if self._open else []
        for places in self._places.get(len(words), ()):
            route = self._open.get(_without(words, places))
            while route:
                if route.fits(line):
                    for place, seen in route.words.items():
                        if words[place] not in seen and not (len(seen) >= 20 and _is_id(words[place])):
                            break
                    else:
                        self._hits += 1
                        if not self._hits % 5:  # A sample finds the common shapes at less cost.
                            self._shorten(route, line, shape, words)
                        return route.held
                route = route.next
        return None

    def _shorten(self, route: Route, line: str, shape: bytes, words: list[bytes]) -> None:
        """Give a shape that keeps coming a route of its own, which is several times as quick."""
        if len(self._sightings) > MOST_SHAPES:
            self._sightings.clear()
        sightings = self._sightings[hash(shape)] = self._sightings.get(hash(shape), 0) + 1
        if sightings % 2 == 0 and len(self.by_shape) < MOST_SHAPES // 2:
            text = _longest_text(line)
            plain = (words[place].decode() for place in route.words if words[place].isalpha())
            self._link(self.by_shape, shape, (text, route.text, *route.needles, *plain), route.held.tally)

    def add(self, record: Record, line: str, shape: bytes, tally: Tally) -> None:
        if len(self.by_shape) > MOST_SHAPES:
            self.by_shape.clear()
        self._link(self.by_shape, shape, (_longest_text(line), *_needles(record, line, tally)), tally)

    def add_open(self, record: Record, line: str, shape: bytes, tally: Tally) -> None:
        """Leave open the places where the line differs from an earlier one of its pattern."""
        if len(self._open) + len(self._examples) > MOST_SHAPES or self._words > _MOST_WORDS:
            self._open, self._examples, self._seen_at, self._words = {}, {}, {}, 0
        parts = _split(shape)
        example, known = self._examples.setdefault((id(tally), len(parts)), (parts, ()))
        places = tuple(at for at, part in enumerate(parts) if part != example[at] or at in known)
        fits = len(places) <= _MOST_OPEN_PLACES
        self._examples[id(tally), len(parts)] = (example, places) if fits else (parts, ())
        if not (places and fits):
            return
        words = _split(encoded := line.encode("utf-8", "replace"))
        key = _without(parts, places)
        route = self._open.get(key)
        while route and not (route.held.tally is tally and route.fits(line)):
            route = route.next
        if route is None:
            fixed = (_longest_text(text) for text in _between(encoded, words, places))
            route = self._link(self._open, key, (max(fixed, key=len), *_needles(record, line, tally)), tally)
        if route:
            for place in places:
                # What one service's pattern masks there, the same pattern of another masks too.
                shared = self._seen_at.setdefault((record.level, tally.template, len(words), place), set())
                route.words.setdefault(place, shared).add(words[place])
            self._words += len(places)
            recent = self._places.setdefault(len(parts), [])
            recent[:] = [places, *(each for each in recent if each != places)][:4]

    def _link(
        self, routes: dict[bytes, Route], key: bytes, needles: tuple[str, ...], tally: Tally
    ) -> Route | None:
        others = routes.get(key)
        if not all(needles) or (others and others.depth >= _MOST_ROUTES_A_SHAPE):
            return None
        held = self.held.setdefault(id(tally), Held(tally))
        text, *rest = needles
        more = tuple(needle for needle in rest if needle not in text)
        routes[key] = Route(text, more, held, others, others.depth + 1 if others else 1)
        return routes[key]


def _split(text: bytes) -> list[bytes]:
    return text.translate(_TO_SPACES).split(b" ")


def _without(parts: list[bytes], places: _Places) -> bytes:
    parts = parts.copy()
    for place in places:
        parts[place] = b"\n"
    return b" ".join(parts).translate(None, VARYING)


def _is_id(word: bytes) -> bool:
    """Letters mixed with digits, which a pattern masks whatever they are."""
    return len(word) > 5 and word.isalnum() and not word.isalpha() and not word.isdigit()


def _between(line: bytes, words: list[bytes], places: _Places) -> Iterator[str]:
    start = 0
    for place in places:
        at = sum(map(len, words[:place])) + place
        yield line[start:at].decode()
        start = at + len(words[place])
    yield line[start:].decode()


def _longest_text(line: str) -> str:
    return max(_NUMBER_OR_ID.split(line), key=len)


def _needles(record: Record, line: str, tally: Tally) -> Iterator[str]:
    """Text that a line of the same shape must hold to mean the same. Empty when no text can show that."""
    for name in (record.service, record.instance if len(tally.instances) < 3 else ""):
        if name and (at := line.find(name)) >= 0:
            yield line[at : at + len(name) + 1]
    if line.startswith("<"):
        yield line.partition(">")[0] + ">"
    levels = [record.fields[key] for key in layout_of(tuple(record.fields)).level] if record.fields else []
    for number in {str(each) for each in (tally.status or "", *levels) if str(each).isdigit()}:
        yield _in_its_place(number, line)


def _in_its_place(number: str, line: str) -> str:
    """The number with the text around it, provided that no other number in the line could be taken for it."""
    pieces = re.split(r"([\da-f]*\d[\da-f]*)", line)
    places = [index for index in range(1, len(pieces), 2) if pieces[index] == number]
    if len(places) != 1:
        return ""
    before, after = pieces[places[0] - 1], pieces[places[0] + 1]
    alike = sum(
        pieces[index - 1].endswith(before) and pieces[index + 1].startswith(after)
        for index in range(1, len(pieces), 2)
    )
    return before + number + after if alike == 1 and before else ""
