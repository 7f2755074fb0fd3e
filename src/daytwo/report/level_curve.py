"""Where an agent's right calls fall to half: a logistic curve over the level's logarithm, fitted on a grid.

The next level to play is a quantile of the posterior, as in the QUEST staircase. The interval is the profile
likelihood's, so it owes nothing to the prior, and stays open where the episodes leave it open.
"""

import bisect
import functools
import itertools
import math
import operator
from collections.abc import Iterable
from dataclasses import dataclass

STEP = 0.03
_EVEN = (math.exp(STEP * place) for place in range(-46, 278))
HALFWAYS = [round(each) if abs(round(each) / each - 1) < STEP / 2 else each for each in _EVEN]
"""From a quarter to 4,000. The whole numbers are among them, so that a bound can rest on a level."""
SLOPES = (1, 1.5, 2.5, 4, 8, 20, 128)
"""At 1, twice the level halves the odds of a right call. At 128 the curve is a cliff."""
SLIPS = (0.002, 0.07, 0.2)
"""The share of calls that it misses however easy they are."""
CUTOFF = 1 / 20
"""A likelihood ratio. The textbook's 1/6.8 is for large samples, and at 30 episodes covers too seldom."""
_SHAPES = list(itertools.product(SLOPES, SLIPS))
_GOLDEN = (math.sqrt(5) - 1) / 2


def _chance(level: float, halfway: float, slope: float, slips: float) -> float:
    """Of a right call. It is a half at `halfway`, whatever the shape."""
    return (1 - slips) / (1 + (1 - 2 * slips) * math.exp(min(slope * math.log(level / halfway), 30)))


@functools.lru_cache(maxsize=128)
def _chances(level: int, is_right: bool) -> list[float]:
    right = [_chance(level, halfway, *shape) for halfway in HALFWAYS for shape in _SHAPES]
    return right if is_right else [1 - each for each in right]


@functools.cache
def _prior() -> list[float]:
    """Wide, and centred on level 3."""
    return [math.exp(-((math.log(halfway / 3) / 1.5) ** 2) / 2) for halfway in HALFWAYS for _ in _SHAPES]


@dataclass(frozen=True)
class Halfway:
    level: float | None
    """None unless the episodes put it at 1 or more, and bound it above."""
    low: float | None
    """None when it may lie below level 1."""
    high: float | None
    """None when nothing bounds it above."""


class Curve:
    def __init__(self, calls: Iterable[tuple[int, bool]] = ()) -> None:
        """Each call is a level, and whether it was right."""
        self._calls: list[tuple[int, bool]] = []
        self._fits = [1.0] * (len(HALFWAYS) * len(_SHAPES))
        """Likelihoods: every shape at the first halfway, then at the next."""
        for call in calls:
            self.add(*call)

    def add(self, level: int, is_right: bool) -> None:
        self._calls.append((level, is_right))
        self._fits = list(map(operator.mul, self._fits, _chances(level, is_right)))
        if len(self._calls) % 16 == 0:  # Before they underflow.
            best = max(self._fits)
            self._fits = [each / best for each in self._fits]

    def _quantiles(self, *shares: float) -> list[float]:
        below = list(itertools.accumulate(map(operator.mul, self._fits, _prior())))
        return [HALFWAYS[bisect.bisect_left(below, share * below[-1]) // len(_SHAPES)] for share in shares]

    def next_levels(self, count: int, start: int, highest: int) -> list[int]:
        """They spread over nearly all of the posterior, which shows the slope too.

        A higher level costs more, so none is more than half above the highest that was called right.
        """
        if not self._calls:
            return [start] * count
        reached = max((level for level, is_right in self._calls if is_right), default=0)
        ceiling = min(max(reached + 1, reached * 3 // 2) if reached else start, highest)
        shares = (0.03 + 0.94 * (_GOLDEN * (len(self._calls) + place) % 1) for place in range(count))
        return [max(1, min(round(wanted), ceiling)) for wanted in self._quantiles(*shares)]

    def halfway(self) -> Halfway:
        if not self._calls:
            return Halfway(None, None, None)
        least = max(self._fits) * CUTOFF
        fitting = [place // len(_SHAPES) for place, fit in enumerate(self._fits) if fit >= least]
        levels, rights = zip(*self._calls, strict=True)
        # A bound is not carried past the levels that were played.
        low = min(HALFWAYS[max(0, fitting[0] - 1)], max(levels))
        high = max(HALFWAYS[fitting[-1] + 1], min(levels)) if fitting[-1] + 1 < len(HALFWAYS) else None
        median = min(max(*self._quantiles(0.5), low), high or math.inf)
        return Halfway(
            level=round(median, 1) if high and any(rights) and 1 <= median <= max(levels) else None,
            low=math.floor(low * 10) / 10 if low >= 1 and any(rights) else None,
            high=math.ceil(high * 10) / 10 if high else None,
        )
