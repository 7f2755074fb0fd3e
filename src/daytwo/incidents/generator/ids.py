"""A generated episode's id, which holds all that is needed to make it again. Quick to import."""

import re
from typing import NamedTuple

from daytwo.errors import UsageError
from daytwo.incidents.generator import levels

GENERATOR_VERSION = 1
"""Raise it when a seed gives another Scenario or company. That refuses every id printed before."""
SET = "generated"
ENTRY_POINT_GROUP = "daytwo.mechanisms"
FILES_VARIABLE = "DAYTWO_MECHANISMS"
_ID = re.compile(r"g(\d+)-([a-z]+\d*)-([0-9a-f]{12})(?:/(?:([a-z0-9-]+)-not-([a-z0-9-]+)|[a-z0-9-]*))?")


class ScenarioId(NamedTuple):
    level: int
    seed: int
    cause: str
    twin: str
    """Both are mechanisms' names."""

    def __str__(self) -> str:
        company = f"g{GENERATOR_VERSION}-{levels.word_for(self.level)}-{self.seed:012x}"
        return f"{company}/{self.cause}-not-{self.twin}"

    @property
    def tier(self) -> str:
        return levels.tier_of(self.level)

    @property
    def other(self) -> "ScenarioId":
        return self._replace(cause=self.twin, twin=self.cause)


def is_generated(name: str) -> bool:
    """Whether this is, or begins like, such an id."""
    return bool(re.match(r"g\d+-[a-z]+\d*-[0-9a-f]{12}(/|$)", name))


def tier_and_cause(name: str) -> tuple[str, str] | None:
    """Of a stored episode's id, whichever version made it. None if it was not generated."""
    found = _ID.fullmatch(name.partition("+")[0])
    if not (found and found[4]):
        return None
    return (levels.tier_of(level) if (level := levels.level_in(found[2])) else found[2]), found[4]


def level_of(name: str) -> int | None:
    """Likewise."""
    found = _ID.fullmatch(name.partition("+")[0])
    return levels.level_in(found[2]) if found else None


def parse(name: str, whole: bool = True) -> ScenarioId:
    """Any `+fault` is left out. One that need not be `whole` may lack its mechanisms."""
    found = _ID.fullmatch(name.partition("+")[0])
    if not found or not (level := levels.level_in(found[2])) or (whole and not found[4]):
        raise UsageError(
            f"{name!r} is no generated episode. Copy its whole id from `daytwo list --set generated`."
        )
    if int(found[1]) != GENERATOR_VERSION:
        raise UsageError(
            f"{name} is from version {found[1]} of the generator, and this daytwo has version "
            f"{GENERATOR_VERSION}. Replay it with the daytwo that printed it."
        )
    return ScenarioId(level, int(found[3], 16), found[4] or "", found[5] or "")


def pages_of(episode: str) -> int:
    """More than one in a shift."""
    return levels.difficulty(parse(episode, whole=False).level).pages if is_generated(episode) else 1
