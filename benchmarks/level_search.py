"""How well `daytwo run --find-level` finds the level of simulated agents. It boots no world.

python benchmarks/level_search.py [--searches 200] [--episodes 30] [--jobs 1]
"""

import argparse
import math
import random
import statistics
from collections.abc import Callable
from dataclasses import dataclass

from daytwo.report.level_curve import Curve, Halfway

START, HIGHEST = 2, 20


@dataclass(frozen=True)
class Agent:
    name: str
    chance: Callable[[int], float]
    """Of a right call, by level."""
    truth: tuple[float, float]
    """Where that is a half. A cliff between two levels has no one such place."""

    def is_within(self, found: Halfway) -> bool:
        return (found.low or 0) <= self.truth[1] and self.truth[0] <= (found.high or math.inf)

    def error(self, level: float) -> float:
        """As a share of the truth."""
        nearest = min(max(level, self.truth[0]), self.truth[1])
        return abs(level / nearest - 1)


def sharp(last: int, slips: float = 0) -> Agent:
    name = f"right up to {last}" + f", but for {slips:.0%}" * bool(slips)
    return Agent(name, lambda level: (1 - slips) * (level <= last), (last + 0.01, last + 0.99))


def gradual(halfway: float, slope: float) -> Agent:
    name = f"logistic, half at {halfway}, slope {slope}"
    return Agent(name, lambda level: 1 / (1 + (level / halfway) ** slope), (halfway, halfway))


def by_page(each: float) -> Agent:
    """A shift is right only if every page is. The fitted curve has another form."""
    halfway = 1 + math.log(0.5) / math.log(each)
    return Agent(f"{each:.0%} on each page", lambda level: each ** max(1, level - 1), (halfway, halfway))


AGENTS = [
    *(sharp(2), sharp(5), sharp(12), sharp(5, slips=0.1), sharp(5, slips=0.25)),
    *(
        gradual(2, 3),
        gradual(5, 3),
        gradual(5, 8),
        gradual(10, 3),
        by_page(0.7),
        by_page(0.85),
        by_page(0.92),
    ),
]


def search(agent: Agent, seed: int, episodes: int = 30, jobs: int = 1) -> tuple[Halfway, list[int]]:
    """What it found, and the levels that it played."""
    curve, draw, played = Curve(), random.Random(f"{agent.name} {seed}"), list[int]()
    while left := episodes - len(played):
        for level in curve.next_levels(min(jobs, left), START, HIGHEST):
            curve.add(level, draw.random() < agent.chance(level))
            played.append(level)
    return curve.halfway(), played


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in (("searches", 200), ("episodes", 30), ("jobs", 1)):
        parser.add_argument(f"--{name}", type=int, default=default)
    args = parser.parse_args()
    print("| Agent | Interval holds the truth | Only a bound | Median error | Median interval |")
    print("|---" * 5 + "|")
    for agent in AGENTS:
        found = [search(agent, seed, args.episodes, args.jobs)[0] for seed in range(args.searches)]
        errors = [agent.error(each.level) for each in found if each.level]
        low = statistics.median(each.low or 0 for each in found)
        high = statistics.median(each.high or math.inf for each in found)
        print(
            f"| {agent.name} | {statistics.fmean(map(agent.is_within, found)):.0%} "
            f"| {1 - len(errors) / len(found):.0%} | {statistics.median(errors):.0%} "
            f"| {low:.1f} to {high:.1f} |"
        )


if __name__ == "__main__":
    main()
