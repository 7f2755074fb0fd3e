"""Groups records into patterns. Memory is bounded however long the logs are, and every record is counted."""

import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from daytwo.rca.logs.fields import as_pairs, layout_of
from daytwo.rca.logs.record import QUIET_LEVELS, Record
from daytwo.rca.templates import MASK, milliseconds_in, status_in, template_of
from daytwo.rca.vocabulary import tells_outcome
from daytwo.rca.wording import one_line, shortened

OTHER_LINES = "(other lines)"
_MOST_PATTERNS = 12_000
_MERGE_EVERY = 600
_MOST_SHAPES = 30_000
_MOST_TIMES = 128
_MOST_QUIET_TIMES = 48
_FIRST_SAMPLES = 6
_MOST_IN_TRAIL = 24
_MOST_TRAILS = 1000
_FAMILY = 4
_DIGITS = b"0123456789"
_HEX_ID = re.compile(r"[0-9a-f]{7}")
_THREAD_AND_LOGGER = re.compile(
    r"^(?:\[?\d+\]? )?(?:--- )?(?:\[[^\]]*\] ){1,2}[\w.$][\w.$/\[\]]* *(?::| -) |^\[[\w.-]+\] "
)

_Key = tuple[str, str, str, int, bool]


@dataclass(frozen=True, slots=True)
class Sample:
    file: str
    line: int
    time: float
    text: str
    detail: str


@dataclass(slots=True)
class Pattern:
    """Lines that say the same thing. Where they have no time, their place in the input stands in for it."""

    service: str
    level: str
    template: str
    status: int
    timed: bool
    earliest: Sample
    latest: Sample
    last: float
    count: int = 0
    stride: int = 1
    times: "array[float]" = field(default_factory=lambda: array("d"))
    """The time of every `stride`-th line."""
    durations: "array[float]" = field(default_factory=lambda: array("f"))
    instances: set[str] = field(default_factory=set)
    samples: list[Sample] = field(default_factory=list)
    """Every line, while there are only a few."""
    trail: list[Sample] = field(default_factory=list)
    """A few lines spread over its whole time, to see how their numbers move."""
    trail_gap: float = 0.0
    successor: "Pattern | None" = None
    """The pattern that absorbed this one."""

    def note(self, time: float, text: str) -> "Pattern":
        """Count a line, and keep its time and duration if it is a `stride`-th one."""
        if self.successor:
            return self.successor.note(time, text)
        if not self.count % self.stride:
            self.last = max(self.last, time)
            self.times.append(time)
            measured = len(self.times) < 4 or any(self.durations)
            self.durations.append(min(milliseconds_in(text), 1e9) if measured else 0.0)
            if len(self.times) >= (_MOST_QUIET_TIMES if self.level in QUIET_LEVELS else _MOST_TIMES):
                self.thin()
        self.count += 1
        return self

    def mark(self, sample: Sample) -> None:
        if not self.trail or sample.time > self.trail[-1].time + self.trail_gap:
            self.trail.append(sample)
            if len(self.trail) > _MOST_IN_TRAIL:
                self.trail = self.trail[::2]
                self.trail_gap = (sample.time - self.trail[0].time) / _MOST_IN_TRAIL

    def thin(self) -> None:
        self.times, self.durations, self.stride = self.times[::2], self.durations[::2], self.stride * 2

    def absorb(self, other: "Pattern") -> None:
        while self.stride != other.stride:
            min(self, other, key=lambda pattern: pattern.stride).thin()
        self.times += other.times
        self.durations += other.durations
        while len(self.times) > _MOST_TIMES:
            self.thin()
        self.count += other.count
        self.last = max(self.last, other.last)
        self.earliest = min(self.earliest, other.earliest, key=lambda sample: sample.time)
        self.latest = max(self.latest, other.latest, key=lambda sample: sample.time)
        self.instances |= other.instances if len(self.instances) < 20 else set()
        self.samples = self.samples + other.samples if self.count <= _FIRST_SAMPLES else []
        trail, self.trail = sorted(self.trail + other.trail, key=lambda sample: sample.time), []
        for sample in trail:
            self.mark(sample)
        other.successor, other.stride = self, 1


def _sample(file: str, record: Record, time: float) -> Sample:
    text = _THREAD_AND_LOGGER.sub("", record.message[:5000])
    if record.cause and record.cause not in text[:650]:
        text = f"{shortened(text, 400)} | {record.cause}"
    if record.fields and len(text) < 700:
        text += " " + as_pairs(record.fields, layout_of(tuple(record.fields)).other)[:5000]
    detail = shortened("\n".join(one_line(line) for line in record.detail), 1200) if record.detail else ""
    return Sample(file, record.line, time, shortened(one_line(text), 700), detail)


class PatternTable:
    def __init__(self) -> None:
        self._patterns: dict[_Key, Pattern] = {}
        self._shapes: dict[bytes, tuple[str, bool]] = {}
        self._hex_shapes: dict[bytes, tuple[str, bool]] = {}
        self._position = 0
        self._added = 0
        self._merge_after = _MERGE_EVERY
        self._services: set[str] = set()
        self._masked_places: dict[int, list[tuple[int, ...]]] = defaultdict(list)

    def add(self, file: str, record: Record) -> Pattern:
        message = record.message
        if record.cause or len(message) > 600:
            message = f"{message[:600]} {record.cause[:200]}"
        # Deleting digits costs a tenth of masking, and nearly always finds a message that was masked before.
        shape = message.encode("utf-8", "replace").translate(None, _DIGITS)
        template, may_have_status = self._shapes.get(shape) or self._mask(message, shape)
        status = record.status or (status_in(message) if may_have_status else 0)
        time = record.time
        key = (record.service, record.level, template, status, time is not None)
        if time is None:
            time = self._position = self._position + 1
        pattern = self._patterns.get(key) or self._family(key) or self._new(key, _sample(file, record, time))
        if time > pattern.last:
            pattern.last = time
        elif time < pattern.earliest.time:
            pattern.earliest = _sample(file, record, time)
        if record.instance and len(pattern.instances) < 20:
            pattern.instances.add(record.instance[:100])
        if pattern.count % pattern.stride and time <= pattern.latest.time + 60:
            pattern.count += 1
            return pattern
        sample = _sample(file, record, time) if pattern.count else pattern.earliest
        if time >= pattern.latest.time:
            pattern.latest = sample
            if not sample.detail and (len(pattern.trail) > 1 or len(self._patterns) < _MOST_TRAILS):
                pattern.mark(sample)
        if pattern.count < _FIRST_SAMPLES and not sample.detail:
            pattern.samples.append(sample)
        else:
            pattern.samples.clear()
        return pattern.note(time, sample.text)

    def _mask(self, message: str, shape: bytes) -> tuple[str, bool]:
        hex_shape = shape.translate(None, b"abcdef")
        if known := self._hex_shapes.get(hex_shape):
            return known
        known = template_of(message), bool(status_in(message))
        shapes, key = (self._hex_shapes, hex_shape) if _HEX_ID.search(message) else (self._shapes, shape)
        if len(shapes) > _MOST_SHAPES:
            shapes.clear()
        shapes[key] = known
        return known

    def _family(self, key: _Key) -> Pattern | None:
        """The pattern that an earlier merge made of lines like this one."""
        service, level, template, status, timed = key
        words = template.split(" ")
        for places in self._masked_places.get(len(words), ()):
            masked = words.copy()
            for place in places:
                masked[place] = MASK
            pattern = self._patterns.get((service, level, " ".join(masked), status, timed))
            if pattern and masked != words and all(map(self._may_vary, map(words.__getitem__, places))):
                return pattern
        return None

    def _may_vary(self, word: str) -> bool:
        return word == MASK or (word not in self._services and not tells_outcome(word))

    def _new(self, key: _Key, sample: Sample) -> Pattern:
        service, level, _, status, timed = key
        self._added += 1
        # Routine lines get half the room, so that they cannot crowd out trouble that comes late.
        room = _MOST_PATTERNS // 2 if level in QUIET_LEVELS else _MOST_PATTERNS
        if self._added > self._merge_after:
            self._merge_families()
        if len(self._patterns) >= room + _MOST_PATTERNS // 4:
            known = service in self._services
            key = (service if known else "(other services)", level, OTHER_LINES, status, timed)
        elif len(self._services) < 500:
            self._services.add(service)
        return self._patterns.setdefault(key, Pattern(*key, sample, sample, sample.time))

    def _merge_families(self) -> None:
        """Join patterns that differ in one word that takes many values, such as a user's name."""
        before = len(self._patterns)
        for _ in range(3):
            joined = [self._merge(family) for family in self._families()]
            for key in list(self._patterns):
                if wider := self._family(key):
                    wider.absorb(self._patterns.pop(key))
            if not any(joined):
                break
        # Lines that will not group must not pay for the attempt again and again.
        fruitful = len(self._patterns) < 0.9 * before
        self._added, self._merge_after = 0, _MERGE_EVERY if fruitful else 4 * self._merge_after

    def _families(self) -> Iterator[list[tuple[_Key, int]]]:
        """Patterns that are equal but for the word at one place."""
        by_length: dict[int, list[_Key]] = defaultdict(list)
        for key in self._patterns:
            by_length[key[2].count(" ") + 1].append(key)
        for length, keys in by_length.items():
            if length < 3 or len(keys) < _FAMILY:
                continue
            # A sum of hashes gives "all but this word" by one subtraction.
            words = [
                array("q", (hash(f"{place} {word}") for place, word in enumerate(key[2].split(" "))))
                for key in keys
            ]
            sums = [sum(row, hash((*key[:2], *key[3:]))) for key, row in zip(keys, words, strict=True)]
            families = []
            for place in range(min(length, 40)):
                alike: dict[int, list[tuple[_Key, int]]] = defaultdict(list)
                for key, row, total in zip(keys, words, sums, strict=True):
                    alike[total - row[place]].append((key, place))
                families += [family for family in alike.values() if len(family) >= _FAMILY]
            yield from families

    def _merge(self, family: list[tuple[_Key, int]]) -> bool:
        place = family[0][1]
        words = {key: key[2].split(" ")[place] for key, _ in family if key in self._patterns}
        keys = [key for key, word in words.items() if self._may_vary(word)]
        if len(keys) < _FAMILY:
            return False
        merged, *others = (self._patterns.pop(key) for key in keys)
        template = merged.template.split(" ")
        template[place] = MASK
        places = tuple(index for index, word in enumerate(template) if word == MASK)
        known = self._masked_places[len(template)]
        known[:] = [places, *(each for each in known if each != places)][:8]
        merged.template = " ".join(template)
        key = (merged.service, merged.level, merged.template, merged.status, merged.timed)
        for other in others + ([self._patterns[key]] if key in self._patterns else []):
            merged.absorb(other)
        self._patterns[key] = merged
        return True

    def finish(self) -> list[Pattern]:
        self._merge_families()
        return list(self._patterns.values())


def count_levels(patterns: list[Pattern]) -> dict[str, int]:
    levels: Counter[str] = Counter()
    for pattern in patterns:
        levels[pattern.level] += pattern.count
    return dict(sorted(levels.items()))
