"""Tells new trouble from old noise, and groups the new into outbreaks that each have an onset."""

import math
from collections import defaultdict
from dataclasses import dataclass
from statistics import median, median_high
from typing import Literal

from daytwo.rca import vocabulary
from daytwo.rca.logs.record import ERROR_LEVELS
from daytwo.rca.patterns import OTHER_LINES, Pattern, Sample
from daytwo.rca.vocabulary import Symptom

Kind = Literal["trouble", "change", "recovery", "routine"]
Trend = Literal["new", "surge", "slower", "steady"]

_SLACK_SECONDS = 300
_LEVEL_WEIGHTS = {"fatal": 3.0, "error": 2.0, "warning": 1.0}


@dataclass(frozen=True, eq=False)
class Finding:
    """A pattern, and how it behaves over time."""

    pattern: Pattern
    kind: Kind
    trend: Trend
    onset: float
    count: int
    """Its lines since the onset."""
    symptom: Symptom | None
    ongoing: bool
    sample: Sample

    @property
    def service(self) -> str:
        return self.pattern.service

    @property
    def depth(self) -> int:
        return self.symptom.depth if self.symptom else 0

    @property
    def is_error(self) -> bool:
        return self.pattern.level in ERROR_LEVELS or self.pattern.status >= 500

    @property
    def weight(self) -> float:
        level = max(_LEVEL_WEIGHTS.get(self.pattern.level, 0.7), 2.0 * self.is_error)
        return level * math.log2(1 + self.count) * (1 + self.depth / 3) * (1.0 if self.ongoing else 0.5)


@dataclass(frozen=True)
class Outbreak:
    """Trouble that overlaps in time, heaviest first."""

    findings: list[Finding]
    onset: float | None
    """None when the lines have no times."""
    began_earlier: bool = False
    """The trouble is there from the first lines, so `onset` is only where the logs begin."""


@dataclass(frozen=True)
class Timeline:
    findings: list[Finding]
    outbreaks: list[Outbreak]
    lines_by_service: dict[str, int]


@dataclass(frozen=True)
class _Span:
    start: float
    end: float


def build_timeline(patterns: list[Pattern], captured: float | None = None) -> Timeline:
    """`captured` is when the logs were taken, if that is known: what was quiet by then is over."""
    groups: dict[tuple[str, bool], list[Pattern]] = defaultdict(list)
    lines: dict[str, int] = defaultdict(int)
    for pattern in patterns:
        groups[pattern.service, pattern.timed].append(pattern)
        lines[pattern.service] += pattern.count
    whole = _span([pattern for pattern in patterns if pattern.timed])
    ends = [_span(group).end for (_, timed), group in groups.items() if timed]
    whole = _Span(whole.start, median_high(ends or [0.0]))  # One log in a wrong zone must not move the end.
    ends_by_then = [
        each.last for each in patterns if captured and each.timed and each.last <= captured + _SLACK_SECONDS
    ]
    end = max(ends_by_then, default=None)
    findings = []
    for (_, timed), group in groups.items():
        kinds = [_kind(pattern) for pattern in group]
        watched = _watched(group, kinds, whole) if timed else _span(group)
        for pattern, kind in zip(group, kinds, strict=True):
            if kind == "change":
                findings += _changes(pattern)
            else:
                findings.append(_finding(pattern, kind, watched, end if timed else None))
    findings.sort(key=lambda each: (-each.weight, each.onset, each.service, each.pattern.template))
    return Timeline(findings, _outbreaks(findings, lines), dict(sorted(lines.items())))


def _span(patterns: list[Pattern]) -> _Span:
    start = min((pattern.earliest.time for pattern in patterns), default=0.0)
    return _Span(start, max((pattern.last for pattern in patterns), default=0.0))


def _watched(group: list[Pattern], kinds: list[Kind], whole: _Span) -> _Span:
    """When this service's silence means something.

    A busy log that was cut to its tail says nothing of earlier times. One that holds only trouble, or that
    begins where its process started, was silent for as long as the other logs run.
    """
    own = _span(group)
    routine = sum(pattern.count for pattern, kind in zip(group, kinds, strict=True) if kind != "trouble")
    started = any(
        pattern.count <= 3
        and pattern.earliest.time <= own.start + 30
        and vocabulary.STARTUP.search(pattern.template)
        for pattern in group
    )
    return _Span(own.start if routine >= 10 and not started else whole.start, max(own.end, whole.end))


def _kind(pattern: Pattern) -> Kind:
    text = pattern.earliest.text
    if pattern.level not in ERROR_LEVELS and vocabulary.RECOVERY.search(text):
        return "recovery"
    if pattern.level != "fatal" and vocabulary.HARMLESS.search(text):
        return "routine"
    if pattern.level in _LEVEL_WEIGHTS or pattern.status >= 500 or pattern.status == 429:
        return "trouble"
    if pattern.template == OTHER_LINES or pattern.level in ("trace", "debug"):
        return "routine"
    if pattern.level == "unknown" and vocabulary.FAILURE.search(pattern.template):
        return "trouble"
    if pattern.count <= 20 and (vocabulary.DEPLOY.search(text) or vocabulary.SETTING.search(text)):
        return "change"
    symptom = vocabulary.symptom_of(pattern.template)
    if symptom and symptom.name == "slow query" and 0 < median(pattern.durations[:3]) < 250:
        return "routine"  # A database may log every statement. If they slow down later, that is found.
    stated = pattern.level == "unknown" or vocabulary.FAILURE.search(pattern.template)
    return "trouble" if symptom and (stated or (symptom.depth >= 2 and pattern.count >= 3)) else "routine"


def _finding(pattern: Pattern, kind: Kind, watched: _Span, end: float | None) -> Finding:
    trend, onset, count = _trend(pattern, watched)
    if kind == "routine" and trend != "new" and (slowdown := _slowdown(pattern)):
        kind, trend, (onset, count) = "trouble", "slower", slowdown
    symptom = None
    if kind == "trouble":
        sample = pattern.earliest
        symptom = vocabulary.symptom_of(sample.text, pattern.status) or vocabulary.symptom_of(
            "\n".join(line for line in sample.detail.split("\n") if not line.startswith(("at ", "File ")))
        )
    quiet = watched.end - pattern.last
    usual_gap = (pattern.last - onset) / max(count - 1, 1)
    ongoing = quiet <= max(3 * usual_gap, min(0.1 * (watched.end - watched.start), 600))
    if end is not None:
        ongoing = 0 <= end - pattern.last <= max(3 * usual_gap, 0.2 * (pattern.last - onset), 15)
    shown = pattern.latest if trend in ("surge", "slower") else pattern.earliest
    return Finding(pattern, kind, trend, onset, count, symptom, ongoing, shown)


def _changes(pattern: Pattern) -> list[Finding]:
    """Two deploys read alike, but each is an event of its own."""
    samples = dict.fromkeys([pattern.earliest, *pattern.samples, pattern.latest])
    return [Finding(pattern, "change", "new", sample.time, 1, None, False, sample) for sample in samples]


def _trend(pattern: Pattern, watched: _Span) -> tuple[Trend, float, int]:
    first, count = pattern.earliest.time, pattern.count
    silence, length = first - watched.start, watched.end - watched.start
    gap = (pattern.last - first) / (count - 1) if count > 1 else 0.0
    # How many lines the silence would have held, had the pattern been there all along.
    missing = silence / gap if gap else math.inf
    if silence > 0 and ((missing >= 3 and silence >= 0.02 * length) or (missing >= 20 and count >= 20)):
        # A few stray lines before a flood are not its beginning.
        later = _surge(pattern, first)
        return later if later and later[2] >= 0.85 * count else ("new", first, count)
    if missing >= 1 and silence >= 0.25 * length > 0 and pattern.last >= watched.end - gap:
        return "new", first, count
    return _surge(pattern, watched.start) or ("steady", first, count)


def _surge(pattern: Pattern, start: float) -> tuple[Trend, float, int] | None:
    """The likeliest moment at which the rate rose at least fourfold, by the Poisson likelihood ratio."""
    times = sorted(pattern.times)
    total, best, split = len(times), 9.0, 0
    for before, time in enumerate(times[:-5] if total > 5 else ()):
        early, late, after = time - start, times[-1] - time, total - before
        if before and early > 0.05 * late > 0 and after / late >= 4 * before / early:
            gain = before * math.log(before / early) + after * math.log(after / late)
            gain -= total * math.log(total / (early + late))
            if gain > best:
                best, split = gain, before
    return ("surge", times[split], round(pattern.count * (1 - split / total))) if split else None


def _slowdown(pattern: Pattern) -> tuple[float, int] | None:
    """When routine lines began to report five times their earlier durations, and how many have since."""
    points = sorted(point for point in zip(pattern.times, pattern.durations, strict=True) if point[1])
    if len(points) < 12:
        return None
    slow = max(5 * median(duration for _, duration in points[:6]), 250.0)
    run, best, split = 0, 4, 0
    for index in range(len(points) - 1, 3, -1):
        run += 1 if points[index][1] >= slow else -1
        if run > best:
            best, split = run, index
    return (points[split][0], round(pattern.count * (1 - split / len(points)))) if split else None


def _outbreaks(findings: list[Finding], lines: dict[str, int]) -> list[Outbreak]:
    trouble = [each for each in findings if each.kind == "trouble"]
    fresh = [each for each in trouble if each.trend != "steady"]
    outbreaks: list[Outbreak] = []
    while fresh and len(outbreaks) < 5:
        lead = fresh[0]
        members = [each for each in fresh if _overlap(each, lead)]
        fresh = [each for each in fresh if not _overlap(each, lead)]
        solid = [
            each for each in members if each is lead or (each.count >= 3 and each.ongoing >= lead.ongoing)
        ]
        outbreaks.append(Outbreak(members, _first_onset(solid)))

    # Trouble that never changes is noise, unless it is much of what its service and the logs have to say.
    steady = [each for each in trouble if each.trend == "steady"]
    errors: dict[str, int] = defaultdict(int)
    for each in steady:
        errors[each.service] += each.count * (each.is_error or each.depth >= 2)
    total = sum(lines.values())
    down = {each.service for each in steady if each.symptom and each.symptom.name == "crash"}
    failing = {
        name
        for name, count in errors.items()
        if count >= 0.25 * lines[name] and (count >= 0.08 * total or name in down)
    }
    if members := [each for each in steady if each.service in failing]:
        outbreaks.append(Outbreak(members, _first_onset(members), began_earlier=True))
    return sorted(outbreaks, key=lambda each: -each.findings[0].weight * (0.3 if each.began_earlier else 1))


def _first_onset(findings: list[Finding]) -> float | None:
    return min((each.onset for each in findings if each.pattern.timed), default=None)


def _overlap(one: Finding, other: Finding) -> bool:
    if not (one.pattern.timed and other.pattern.timed):
        return True
    return max(one.onset, other.onset) <= min(one.pattern.last, other.pattern.last) + _SLACK_SECONDS
