"""What `--find-level` asks for, and the episodes that each level then has to offer."""

import dataclasses
import random
from collections.abc import Iterator
from typing import TYPE_CHECKING

from daytwo.errors import UsageError
from daytwo.incidents.generator import levels
from daytwo.incidents.generator.ids import SET
from daytwo.record.header import Search
from daytwo.runner.planning.generated import MOST_LEVEL, Draw

if TYPE_CHECKING:
    from daytwo.runner.planning.request import RunRequest

EPISODES, MOST_EPISODES = 30, 1000
HIGHEST = 20
"""Unless the user says. A shift's cost grows with its level, and a flawless agent would climb on."""


def with_defaults(request: "RunRequest") -> "RunRequest":
    """Refuses what a search cannot do."""
    if not request.find_level:
        if request.max_level is not None:
            raise UsageError("--max-level limits a search. Add --find-level, or name one level with --level.")
        return request
    if others := set(request.sets) - {SET}:
        raise UsageError(f"only generated episodes have levels. Drop --set {min(others)} or --find-level.")
    given = {"--only": request.only, "--fault": request.faults, "--repeat": request.repeat not in (None, 1)}
    if option := next((name for name, value in given.items() if value), None):
        raise UsageError(f"a search draws its own episodes, and --count says how many. Drop {option}.")
    count = EPISODES if request.count is None else request.count
    if not (type(count) is int and 1 <= count <= MOST_EPISODES):
        raise UsageError(f"a search's --count must be from 1 to {MOST_EPISODES:,}.")
    highest = request.max_level
    if highest is not None and not (type(highest) is int and 1 <= highest <= MOST_LEVEL):
        raise UsageError(f"--max-level must be a whole number from 1 to {MOST_LEVEL:,}.")
    tier = "easy" if highest == 1 and request.level is None and request.tier is None else request.tier
    return dataclasses.replace(request, sets=[SET], count=count, tier=tier)


def search_for(draw: Draw, highest: int | None) -> Search:
    """Of a settled draw, whose level is where it starts."""
    start = draw.level or levels.TIERS[draw.tier or ""]
    if highest and highest < start:
        raise UsageError(f"the search starts at level {start}, above --max-level {highest}. Change either.")
    highest = highest or min(max(HIGHEST, 2 * start), MOST_LEVEL)
    return Search(episodes=draw.count or EPISODES, start=start, highest=highest)


def episodes_at(level: int, split: str | None, seed: int) -> Iterator[str]:
    """One twin of each pair, so that no two share a company and each is fresh evidence."""
    names = Draw(split=split, seed=seed, level=level).episodes()
    coin = random.Random(f"{seed}:{level}")
    return (str(coin.choice(twins)) for twins in zip(names, names, strict=True))
