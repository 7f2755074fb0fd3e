"""A generated episode's id, which holds all that is needed to make it again. Quick to import."""

import re
from typing import NamedTuple, get_args

from daytwo.errors import UsageError

GENERATOR_VERSION = 1
"""Raise it when a seed gives another company, site or staging."""
SET = "generated"
ENTRY_POINT_GROUP = "daytwo.mechanisms"
FILES_VARIABLE = "DAYTWO_MECHANISMS"
_ID = re.compile(r"g(\d+)-([a-z]+)-([0-9a-f]{12})(?:/(?:([a-z0-9-]+)-not-([a-z0-9-]+)|[a-z0-9-]*))?")


class ScenarioId(NamedTuple):
    tier: str
    seed: int
    cause: str
    twin: str
    """Both are mechanisms' names."""

    def __str__(self) -> str:
        return f"g{GENERATOR_VERSION}-{self.tier}-{self.seed:012x}/{self.cause}-not-{self.twin}"

    @property
    def other(self) -> "ScenarioId":
        return self._replace(cause=self.twin, twin=self.cause)


def is_generated(name: str) -> bool:
    """Whether this is, or begins like, such an id."""
    return bool(re.match(r"g\d+-[a-z]+-[0-9a-f]{12}(/|$)", name))


def tier_and_cause(name: str) -> tuple[str, str] | None:
    """Of a stored episode's id, whichever version made it. None if it was not generated."""
    found = _ID.fullmatch(name.partition("+")[0])
    return (found[2], found[4]) if found and found[4] else None


def parse(name: str, whole: bool = True) -> ScenarioId:
    """Any `+fault` is left out. One that need not be `whole` may lack its mechanisms."""
    from daytwo.record.scenario import Tier

    found = _ID.fullmatch(name.partition("+")[0])
    if not found or found[2] not in get_args(Tier) or (whole and not found[4]):
        raise UsageError(
            f"{name!r} is no generated episode. Copy its whole id from `daytwo list --set generated`."
        )
    if int(found[1]) != GENERATOR_VERSION:
        raise UsageError(
            f"{name} is from version {found[1]} of the generator, and this daytwo has version "
            f"{GENERATOR_VERSION}. Replay it with the daytwo that printed it."
        )
    return ScenarioId(found[2], int(found[3], 16), found[4] or "", found[5] or "")
