"""Turns entries into series: `rate`, `count_over_time` and the other functions of a window."""

import bisect
import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from daytwo.platform.telemetry.logql import limits
from daytwo.platform.telemetry.logql.entry import ERROR, Entry, Pieces
from daytwo.platform.telemetry.logql.filters import Unwrap
from daytwo.platform.telemetry.logql.scan import Logs, Scan

Labels = tuple[tuple[str, str], ...]
Matrix = dict[Labels, dict[int, float]]
"""Each series' values, by the number of the step."""


@dataclass
class Evaluation:
    scan: Scan
    steps_ns: range
    origins: dict[tuple[str, str], tuple[str, Pieces] | None] = field(default_factory=dict)
    """For a label that is not its stream's: a stored line that gave it, and what it shows of that line."""


class Metric(Protocol):
    def evaluate(self, evaluation: Evaluation) -> Matrix: ...


@dataclass(frozen=True)
class Grouping:
    keeps: bool
    """`by` and `on` keep the labels that they name, and `without` and `ignoring` keep the others."""
    names: frozenset[str] = frozenset()

    def of(self, labels: Iterable[tuple[str, str]]) -> Labels:
        return tuple(sorted(pair for pair in labels if pair[1] and (pair[0] in self.names) == self.keeps))


def variance(values: Sequence[float]) -> float:
    mean = sum(values) / len(values)
    return sum((value - mean) * (value - mean) for value in values) / len(values)


def _quantile(share: float, values: Sequence[float]) -> float:
    if not 0 <= share <= 1:
        return math.copysign(math.inf, share)
    ranked, place = sorted(values), share * (len(values) - 1)
    below, above = ranked[math.floor(place)], ranked[math.ceil(place)]
    return below + (above - below) * (place % 1)


REDUCERS: dict[str, Callable[[Sequence[float]], float]] = {
    "sum": sum,
    "avg": lambda values: sum(values) / len(values),
    "min": min,
    "max": max,
    "stdvar": variance,
    "stddev": lambda values: math.sqrt(variance(values)),
}
_OF_LINES = ("count_over_time", "bytes_over_time", "bytes_rate")
SUMS = ("rate", "sum_over_time", *_OF_LINES)
_OVER_TIME: dict[str, Callable[[Sequence[float]], float]] = {
    **{f"{name}_over_time": reduce for name, reduce in REDUCERS.items()},
    "first_over_time": lambda values: values[0],
    "last_over_time": lambda values: values[-1],
    **dict.fromkeys(SUMS, sum),
}
FUNCTIONS = (*_OVER_TIME, "quantile_over_time")


@dataclass(frozen=True)
class Window:
    logs: Logs
    length_ns: int
    offset_ns: int


@dataclass(frozen=True)
class OverTime:
    function: str
    window: Window
    grouping: Grouping | None = None
    share: float = 0

    def __post_init__(self) -> None:
        if self.function != "rate" and bool(self._unwrapped) == (self.function in _OF_LINES):
            raise ValueError(
                f"invalid aggregation {self.function} {'with' if self._unwrapped else 'without'} unwrap"
            )

    @property
    def _unwrapped(self) -> frozenset[str]:
        return frozenset(stage.label for stage in self.window.logs.stages if isinstance(stage, Unwrap))

    def evaluate(self, evaluation: Evaluation) -> Matrix:
        length, offset, steps = self.window.length_ns, self.window.offset_ns, evaluation.steps_ns
        ends = range(steps.start - offset, steps.stop - offset, steps.step)
        per = length / 1e9 if self.function.endswith("rate") else 1
        reduce = _OVER_TIME.get(self.function) or (lambda values: _quantile(self.share, values))
        matrix: Matrix = {}
        for labels, (times, values) in self._samples(evaluation, ends[0] - length + 1, ends[-1] + 1).items():
            points = matrix[labels] = {}
            for step in range(
                bisect.bisect_left(ends, times[0]), bisect.bisect_left(ends, times[-1] + length)
            ):
                first, last = bisect.bisect(times, ends[step] - length), bisect.bisect(times, ends[step])
                evaluation.scan.budget.spend(samples=1)
                if first < last:
                    points[step] = reduce(values[first:last]) / per
        return matrix

    def _samples(
        self, evaluation: Evaluation, start_ns: int, end_ns: int
    ) -> dict[Labels, tuple[list[int], list[float]]]:
        grouping, unwrapped = self.grouping or Grouping(keeps=False), self._unwrapped
        if not grouping.keeps:
            grouping = Grouping(False, grouping.names | unwrapped)
        found: dict[Labels, tuple[list[int], list[float]]] = {}
        for entry in evaluation.scan.entries(self.window.logs, start_ns, end_ns):
            if error := entry.labels.get(ERROR):
                raise limits.LogQLError(
                    f"pipeline error: '{error}' for a line of {entry.stream['job']}. "
                    f'Skip such lines with a label filter: | {ERROR}=""'
                )
            if (labels := grouping.of(entry.labels.items())) not in found:
                found[labels] = [], []
                _note_series(evaluation, entry, labels, len(found))
            found[labels][0].append(entry.at_ns)
            found[labels][1].append(len(entry.line.encode()) if "bytes" in self.function else entry.sample)
        return found


def _note_series(evaluation: Evaluation, entry: Entry, labels: Labels, count: int) -> None:
    if count > limits.INNER_SERIES:
        raise limits.too_many_series(limits.INNER_SERIES)
    for name, value in labels:
        evaluation.scan.budget.spend(characters=len(value))
        origin = None if entry.is_of_stream(name) else (entry.stored, entry.shown_by(name))
        evaluation.origins.setdefault((name, value), origin)
