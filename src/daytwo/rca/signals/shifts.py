"""Finds the series that left their usual level, and when."""

import math
import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import pairwise
from pathlib import PurePath
from statistics import median

import yaml

from daytwo.rca.logs.sources import workload
from daytwo.rca.logs.times import iso
from daytwo.rca.signals.metrics import FEWEST_POINTS, Series


@dataclass(frozen=True)
class Measure:
    pattern: str
    worse: str
    factor: float
    strength: float
    symptom: str
    meaning: str
    passive: bool = False


@dataclass(frozen=True, eq=False)
class Shift:
    series: Series
    subject: str
    name: str
    measure: Measure
    before: float
    during: float
    factor: float
    """How many times worse it became."""
    onset: float
    ended: float | None

    @property
    def text(self) -> str:
        until = f" until {iso(self.ended)[11:]}" if self.ended else ""
        levels = f"from {_written(self.before)} to {_written(self.during)}"
        return f"{self.name} of {self.subject} went {levels} at {iso(self.onset)[11:]}{until}"


def _written(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


@cache
def _measures() -> list[Measure]:
    entries = yaml.safe_load(files("daytwo.rca.signals").joinpath("measures.yaml").read_text("utf-8"))
    return [Measure(**entry) for entry in entries]


def _measures_of(name: str) -> list[Measure]:
    """One, or two where harm lies in both directions."""
    first = next(each for each in _measures() if re.search(each.pattern, name.lower()))
    return [each for each in _measures() if each.pattern == first.pattern]


def subject_and_name(series: Series, known: Collection[str]) -> tuple[str, str]:
    """A wide table's column holds both, as in `cart-cpu` or `latency cart`. Else the file names it."""
    if series.subject:
        return series.subject, series.name
    column = series.name.lower()
    for name in sorted((each for each in known if each in column), key=len, reverse=True):
        if found := re.search(rf"(?<![a-z\d]){re.escape(name)}(?:-\d+)?(?![a-z\d])", column):
            rest = f"{column[: found.start()]}{column[found.end() :]}".strip("-_.:/ ")
            return name, rest or _stem(series.place.file)
    parts = re.fullmatch(r"(\S+)[-:/.] ?([a-z].*)", column) or re.fullmatch(r"([^_ ]+)[_ ](.+)", column)
    if parts and (parts[1].count("-") or _measures_of(parts[2])[0].pattern) and not _is_measure(parts[1]):
        return workload(parts[1]), parts[2]
    return _stem(series.place.file), column


def _is_measure(word: str) -> bool:
    return any(re.fullmatch(each.pattern, word) for each in _measures()) or word in (
        "http",
        "process",
        "memory",
    )


def _stem(file: str) -> str:
    return PurePath(file).name.partition(".")[0]


def find_shifts(all_series: list[Series], known: Collection[str]) -> list[Shift]:
    """The earliest first."""
    peers: dict[str, list[tuple[Series, str, list[tuple[float, float]]]]] = defaultdict(list)
    for series in all_series:
        subject, name = subject_and_name(series, known)
        if len(points := _levels(series, name)) >= FEWEST_POINTS:
            peers[name].append((series, subject, points))
    shifts = []
    for name, group in peers.items():
        # From zero, any flicker is an endless rise. What the same metric reaches elsewhere gives a scale.
        peaks = [_percentile([value for _, value in points], 0.95) for _, _, points in group]
        floor = 0.1 * median([peak for peak in peaks if peak > 0] or [1.0])
        for series, subject, points in group:
            for measure in _measures_of(name):
                if found := _departure(points, measure, floor):
                    shifts.append(Shift(series, subject, name, measure, *found))
    return sorted(shifts, key=lambda each: (each.onset, -each.factor))


def _levels(series: Series, name: str) -> list[tuple[float, float]]:
    points = series.points
    if re.search(r"(?i)latency|duration", name):  # With no request in a period, a latency is written as 0.
        points = [point for point in points if point[1]]
    steps = [(after[0], after[0] - before[0], after[1] - before[1]) for before, after in pairwise(points)]
    is_counter = re.search(r"_(?:total|count|sum|bucket)\b", name) and sum(step[2] < 0 for step in steps) <= 1
    if is_counter and points and points[0][1] > 0:
        return [(time, rise / seconds) for time, seconds, rise in steps if seconds > 0 and rise >= 0]
    return points


def _percentile(values: list[float], share: float) -> float:
    return sorted(values)[int(share * (len(values) - 1) + 0.5)]


def _departure(
    points: list[tuple[float, float]], measure: Measure, floor: float
) -> tuple[float, float, float, float, float | None] | None:
    """The stretch that is most clearly worse than the first quarter: levels, factor, start and end."""
    values = [value for _, value in points]
    rising = measure.worse == "up"
    usual = median(values[: max(2, len(values) // 4)])
    floor = floor if rising else abs(usual) / 10_000
    if not rising and usual <= 0:
        return None

    def worse(value: float, than: float) -> float:
        return value / max(than, floor) if rising else than / max(value, floor)

    threshold = math.sqrt(measure.factor) if measure.factor <= 2 else measure.factor / 2
    best, run, start, span = 0, 0, 0, (0, 0)
    for index in range(2, len(values)):
        if run <= 0:
            run, start = 0, index
        run += 1 if worse(values[index], usual) >= threshold else -1
        if run > best:
            best, span = run, (start, index + 1)
    start, end = span
    if best < (1 if end == len(values) < 12 else max(2, min(len(values) // 12, 5))):
        return None
    during = _percentile(values[start:end], 0.75 if rising else 0.25)
    noise = _percentile(values[:start], 0.6 if rising else 0.4)
    if worse(during, usual) < measure.factor or worse(during, noise) < threshold:
        return None
    # A slow climb began well before it crossed the threshold.
    calm = _percentile(values[: max(2, len(values) // 8)], 0.9 if rising else 0.1)
    while start > 2 and worse(values[start - 1], calm) > 1.05:
        start -= 1
    return (
        usual,
        during,
        worse(during, usual),
        points[start][0],
        points[end][0] if end < len(points) else None,
    )
