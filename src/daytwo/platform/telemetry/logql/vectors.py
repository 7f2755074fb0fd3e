"""What is done with series: aggregations, and arithmetic."""

import math
import operator
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace

from daytwo.platform.telemetry.logql import windows
from daytwo.platform.telemetry.logql.filters import COMPARISONS
from daytwo.platform.telemetry.logql.limits import LogQLError
from daytwo.platform.telemetry.logql.windows import Evaluation, Grouping, Labels, Matrix, Metric, OverTime

REDUCERS = {**windows.REDUCERS, "count": len}
RANKINGS = ("topk", "bottomk")
SORTS = ("sort", "sort_desc")
AGGREGATIONS = (*REDUCERS, *RANKINGS, *SORTS)
_SETS = ("and", "or", "unless")
_ARITHMETIC: dict[str, Callable[[float, float], float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "%": math.fmod,
    "^": math.pow,
}
Groups = dict[tuple[Labels, int], list[tuple[float, Labels]]]


@dataclass(frozen=True)
class Number:
    value: float
    is_scalar: bool = True
    """Otherwise it is `vector(value)`."""

    def evaluate(self, evaluation: Evaluation) -> Matrix:
        evaluation.scan.budget.spend(samples=len(evaluation.steps_ns))
        return {(): dict.fromkeys(range(len(evaluation.steps_ns)), self.value)}


def is_scalar(metric: Metric) -> bool:
    return isinstance(metric, Number) and metric.is_scalar


def _grouped(matrix: Matrix, grouping: Grouping, evaluation: Evaluation) -> Groups:
    groups: Groups = defaultdict(list)
    for labels, points in matrix.items():
        evaluation.scan.budget.spend()
        group = grouping.of(labels)
        for step, value in points.items():
            groups[group, step].append((value, labels))
    return groups


@dataclass(frozen=True)
class Aggregation:
    function: str
    inner: Metric
    grouping: Grouping
    most: int = 0

    def evaluate(self, evaluation: Evaluation) -> Matrix:
        inner = self.inner
        if self.function == "sum" and isinstance(inner, OverTime) and inner.function in windows.SUMS:
            # After a parser nearly every line is a series, so they are never made.
            return replace(inner, grouping=self.grouping).evaluate(evaluation)
        found = inner.evaluate(evaluation)
        if self.function in SORTS:
            return found
        matrix: Matrix = defaultdict(dict)
        for (group, step), members in _grouped(found, self.grouping, evaluation).items():
            if self.function in RANKINGS:
                for value, labels in sorted(members, reverse=self.function == "topk")[: self.most]:
                    matrix[labels][step] = value
            else:
                matrix[group][step] = REDUCERS[self.function]([value for value, _ in members])
        return matrix


def _computed(sign: str, left: float, right: float) -> float:
    try:
        return float((_ARITHMETIC.get(sign) or COMPARISONS[sign])(left, right))
    except (ZeroDivisionError, ValueError):
        return math.nan
    except OverflowError:
        return math.inf


@dataclass(frozen=True)
class Binary:
    left: Metric
    sign: str
    right: Metric
    pairing: Grouping
    gives_bool: bool

    def evaluate(self, evaluation: Evaluation) -> Matrix:
        scalar = next((side for side in (self.left, self.right) if is_scalar(side)), None)
        left, right = (
            {} if side is scalar else _grouped(side.evaluate(evaluation), self.pairing, evaluation)
            for side in (self.left, self.right)
        )
        matrix: Matrix = defaultdict(dict)
        for key in dict.fromkeys([*left, *right]):
            lefts, rights = left.get(key, []), right.get(key, [])
            if isinstance(scalar, Number):
                found = self._with_scalar(lefts or rights, scalar.value)
            elif self.sign in _SETS:
                found = (
                    (lefts or rights) if self.sign == "or" else lefts * (bool(rights) == (self.sign == "and"))
                )
            else:
                found = self._paired(lefts, rights, key[0])
            for value, labels in found:
                matrix[labels][key[1]] = value
        return matrix

    def _result(self, left: float, right: float, own: float, labels: Labels) -> list[tuple[float, Labels]]:
        value = _computed(self.sign, left, right)
        if self.sign in COMPARISONS and not self.gives_bool:
            return [(own, labels)] if value else []
        return [(value, labels)]

    def _with_scalar(self, members: list[tuple[float, Labels]], scalar: float) -> list[tuple[float, Labels]]:
        found = []
        for value, labels in members:
            left, right = (scalar, value) if is_scalar(self.left) else (value, scalar)
            found += self._result(left, right, value, labels)
        return found

    def _paired(
        self, lefts: list[tuple[float, Labels]], rights: list[tuple[float, Labels]], labels: Labels
    ) -> list[tuple[float, Labels]]:
        if not (lefts and rights):
            return []
        if len(lefts) + len(rights) > 2:
            raise LogQLError("multiple matches for labels. Aggregate both sides by the same labels")
        return self._result(lefts[0][0], rights[0][0], lefts[0][0], labels)


def binary(left: Metric, sign: str, right: Metric, pairing: Grouping, gives_bool: bool) -> Metric:
    if sign in _SETS and (is_scalar(left) or is_scalar(right)):
        raise ValueError(f"unexpected literal in the set operation {sign}. Use vector(...)")
    if isinstance(left, Number) and isinstance(right, Number) and left.is_scalar and right.is_scalar:
        return Number(_computed(sign, left.value, right.value))
    return Binary(left, sign, right, pairing, gives_bool)
