"""The few formulas behind every figure in a report."""

from collections.abc import Iterable, Sequence
from math import comb, sqrt
from statistics import NormalDist, fmean


def effective_size(cluster_sizes: Iterable[int]) -> float:
    """Kish's count of independent observations, if all members of a cluster were to agree."""
    sizes = list(cluster_sizes)
    return sum(sizes) ** 2 / sum(size * size for size in sizes)


def wilson_interval(share: float, size: float) -> tuple[float, float]:
    """Two-sided, 95%."""
    z = NormalDist().inv_cdf(0.975)
    centre = share + z * z / (2 * size)
    spread = z * sqrt(share * (1 - share) / size + z * z / (4 * size * size))
    scale = 1 + z * z / size
    return max(0.0, (centre - spread) / scale), min(1.0, (centre + spread) / scale)


def upper_bound(share: float, size: float) -> float:
    """The Wilson interval's top, but never under the exact 95% limit for having seen no event."""
    return max(wilson_interval(share, size)[1], float(1 - 0.05 ** (1 / size)))


def pass_hat_k(results: Iterable[Sequence[bool]], k: int) -> float | None:
    """The chance that k tries at one episode all succeed, averaged over the episodes tried that often."""
    chances = [comb(sum(tries), k) / comb(len(tries), k) for tries in results if len(tries) >= k]
    return fmean(chances) if chances else None


def sign_test(lost: int, gained: int) -> float:
    """The chance of this many losses or more if each changed pair fell by a coin toss (exact McNemar)."""
    changed = lost + gained
    tail, ways = 0, 1
    for count in range(gained + 1):
        tail += ways
        ways = ways * (changed - count) // (count + 1)
    return tail / (1 << changed)


def smallest_detectable_drop(pairs: int, noise: int, level: float) -> int | None:
    """The fewest net losses that the sign test flags, when `noise` pairs flip each way by chance."""
    drops = range(1, pairs - 2 * noise + 1)
    return next((drop for drop in drops if sign_test(noise + drop, noise) <= level), None)
