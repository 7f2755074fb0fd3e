"""What each level asks. Tiers are named levels, and from level 3 an episode is a shift. Quick to import."""

import re
from dataclasses import dataclass

TIERS = {"easy": 1, "medium": 2, "hard": 5}
FIRST_SHIFT = 3
MOST_SERVICES = 49
"""There are no more roles."""
FEWEST_LOOKS_IN_A_TICK = 6


@dataclass(frozen=True)
class Difficulty:
    services: tuple[int, int]
    is_near: bool
    """The cause lies as near the alert as it can, and errors carry it up. Otherwise it is two hops away."""
    decoys: int
    """Look-alikes beyond the twin's, on the first page. Each later page has one."""
    commits: int
    commits_today: int
    commits_at_onset: int
    pages: int = 1
    overlaps: int = 0
    """Pages with two causes."""
    complications: int = 0
    """The most on one page, beyond those that hold for the whole shift."""
    looks_in_a_tick: int = 0
    """With none, looks take no time."""


_SINGLE_PAGES = {
    1: Difficulty((10, 14), True, decoys=0, commits=25, commits_today=6, commits_at_onset=1),
    2: Difficulty((15, 25), False, decoys=2, commits=60, commits_today=26, commits_at_onset=3),
}


def difficulty(level: int) -> Difficulty:
    if level in _SINGLE_PAGES:
        return _SINGLE_PAGES[level]
    fewest = min(max(25, 3 * level + 15), MOST_SERVICES)
    return Difficulty(
        (fewest, min(fewest + 8, MOST_SERVICES)),
        False,
        decoys=2,
        commits=70,
        commits_today=30,
        commits_at_onset=5,
        pages=level - 1,
        overlaps=(level - 2) // 3,
        complications=(level + 1) // 2,
        looks_in_a_tick=max(FEWEST_LOOKS_IN_A_TICK, 15 - level) if level > FIRST_SHIFT else 0,
    )


def tier_of(level: int) -> str:
    """Every shift counts as hard."""
    return "hard" if level >= FIRST_SHIFT else word_for(level)


def word_for(level: int) -> str:
    """In an id. A shift's is its number, since a later release may measure another level as hard."""
    return f"level{level}" if level >= FIRST_SHIFT else ("easy", "medium")[level - 1]


def level_in(word: str) -> int | None:
    numbered = re.fullmatch(r"level([1-9]\d{0,8})", word)
    level = int(numbered[1]) if numbered else TIERS.get(word)
    return level if level and word_for(level) == word else None
